// Package suite is the TestMain of each package of e2e.
package suite

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/toy"
)

// Main builds the program, puts the command "toy" on the PATH, and runs the tests,
// so many at once unless -parallel says otherwise. Tests that mostly wait can
// outnumber the cores.
func Main(m *testing.M, parallel int) {
	testscript.Main(runner{m, parallel}, map[string]func(){"toy": toy.Main})
}

type runner struct {
	tests    *testing.M
	parallel int
}

func (r runner) Run() int {
	status, err := r.run()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

func (r runner) run() (status int, err error) {
	if err := flag.Set("test.parallel", strconv.Itoa(r.parallel)); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "rouse-e2e-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := program.Build(dir); err != nil {
		return 0, err
	}
	status = r.tests.Run()
	return status, deploy.CloseShared()
}
