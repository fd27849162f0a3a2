package program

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

	"rouse/e2e/internal/testutil"
)

// A Process is a program that runs in the background.
type Process struct {
	Cmd   *exec.Cmd
	ended chan struct{}
	err   error

	mu     sync.Mutex
	output strings.Builder
}

// Start launches cmd, which the caller must stop.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, ended: make(chan struct{})}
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

// Background launches cmd for the length of a test.
func Background(t *testing.T, cmd *exec.Cmd) *Process {
	t.Helper()
	p, err := Start(cmd)
	testutil.Must(t, err)
	t.Cleanup(func() { p.Finish(t) })
	return p
}

// Finish stops the process if need be, and shows its output if the test failed.
func (p *Process) Finish(t *testing.T) {
	if p.running() {
		if err := p.Stop(syscall.SIGTERM); err != nil {
			t.Errorf("%s did not end cleanly: %v", p.Cmd.Args[:2], err)
		}
	}
	if strings.Contains(p.Output(), "DATA RACE") {
		t.Errorf("%s has a data race", p.Cmd.Args[:2])
	}
	if t.Failed() {
		t.Logf("output of %s:\n%s", p.Cmd.Args, p.Output())
	}
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output returns all that the process has printed so far.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *Process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Expect waits for the process to print a match, and returns its last group.
func (p *Process) Expect(pattern string) (string, error) {
	matcher := regexp.MustCompile(pattern)
	testutil.Eventually(func() bool { return !p.running() || matcher.MatchString(p.Output()) })
	match := matcher.FindStringSubmatch(p.Output())
	if match == nil {
		return "", fmt.Errorf("%s never printed %s:\n%s", p.Cmd.Args, pattern, p.Output())
	}
	return match[len(match)-1], nil
}

// MustExpect is Expect for a match that must come.
func (p *Process) MustExpect(t *testing.T, pattern string) string {
	t.Helper()
	found, err := p.Expect(pattern)
	testutil.Must(t, err)
	return found
}

// Stop sends a signal and returns how the process ended.
func (p *Process) Stop(signal os.Signal) error {
	_ = p.Cmd.Process.Signal(signal) // If it has ended already, wait says how.
	return p.Wait()
}

// Wait returns how the process ended, and kills it if that takes too long.
func (p *Process) Wait() error {
	select {
	case <-p.ended:
		return p.err
	case <-time.After(testutil.Timeout):
		return errors.Join(errors.New("it would not end"), p.Cmd.Process.Kill())
	}
}

// Kill ends the process at once, and waits for that.
func (p *Process) Kill() { _ = p.Stop(os.Kill) }

// MustKill fails the test if the process had ended by itself.
func (p *Process) MustKill(t *testing.T) {
	t.Helper()
	if !p.running() {
		t.Fatalf("%s had ended before it was killed:\n%s", p.Cmd.Args[:2], p.Output())
	}
	p.Kill()
}
