package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A deployment is a running Rouse, in any runtime.
type deployment interface {
	URL() string
	AdminToken() string
	// Mails returns all the mail that it has sent, oldest first.
	Mails() ([]mail, error)
	Close() error
}

// A mail is what one person received.
type mail struct {
	To, Subject, Text, HTML string
}

var (
	// rouse is the path of the built program.
	rouse string
	// shared is the deployment that the scenarios run against.
	shared deployment
)

// The build tag aws changes these two.
var (
	deployShared = deploy
	// quickSettings lets a loop come round within a test.
	quickSettings = "kind: Settings\nname: default\nminResend: 1s\n"
)

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){"toy": callToy})
}

type suite struct{ tests *testing.M }

func (s suite) Run() int {
	status, err := s.run()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

func (s suite) run() (status int, err error) {
	// The tests mostly wait, so more can run at once than there are cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "rouse-e2e-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	rouse, err = build(dir)
	if err != nil {
		return 0, err
	}
	shared, err = deployShared(dir)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, shared.Close()) }()
	if _, err := runCLI(shared.URL(), shared.AdminToken(), quickSettings, "apply", "-f", "-"); err != nil {
		return 0, err
	}
	return s.tests.Run(), nil
}

// build builds the program, with the race detector if the tests have it.
func build(dir string) (string, error) {
	path := filepath.Join(dir, "bin", "rouse")
	args := []string{"build", "-buildvcs=false", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	out, err := exec.Command("go", append(args, "rouse/cmd/rouse")...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building rouse: %w\n%s", err, out)
	}
	return path, nil
}
