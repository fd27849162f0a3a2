package binary

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/program"
)

// TestCommandLine runs the scripts in testdata/cli. Besides testscript's own
// commands they have:
//
//	serve                 start an engine, and set ROUSE_URL and ROUSE_TOKEN
//	mail-down             make its mail server turn mail away
//	exits N ARGS...       run rouse, and want the exit status N
//	capture NAME PATTERN  set a variable to the pattern's group in standard output
//
// WRONG_SERVER is the URL of a server that no script may call.
func TestCommandLine(t *testing.T) {
	t.Parallel()
	wrongServer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s %s went to the wrong server", r.Method, r.URL)
	}))
	t.Cleanup(wrongServer.Close)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "cli"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(program.Path)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("GORACE", program.RaceOptions)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("WRONG_SERVER", wrongServer.URL)
			env.Values[scriptEngine{}] = new(deploy.Binary)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": scriptServe, "exits": scriptExits, "capture": scriptCapture,
			"mail-down": func(ts *testscript.TestScript, _ bool, _ []string) { engineOf(ts).MailServer.Down.Store(true) },
		},
	})
}

type scriptEngine struct{}

func engineOf(ts *testscript.TestScript) *deploy.Binary {
	return ts.Value(scriptEngine{}).(*deploy.Binary)
}

func scriptServe(ts *testscript.TestScript, _ bool, _ []string) {
	b, err := deploy.LaunchBinary(ts.Getenv("WORK"))
	ts.Check(err)
	ts.Defer(func() { ts.Check(b.Close()) })
	*engineOf(ts) = *b
	ts.Setenv("ROUSE_URL", b.URL())
	ts.Setenv("ROUSE_TOKEN", b.AdminToken())
}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(program.ExitStatus(ts.Exec(program.Path, args[1:]...))); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}

func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("standard output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
