package program

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// RaceOptions makes a race fatal, and spares each exit the detector's pause.
const RaceOptions = "halt_on_error=1 atexit_sleep_ms=0"

// Command prepares a program with nothing of the user's own installation in
// its environment.
func Command(program string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "GORACE=" + RaceOptions}, env...)
	return cmd
}

// Credentials returns the environment that points the command line at an engine.
func Credentials(url, token string) []string {
	return []string{"ROUSE_URL=" + url, "ROUSE_TOKEN=" + token}
}

// Run runs rouse to its end. Its standard error is in the error.
func Run(url, token, stdin string, args ...string) (string, error) {
	cmd := Command(Path, Credentials(url, token), args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("rouse %s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	return string(out), err
}

// ExitStatus returns -1 for a process that a signal ended or that never ran.
func ExitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
