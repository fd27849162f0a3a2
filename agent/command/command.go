// Package command runs check commands and scripts as child processes. Each
// runs in a process group of its own, with empty input, a time limit, bounded
// output and none of Rouse's own environment variables.
package command

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/duration"
)

const (
	termGrace = 2 * time.Second // From TERM to KILL.
	killGrace = time.Second     // After KILL, for a process that is stuck in the kernel.
	groupPoll = 20 * time.Millisecond
)

// An Ending is the way in which a run ended.
type Ending int

// The endings.
const (
	Succeeded  Ending = iota + 1
	Failed            // It exited with a status other than 0.
	Unrunnable        // It did not start, or the shell could not find or execute a command.
	Signalled         // Something else killed it.
	TimedOut
	Stopped       // Its context ended.
	StatusUnknown // It exited when it was no longer the agent's child, so its status is unknown.
)

// A Result is what came of a run.
type Result struct {
	Ending Ending
	Reason string // A few words, such as "exit status 3"; empty after success.
	Output string // Both streams, cut in the middle to text.MaxOutputBytes.
}

func cannotStart(err error) Result {
	return Result{Ending: Unrunnable, Reason: "could not start: " + err.Error()}
}

func timedOut(timeout time.Duration) Result {
	return Result{Ending: TimedOut, Reason: "timed out after " + duration.Exact(timeout)}
}

func stopped() Result { return Result{Ending: Stopped, Reason: "stopped"} }

// A child is a started process, and whatever it starts in turn.
type child struct {
	cmd    *exec.Cmd
	group  group
	exited chan struct{}
}

// start gives the output file to the child and closes it here.
func start(cmd *exec.Cmd, output *os.File, variables map[string]string) (*child, error) {
	defer output.Close()
	env, err := environment(variables)
	if err != nil {
		return nil, err
	}
	cmd.Env, cmd.Stdout, cmd.Stderr = env, output, output
	group, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, group: group, exited: make(chan struct{})}
	go func() {
		defer close(c.exited)
		_ = cmd.Wait() // ProcessState says how it ended.
	}()
	return c, nil
}

// environment does not rely on the engine to have refused a name such as PATH.
func environment(given map[string]string) ([]string, error) {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(strings.ToUpper(variable), "ROUSE_")
	})
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := catalog.CheckVariableName(name); err != nil {
			return nil, err
		}
		// A check's output may hold NUL, and a variable cannot.
		variables = append(variables, name+"="+strings.ReplaceAll(given[name], "\x00", ""))
	}
	return variables, nil
}

// wait returns when the first process exits. If the time or ctx runs out
// before that, it ends the whole group.
func (c *child) wait(ctx context.Context, timeout time.Duration) Result {
	select {
	case <-c.exited:
		return resultOf(c.cmd)
	case <-time.After(timeout):
		c.end()
		return timedOut(timeout)
	case <-ctx.Done():
		c.end()
		return stopped()
	}
}

func (c *child) end() {
	killed := c.group.end()
	if !killed {
		return
	}
	select {
	case <-c.exited:
	case <-time.After(killGrace):
	}
}

// end asks the processes to end, and reports whether it had to kill them.
func (g group) end() (killed bool) {
	if !g.alive() {
		return false
	}
	g.terminate()
	for deadline := time.Now().Add(termGrace); time.Now().Before(deadline); time.Sleep(groupPoll) {
		if !g.alive() {
			return false
		}
	}
	g.kill()
	return true
}

func resultOf(cmd *exec.Cmd) Result {
	switch state := cmd.ProcessState; {
	case state.ExitCode() == 0:
		return Result{Ending: Succeeded}
	case state.ExitCode() == -1:
		return Result{Ending: Signalled, Reason: state.String()}
	case meansUnrunnable(cmd, state.ExitCode()):
		return Result{Ending: Unrunnable, Reason: state.String()}
	default:
		return Result{Ending: Failed, Reason: state.String()}
	}
}
