package process_test

import (
	"strings"
	"testing"
	"time"

	"rouse/shared/fault"
	"rouse/shared/process"
)

var firstHolder = process.Holder{Session: "S1", SuspendAction: process.Retain, Claim: "c1"}

func startedScript(t *testing.T) *process.Activity {
	t.Helper()
	a := beginWith(t, "script: run")
	if err := a.Start(firstHolder, origin); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestSuspendActionIsRetainByDefault(t *testing.T) {
	for word, want := range map[string]process.SuspendAction{"": process.Retain, "retain": process.Retain, "Remove": process.Remove, "keep": ""} {
		if got, err := process.ParseSuspendAction(word); got != want || fault.Is(err, fault.Invalid) != (want == "") {
			t.Errorf("%q gives %q, %v", word, got, err)
		}
	}
}

func TestWhichStartsAreGranted(t *testing.T) {
	for _, c := range []struct {
		rule     string
		activity process.Activity
		granted  bool
	}{
		{"READY work can be started", process.Activity{State: process.Ready}, true},
		{"until its deadline", process.Activity{State: process.Ready, StartBy: origin.Add(time.Millisecond)}, true},
		{"and no later", process.Activity{State: process.Ready, StartBy: origin}, false},
		{"not before it is offered", process.Activity{State: process.Ready, Deferred: true, OfferedAt: origin.Add(time.Second)}, false},
		{"only one session starts it", process.Activity{State: process.Active, Holder: process.Holder{Session: "S2"}}, false},
		{"it cannot be started after it has completed", process.Activity{State: process.Completed}, false},
		{"or aborted", process.Activity{State: process.Aborted}, false},
	} {
		err := c.activity.Start(firstHolder, origin)
		if c.activity.StartedBy(firstHolder) != c.granted || fault.Is(err, fault.Conflict) == c.granted {
			t.Errorf("%s: got %v and %+v", c.rule, err, c.activity)
		}
	}
}

func TestOnlyTheSameClaimRepeatsAStart(t *testing.T) {
	for _, c := range []struct {
		first, second process.Holder
		repeats       bool
	}{
		{process.Holder{Session: "S1", Claim: "c1"}, process.Holder{Session: "S1", Claim: "c1"}, true},
		{process.Holder{Session: "S1", Claim: "c1"}, process.Holder{Session: "S1", Claim: "c2"}, false},
		{process.Holder{Session: "S1", Claim: "c1"}, process.Holder{Session: "S2", Claim: "c1"}, false},
		{process.Holder{Session: "S1"}, process.Holder{Session: "S1"}, false},
	} {
		a := process.Activity{State: process.Active, Holder: c.first}
		if got := a.StartedBy(c.second); got != c.repeats {
			t.Errorf("%+v after %+v: got %v", c.second, c.first, got)
		}
	}
}

func TestWhoseReportIsAccepted(t *testing.T) {
	completed, timedOut := process.Ending{State: process.Completed, ByHolder: true}, process.Ending{State: process.Aborted}
	for _, c := range []struct {
		rule             string
		earlier          process.Ending
		session          string
		reports          process.State
		changes, refused bool
	}{
		{"the holder may complete it", process.Ending{}, "S1", process.Completed, true, false},
		{"or abort it", process.Ending{}, "S1", process.Aborted, true, false},
		{"nobody else may", process.Ending{}, "S2", process.Completed, false, true},
		{"a repeated report changes nothing", completed, "S1", process.Completed, false, false},
		{"a different report is refused", completed, "S1", process.Aborted, false, true},
		{"so is one after the engine has aborted it", timedOut, "S1", process.Aborted, false, true},
	} {
		a := startedScript(t)
		if c.earlier.State != "" {
			a.End(c.earlier, origin)
		}
		if changes, err := a.MayFinish(c.session, c.reports); changes != c.changes || fault.Is(err, fault.Conflict) != c.refused {
			t.Errorf("%s: got %v, %v", c.rule, changes, err)
		}
	}
}

func TestWhenAnActivityTimesOut(t *testing.T) {
	for _, c := range []struct {
		rule, fields string
		after        time.Duration // Zero for never.
	}{
		{"a script has 5 minutes, and its agent 8 seconds to report", "script: run", 5*time.Minute + 8*time.Second},
		{"a script can have its own timeout", "script: run, timeout: 1m", 68 * time.Second},
		{"a task has none", "task: look", 0},
		{"unless it is given one", "task: look, timeout: 2m", 2 * time.Minute},
		{"an email has a day", "email: {to: a@example.com, subject: Hello}", 24 * time.Hour},
		{"an operator message has none", "operatorMessage: {source: Ops, summary: Hello}", 0},
	} {
		a := beginWith(t, c.fields)
		start := origin.Add(48 * time.Hour)
		if _, expired := a.Expired(start); expired {
			t.Errorf("%s: it timed out before it started", c.rule)
		}
		a.Activate(start)
		if c.after == 0 {
			if _, expired := a.Expired(start.AddDate(10, 0, 0)); expired {
				t.Errorf("%s: it timed out", c.rule)
			}
			continue
		}
		_, early := a.Expired(start.Add(c.after - time.Millisecond))
		ending, onTime := a.Expired(start.Add(c.after))
		if early || !onTime || ending.State != process.Aborted || !strings.HasPrefix(ending.Reason, "timed out after ") {
			t.Errorf("%s: early %v, on time %v, %+v", c.rule, early, onTime, ending)
		}
	}
}

func TestHolderHasAMinuteToReportAfterTheEnginesDowntime(t *testing.T) {
	back := origin.Add(time.Hour)
	for _, c := range []struct {
		rule         string
		upSince, now time.Time
		deadline     time.Time
	}{
		{"the engine is just back", back, back, back.Add(time.Minute)},
		{"it has been back for a minute", back, back.Add(time.Minute), origin.Add(308 * time.Second)},
		{"it was up when the script started", origin, origin.Add(time.Second), origin.Add(308 * time.Second)},
	} {
		a := startedScript(t)
		a.GrantGracePeriod(c.upSince, c.now)
		if !a.WakeAt().Equal(c.deadline) {
			t.Errorf("%s: got %s", c.rule, a.WakeAt())
		}
	}
}

func TestClockThatIsSetBackDoesNotExtendATimeout(t *testing.T) {
	a, now := startedScript(t), origin.Add(-time.Hour)
	moved := a.Rewind(now)
	if left := a.WakeAt().Sub(now); !moved || left != 308*time.Second {
		t.Errorf("got %v, with %s left", moved, left)
	}
}

func TestRemovedActivityIsOfferedAgainAndALateReportRefused(t *testing.T) {
	a, now := startedScript(t), origin.Add(time.Hour)
	a.StartBy = origin.Add(10 * time.Minute)
	a.Reoffer(now)
	if a.State != process.Ready || a.WakeAt().Sub(now) != 10*time.Minute {
		t.Errorf("got %+v", a)
	}
	if _, err := a.MayFinish("S1", process.Completed); !fault.Is(err, fault.Conflict) {
		t.Errorf("the late report got %v", err)
	}
}

func TestOutputIsCutInTheMiddlePast64KiB(t *testing.T) {
	for size, cut := range map[int]bool{65536: false, 65537: true} {
		a := startedScript(t)
		a.End(process.Ending{State: process.Completed, Output: "<" + strings.Repeat("x", size-2) + ">"}, origin)
		got := a.Ending.Output
		if len(got) > 65536 || got[0] != '<' || got[len(got)-1] != '>' || strings.Contains(got, "[cut]") != cut {
			t.Errorf("%d bytes became %d", size, len(got))
		}
	}
}
