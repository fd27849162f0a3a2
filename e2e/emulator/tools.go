package emulator

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// waitTimeout is how long a condition may take on a small, busy machine.
const waitTimeout = 2 * time.Minute

// T is the part of testing.TB that the emulators use. A Program is one too.
type T interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Await returns once done is true, and fails the test if that takes too long.
func Await(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitTimeout); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", waitTimeout, what)
		}
	}
}

// Path returns the absolute path of a file of the project.
func Path(t T, name string) string {
	t.Helper()
	root, err := projectRoot()
	must(t, err)
	return filepath.Join(root, name)
}

var projectRoot = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
})

// Tool returns the path of a program under .tools, and fails the test if it is
// missing.
func Tool(t T, name string) string {
	t.Helper()
	path := Path(t, filepath.Join(".tools", name))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run `make aws-tools`", err)
	}
	return path
}

// A transcript collects what programs print.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// newTranscript returns a transcript whose end is shown if the test fails.
func newTranscript(t T, name string) *transcript {
	const shownBytes = 4000
	output := &transcript{}
	t.Cleanup(func() {
		if text := output.String(); t.Failed() && text != "" {
			t.Logf("%s printed:\n%s", name, text[max(0, len(text)-shownBytes):])
		}
	})
	return output
}

// launch runs a program until the test ends. It gets only env, so it can never
// pick up real credentials. The channel closes when the program ends.
func launch(t T, output *transcript, env []string, program string, args ...string) <-chan struct{} {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, output, output
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		err := cmd.Process.Kill()
		if errors.Is(err, os.ErrProcessDone) {
			t.Errorf("%s ended by itself", program)
		}
		<-ended
	})
	return ended
}

func freePort(t T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// serve runs handler on loopback until the test ends, and returns its URL.
func serve(t T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}
