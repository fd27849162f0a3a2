//go:build unix

package command

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// startWithPIDFile starts a process as an earlier agent would have.
func startWithPIDFile(t *testing.T, timeout time.Duration) (Files, *child) {
	t.Helper()
	dir := t.TempDir()
	files := Files{Script: filepath.Join(dir, "script"), Output: filepath.Join(dir, "output")}
	output, err := createOutput(files.Output)
	if err != nil {
		t.Fatal(err)
	}
	child, err := start(exec.Command("sleep", "300"), output, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.cmd.Process.Kill() })
	writePIDFile(files, child.cmd.Process.Pid, timeout)
	return files, child
}

func TestOrphanIsEndedAtItsDeadline(t *testing.T) {
	files, child := startWithPIDFile(t, 200*time.Millisecond)
	orphan, found := FindOrphan(files)
	if !found {
		t.Fatal("the script was not found")
	}
	if got := orphan.Wait(t.Context()); got != timedOut(200*time.Millisecond) {
		t.Fatalf("got %+v", got)
	}
	<-child.exited
	if _, found := FindOrphan(files); found {
		t.Error("the script was found after its end")
	}
}

func TestAnotherProcessWithTheSameIDIsNoOrphan(t *testing.T) {
	files, child := startWithPIDFile(t, time.Minute)
	earlier, _ := startIDOf(1)
	encoded, _ := json.Marshal(pidFile{PID: child.cmd.Process.Pid, StartID: earlier})
	if err := os.WriteFile(files.pidFile(), encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, found := FindOrphan(files); found {
		t.Error("it was taken for the script")
	}
}
