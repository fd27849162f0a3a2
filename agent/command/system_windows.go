package command

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// A group is a job object. Its processes live on when it is released.
type group struct {
	job   windows.Handle
	first *os.Process
}

// startGroup starts the process suspended, so that it has no child before it is
// in the job, and with a hidden console, whose code page it is free to change.
func startGroup(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags = windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW
	if err := cmd.Start(); err != nil {
		return group{}, errors.Join(err, windows.CloseHandle(job))
	}
	var joinErr error
	err = cmd.Process.WithHandle(func(process uintptr) { joinErr = joinAndResume(job, process) })
	if err := errors.Join(err, joinErr); err != nil {
		return group{}, errors.Join(err, cmd.Process.Kill(), cmd.Process.Release(), windows.CloseHandle(job))
	}
	return group{job: job, first: cmd.Process}, nil
}

func joinAndResume(job windows.Handle, process uintptr) error {
	if err := windows.AssignProcessToJobObject(job, windows.Handle(process)); err != nil {
		return err
	}
	status, _, _ := ntResumeProcess.Call(process)
	if status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// alive holds until the first process has been waited for.
func (g group) alive() bool { return g.first.WithHandle(func(uintptr) {}) == nil }

// terminate kills, because Windows has no signal that asks a process to end.
func (g group) terminate() { g.kill() }
func (g group) kill()      { _ = windows.TerminateJobObject(g.job, 1) }
func (g group) release()   { _ = windows.CloseHandle(g.job) }

// endOrphan kills the process tree, because the job's handle closed with the earlier agent.
func endOrphan(pid int) {
	_ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(pid)).Run() // It may have just ended.
}

// markOpen has nothing to do: Windows itself refuses to remove an open file.
func markOpen(*os.File) {}

func removeIfClosed(path string) bool {
	err := os.Remove(path)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
