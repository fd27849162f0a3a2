//go:build faults

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"rouse/shared/protocol"
)

const year = 365 * 24 * time.Hour

// buildWithMovableClock builds the program on a standard library whose time.Now
// adds an offset. That compiles nearly everything anew, hence the build tag.
func buildWithMovableClock(t *testing.T) (program string) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	library, dir := filepath.Join(strings.TrimSpace(string(root)), "src", "time"), t.TempDir()
	source, err := os.ReadFile(filepath.Join(library, "time.go"))
	must(t, err)
	before, after, found := strings.Cut(string(source), "sec, nsec, mono := runtimeNow()")
	if !found {
		t.Fatal("time.Now has changed in this release of Go")
	}
	must(t, os.WriteFile(filepath.Join(dir, "time.go"), []byte(before+"sec, nsec, mono := offsetNow()"+after), 0o600))
	overlay, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{
		filepath.Join(library, "time.go"):   filepath.Join(dir, "time.go"),
		filepath.Join(library, "offset.go"): "testdata/clock/offset.go.txt",
	}})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	program = filepath.Join(dir, "rouse")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, "rouse/cmd/rouse").CombinedOutput()
	if err != nil {
		t.Fatalf("building with a movable clock: %v\n%s", err, out)
	}
	return program
}

// A wallClock is the offset of one process's clock, in memory that the two share.
type wallClock struct {
	env     string
	seconds *atomic.Int64
}

func newWallClock(t *testing.T) wallClock {
	file, err := os.Create(filepath.Join(t.TempDir(), "offset"))
	must(t, err)
	defer file.Close()
	must(t, file.Truncate(8))
	memory, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	must(t, err)
	t.Cleanup(func() { must(t, syscall.Munmap(memory)) })
	return wallClock{env: "WALL_OFFSET_FILE=" + file.Name(), seconds: (*atomic.Int64)(unsafe.Pointer(&memory[0]))}
}

func (c wallClock) set(offset time.Duration) { c.seconds.Store(int64(offset.Seconds())) }

// A clockFixture has an engine and an agent, each with a clock of its own.
type clockFixture struct {
	*fixture
	*binary
	program                 string
	agent                   *process
	engineClock, agentClock wallClock
}

func newClockFixture(t *testing.T, program string) *clockFixture {
	b, err := newBinary(t.TempDir())
	must(t, err)
	t.Cleanup(func() { b.server.Close() })
	j := &clockFixture{binary: b, program: program, engineClock: newWallClock(t), agentClock: newWallClock(t)}
	must(t, j.serve())
	t.Cleanup(func() { b.engine.finish(t) })
	j.fixture = newFixture(t, b)
	j.apply(strings.Replace(twoStages, "delay: 1s", "delay: 5s", 1))
	j.apply(restarting.yaml() + `---
{kind: Settings, name: default, sessionLease: 10s}
---
{kind: AlertSource, name: Agents, type: server, when: state == "LOST", escalation: "Duty-{id}"}`)
	j.agent = background(t, command(program, append(credentials(b.URL(), j.token("--server", "web-{id}")), j.agentClock.env),
		"agent", "--server", j.expand("web-{id}"), "--data", filepath.Join(j.dir, "agent")))
	j.toy.awaitChecks(t, 1)
	return j
}

func (j *clockFixture) serve() error {
	return j.serveBy(command(j.program, []string{j.engineClock.env}, j.serveArgs()...))
}

// restartAYearAhead gives retention, which runs at each start, its chance.
func (j *clockFixture) restartAYearAhead() {
	unresolved, resolved := j.raise("unresolved"), j.raise("resolved")
	j.run("alert", "resolve", resolved.ID)
	j.engine.mustKill(j.t)
	j.engineClock.set(year)
	must(j.t, j.serve())
	j.awaitMail("backup", "unresolved")
	j.jumpWithAlertsWaiting(0)
	for _, a := range []protocol.Alert{unresolved, resolved} {
		j.wantText("the alert", j.run("alert", "show", a.ID), "Raised by")
	}
}

