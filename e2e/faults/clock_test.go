//go:build faults

package faults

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

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

const year = 365 * 24 * time.Hour

// buildWithMovableClock builds the program on a standard library whose time.Now
// adds an offset. That compiles nearly everything anew, hence the build tag.
func buildWithMovableClock(t *testing.T) (executable string) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	testutil.Must(t, err)
	library, dir := filepath.Join(strings.TrimSpace(string(root)), "src", "time"), t.TempDir()
	source, err := os.ReadFile(filepath.Join(library, "time.go"))
	testutil.Must(t, err)
	before, after, found := strings.Cut(string(source), "sec, nsec, mono := runtimeNow()")
	if !found {
		t.Fatal("time.Now has changed in this release of Go")
	}
	testutil.Must(t, os.WriteFile(filepath.Join(dir, "time.go"), []byte(before+"sec, nsec, mono := offsetNow()"+after), 0o600))
	overlay, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{
		filepath.Join(library, "time.go"):   filepath.Join(dir, "time.go"),
		filepath.Join(library, "offset.go"): "testdata/clock/offset.go.txt",
	}})
	testutil.Must(t, err)
	testutil.Must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	executable = filepath.Join(dir, "rouse")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-overlay", filepath.Join(dir, "overlay.json"), "-o", executable, "rouse/cmd/rouse").CombinedOutput()
	if err != nil {
		t.Fatalf("building with a movable clock: %v\n%s", err, out)
	}
	return executable
}

// A wallClock is the offset of one process's clock, in memory that the two share.
type wallClock struct {
	env     string
	seconds *atomic.Int64
}

func newWallClock(t *testing.T) wallClock {
	file, err := os.Create(filepath.Join(t.TempDir(), "offset"))
	testutil.Must(t, err)
	defer file.Close()
	testutil.Must(t, file.Truncate(8))
	memory, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	testutil.Must(t, err)
	t.Cleanup(func() { testutil.Must(t, syscall.Munmap(memory)) })
	return wallClock{env: "WALL_OFFSET_FILE=" + file.Name(), seconds: (*atomic.Int64)(unsafe.Pointer(&memory[0]))}
}

func (c wallClock) set(offset time.Duration) { c.seconds.Store(int64(offset.Seconds())) }

// A clockFixture has an engine and an agent, each with a clock of its own.
type clockFixture struct {
	*fixture.Fixture
	*deploy.Binary
	executable              string
	agent                   *program.Process
	engineClock, agentClock wallClock
}

func newClockFixture(t *testing.T, executable string) *clockFixture {
	b := deploy.PrepareBinary(t)
	c := &clockFixture{Binary: b, executable: executable, engineClock: newWallClock(t), agentClock: newWallClock(t)}
	b.ServeAs(t, c.engineCommand())
	c.Fixture = fixture.New(t, b)
	c.Apply(strings.Replace(twoStages, "delay: 1s", "delay: 5s", 1))
	c.Apply(fixture.Restarting.YAML() + `---
{kind: Settings, name: default, sessionLease: 10s}
---
{kind: AlertSource, name: Agents, type: server, when: state == "LOST", escalation: "Duty-{id}"}`)
	c.agent = program.Background(t, program.Command(executable, append(program.Credentials(b.URL(), c.CreateToken("--server", "web-{id}")), c.agentClock.env),
		"agent", "--server", c.Expand("web-{id}"), "--data", filepath.Join(c.Dir, "agent")))
	c.Toy.AwaitChecks(t, 1)
	return c
}

func (c *clockFixture) engineCommand() *exec.Cmd {
	return program.Command(c.executable, []string{c.engineClock.env}, c.ServeArgs()...)
}

// restartAYearAhead gives retention, which runs at each start, its chance.
func (c *clockFixture) restartAYearAhead() {
	unresolved, resolved := c.Raise("unresolved"), c.Raise("resolved")
	c.Run("alert", "resolve", resolved.ID)
	c.Engine.MustKill(c.T)
	c.engineClock.set(year)
	testutil.Must(c.T, c.ServeBy(c.engineCommand()))
	c.AwaitMail("backup", "unresolved")
	c.jumpWithAlertsWaiting(0)
	for _, a := range []protocol.Alert{unresolved, resolved} {
		c.WantText("the alert", c.Run("alert", "show", a.ID), "Raised by")
	}
}

