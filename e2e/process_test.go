package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// waitTimeout bounds every wait. It is long because it only ever ends a failing test.
const waitTimeout = 90 * time.Second

// raceOptions makes a race fatal, and spares each exit the detector's pause.
const raceOptions = "halt_on_error=1 atexit_sleep_ms=0"

// eventually waits until done, and reports whether that came in time.
func eventually(done func() bool) bool {
	for deadline := time.Now().Add(waitTimeout); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	if !eventually(done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// command prepares a program with nothing of the user's own installation in
// its environment.
func command(program string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "GORACE=" + raceOptions}, env...)
	return cmd
}

func credentials(url, token string) []string {
	return []string{"ROUSE_URL=" + url, "ROUSE_TOKEN=" + token}
}

// runCLI runs rouse to its end. Its standard error is in the error.
func runCLI(url, token, stdin string, args ...string) (string, error) {
	cmd := command(rouse, credentials(url, token), args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("rouse %s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	return string(out), err
}

// exitStatus returns -1 for a process that a signal ended or that never ran.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// A process is a program that runs in the background.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	err   error

	mu     sync.Mutex
	output strings.Builder
}

func launch(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = cmd.Wait()
		close(p.ended)
	}()
	return p, nil
}

// background launches cmd for the length of a test.
func background(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p, err := launch(cmd)
	must(t, err)
	t.Cleanup(func() { p.finish(t) })
	return p
}

// finish stops the process if need be, and shows its output if the test failed.
func (p *process) finish(t *testing.T) {
	if p.running() {
		if err := p.stop(syscall.SIGTERM); err != nil {
			t.Errorf("%s did not end cleanly: %v", p.cmd.Args[:2], err)
		}
	}
	if strings.Contains(p.said(), "DATA RACE") {
		t.Errorf("%s has a data race", p.cmd.Args[:2])
	}
	if t.Failed() {
		t.Logf("output of %s:\n%s", p.cmd.Args, p.said())
	}
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// expect waits for the process to print a match, and returns its last group.
func (p *process) expect(pattern string) (string, error) {
	matcher := regexp.MustCompile(pattern)
	eventually(func() bool { return !p.running() || matcher.MatchString(p.said()) })
	match := matcher.FindStringSubmatch(p.said())
	if match == nil {
		return "", fmt.Errorf("%s never printed %s:\n%s", p.cmd.Args, pattern, p.said())
	}
	return match[len(match)-1], nil
}

// stop sends a signal and returns how the process ended.
func (p *process) stop(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal) // If it has ended already, wait says how.
	return p.wait()
}

func (p *process) wait() error {
	select {
	case <-p.ended:
		return p.err
	case <-time.After(waitTimeout):
		return errors.Join(errors.New("it would not end"), p.cmd.Process.Kill())
	}
}

func (p *process) kill() { _ = p.stop(os.Kill) }