// heals breaks the toy, and wants one reaction to repair it with nobody paged.
func (j *clockFixture) heals() {
	j.t.Helper()
	earlier := j.toy.restarts.Load()
	j.toy.down.Store(true)
	await(j.t, "the failure to be healed", func() bool {
		healed := 0
		for _, a := range j.checkAlerts() {
			if a.Healed {
				healed++
			}
		}
		return healed > int(earlier)
	})
	j.toy.wantRestarts(j.t, earlier+1)
}

// jumpWithAlertsWaiting sets the engine's clock while one alert waits for a stage and another
// for a retry, and wants both of them and a new one to page everybody.
func (j *clockFixture) jumpWithAlertsWaiting(offset time.Duration) []protocol.Alert {
	j.t.Helper()
	staged := j.raise(fmt.Sprintf("(staged before %s)", offset))
	j.awaitTimeline(staged.ID, "Mailed duty")
	j.down.Store(true)
	retried := j.raise(fmt.Sprintf("(retried before %s)", offset))
	j.awaitTimeline(retried.ID, "Could not mail duty")

	j.engineClock.set(offset)
	fresh := j.raise(fmt.Sprintf("(new after %s)", offset))
	j.down.Store(false)
	j.wantTime(fresh.RaisedAt, offset)
	alerts := []protocol.Alert{staged, retried, fresh}
	for _, a := range alerts {
		j.awaitMail("duty", a.Summary)
		j.awaitTimeline(a.ID, "Mailed backup")
	}
	return alerts
}

func TestFaultClockJumpsLoseNothing(t *testing.T) {
	t.Parallel()
	program := buildWithMovableClock(t)
	t.Run("engine starts a year ahead", func(t *testing.T) {
		t.Parallel()
		newClockFixture(t, program).restartAYearAhead()
	})
	for _, offset := range []time.Duration{3 * time.Hour, -3 * time.Hour, year, -year} {
		t.Run(fmt.Sprint("engine by ", offset), func(t *testing.T) {
			t.Parallel()
			newClockFixture(t, program).jumpAndReturn(offset)
		})
		t.Run(fmt.Sprint("agent by ", offset), func(t *testing.T) {
			t.Parallel()
			j := newClockFixture(t, program)
			j.agentClock.set(offset)
			j.heals()
			j.wantAgentsTime(offset)
			j.agentClock.set(0)
			j.heals()
			j.wantMails("duty", "", 0)
		})
	}
}

func (j *clockFixture) jumpAndReturn(offset time.Duration) {
	alerts := j.jumpWithAlertsWaiting(offset)
	j.heals()
	alerts = append(alerts, j.jumpWithAlertsWaiting(0)...)
	for _, a := range alerts {
		if state := j.alert(a.ID).State; state != "OPEN" {
			j.t.Errorf("%s is %s", a.Summary, state)
		}
		j.wantMails("duty", a.Summary, 1)
		j.wantMails("backup", a.Summary, 1)
	}

	// Results count again, and an agent that goes is missed.
	j.toy.breakPermanently()
	j.awaitMail("duty", "The shop is not answering")
	j.toy.wantRestarts(j.t, 2)
	j.agent.mustKill(j.t)
	j.awaitMail("duty", "is lost")
}

func (j *clockFixture) wantAgentsTime(offset time.Duration) {
	stamp, err := j.agent.expect(`time=(\S+) .*running a script`)
	must(j.t, err)
	logged, err := time.Parse(time.RFC3339, stamp)
	must(j.t, err)
	j.wantTime(logged, offset)
}

// wantTime shows that a clock has really been moved.
func (j *clockFixture) wantTime(shown time.Time, offset time.Duration) {
	if want := time.Now().Add(offset); want.Sub(shown).Abs() > time.Hour {
		j.t.Fatalf("the clock says %s, want %s", shown, want)
	}
}