// heals breaks the toy, and wants one reaction to repair it with nobody paged.
func (c *clockFixture) heals() {
	c.T.Helper()
	earlier := c.Toy.Restarts.Load()
	c.Toy.Down.Store(true)
	testutil.Await(c.T, "the failure to be healed", func() bool {
		healed := 0
		for _, a := range c.CheckAlerts() {
			if a.Healed {
				healed++
			}
		}
		return healed > int(earlier)
	})
	c.Toy.WantRestarts(c.T, earlier+1)
}

// jumpWithAlertsWaiting sets the engine's clock while one alert waits for a stage and another
// for a retry, and wants both of them and a new one to page everybody.
func (c *clockFixture) jumpWithAlertsWaiting(offset time.Duration) []protocol.Alert {
	c.T.Helper()
	staged := c.Raise(fmt.Sprintf("(staged before %s)", offset))
	c.AwaitTimeline(staged.ID, "Mailed duty")
	c.MailServer.Down.Store(true)
	retried := c.Raise(fmt.Sprintf("(retried before %s)", offset))
	c.AwaitTimeline(retried.ID, "Could not mail duty")

	c.engineClock.set(offset)
	fresh := c.Raise(fmt.Sprintf("(new after %s)", offset))
	c.MailServer.Down.Store(false)
	c.wantTime(fresh.RaisedAt, offset)
	alerts := []protocol.Alert{staged, retried, fresh}
	for _, a := range alerts {
		c.AwaitMail("duty", a.Summary)
		c.AwaitTimeline(a.ID, "Mailed backup")
	}
	return alerts
}

func TestFaultClockJumpsLoseNothing(t *testing.T) {
	t.Parallel()
	executable := buildWithMovableClock(t)
	t.Run("engine starts a year ahead", func(t *testing.T) {
		t.Parallel()
		newClockFixture(t, executable).restartAYearAhead()
	})
	for _, offset := range []time.Duration{3 * time.Hour, -3 * time.Hour, year, -year} {
		t.Run(fmt.Sprint("engine by ", offset), func(t *testing.T) {
			t.Parallel()
			newClockFixture(t, executable).jumpAndReturn(offset)
		})
		t.Run(fmt.Sprint("agent by ", offset), func(t *testing.T) {
			t.Parallel()
			c := newClockFixture(t, executable)
			c.agentClock.set(offset)
			c.heals()
			c.wantAgentsTime(offset)
			c.agentClock.set(0)
			c.heals()
			c.WantMails("duty", "", 0)
		})
	}
}

func (c *clockFixture) jumpAndReturn(offset time.Duration) {
	alerts := c.jumpWithAlertsWaiting(offset)
	c.heals()
	alerts = append(alerts, c.jumpWithAlertsWaiting(0)...)
	for _, a := range alerts {
		if state := c.Alert(a.ID).State; state != "OPEN" {
			c.T.Errorf("%s is %s", a.Summary, state)
		}
		c.WantMails("duty", a.Summary, 1)
		c.WantMails("backup", a.Summary, 1)
	}

	// Results count again, and an agent that goes is missed.
	c.Toy.BreakPermanently()
	c.AwaitMail("duty", "The shop is not answering")
	c.Toy.WantRestarts(c.T, 2)
	c.agent.MustKill(c.T)
	c.AwaitMail("duty", "is lost")
}

func (c *clockFixture) wantAgentsTime(offset time.Duration) {
	stamp, err := c.agent.Expect(`time=(\S+) .*running a script`)
	testutil.Must(c.T, err)
	logged, err := time.Parse(time.RFC3339, stamp)
	testutil.Must(c.T, err)
	c.wantTime(logged, offset)
}

// wantTime shows that a clock has really been moved.
func (c *clockFixture) wantTime(shown time.Time, offset time.Duration) {
	if want := time.Now().Add(offset); want.Sub(shown).Abs() > time.Hour {
		c.T.Fatalf("the clock says %s, want %s", shown, want)
	}
}
