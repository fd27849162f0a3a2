package command

import (
	"context"
	"encoding/json"
	"os"
	"time"
)

// PIDExtension ends the name of the file that is beside a script while it runs.
const PIDExtension = ".pid"

// A pidFile lets a later agent find a script that has outlived this one.
type pidFile struct {
	PID int `json:"pid"`
	// StartID distinguishes the process from a later one with the same id.
	StartID  string        `json:"birth"`
	Deadline time.Time     `json:"deadline"`
	Timeout  time.Duration `json:"timeout"`
}

// writePIDFile needs no flush, since whatever loses the file ends the script too.
// If the file cannot be written, this agent still enforces the timeout.
func writePIDFile(files Files, pid int, timeout time.Duration) {
	if startID, alive := startIDOf(pid); alive {
		encoded, _ := json.Marshal(pidFile{PID: pid, StartID: startID, Deadline: time.Now().Add(timeout), Timeout: timeout})
		_ = os.WriteFile(files.pidFile(), encoded, 0o600)
	}
}

func (p pidFile) alive() bool {
	startID, alive := startIDOf(p.PID)
	return alive && startID == p.StartID
}

// An Orphan is a script that is still running, though its agent has ended.
type Orphan struct {
	pidFile pidFile
	files   Files
}

// FindOrphan reports whether the script that was run with these files still runs.
func FindOrphan(files Files) (Orphan, bool) {
	o := Orphan{files: files}
	encoded, err := os.ReadFile(files.pidFile())
	if err == nil {
		err = json.Unmarshal(encoded, &o.pidFile)
	}
	return o, err == nil && o.pidFile.alive()
}

// Wait returns when the script exits, and ends it if its time or ctx runs out
// before that. The result has no output; see ReadOutput.
func (o Orphan) Wait(ctx context.Context) Result {
	// The limit holds even if the clock has been set back.
	deadline := time.After(min(time.Until(o.pidFile.Deadline), o.pidFile.Timeout))
	for o.pidFile.alive() {
		select {
		case <-deadline:
			return o.end(timedOut(o.pidFile.Timeout))
		case <-ctx.Done():
			return o.end(stopped())
		case <-time.After(sizePoll):
			if oversized(o.files.Output) {
				empty(o.files.Output)
			}
		}
	}
	return Result{Ending: StatusUnknown}
}

func (o Orphan) end(result Result) Result {
	if !o.pidFile.alive() {
		return Result{Ending: StatusUnknown}
	}
	endOrphan(o.pidFile.PID)
	return result
}
