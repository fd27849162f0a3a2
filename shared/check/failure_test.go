package check_test

import (
	"testing"
	"time"

	"rouse/shared/check"
)

func TestOnlyAFailureGetsAReactionAndOnlyOnce(t *testing.T) {
	var state check.State
	for _, step := range []struct {
		rule   string
		result check.Status
		reacts bool
	}{
		{"a warning does not use up the reaction", check.Warn, false},
		{"nor does a broken check", check.Unknown, false},
		{"a failure gets one chance", check.Fail, true},
		{"and no second one", check.Fail, false},
		{"not even after a warning", check.Warn, false},
		{"since the failure lasts until the check passes", check.Fail, false},
		{"a pass ends the failure", check.Pass, false},
		{"the next failure gets its own chance", check.Fail, true},
	} {
		state.Observe(step.result, "", origin, origin)
		if step.result == check.Pass {
			state.EndFailure(false, origin)
		}
		reacts := state.UseChance()
		if reacts != step.reacts {
			t.Errorf("%s: got %v", step.rule, reacts)
		}
	}
}

func TestThirdPageWithinThirtyRunsIsFlapping(t *testing.T) {
	type earlier struct {
		endedAgo time.Duration
		paged    bool
	}
	for _, c := range []struct {
		rule     string
		every    time.Duration
		failures []earlier
		flapping bool
	}{
		{"the first failure is not", 30 * time.Second, nil, false},
		{"nor is the second", 30 * time.Second, []earlier{{time.Minute, true}}, false},
		{"the third within 15 minutes is", 30 * time.Second, []earlier{{15 * time.Minute, true}, {time.Minute, true}}, true},
		{"a second later it is not", 30 * time.Second, []earlier{{15*time.Minute + time.Second, true}, {time.Minute, true}}, false},
		{"a slower check has a longer window", time.Hour, []earlier{{30 * time.Hour, true}, {time.Hour, true}}, true},
		{"failures that a reaction healed do not count", 30 * time.Second, []earlier{{3 * time.Minute, false}, {2 * time.Minute, true}, {time.Minute, false}}, false},
		{"the last two pages decide", 30 * time.Second, []earlier{{time.Hour, true}, {2 * time.Minute, true}, {time.Minute, true}}, true},
	} {
		var state check.State
		for _, failure := range c.failures {
			state.EndFailure(failure.paged, origin.Add(-failure.endedAgo))
		}
		state.BeginFailure(c.every, origin)
		if state.Failure.Flapping != c.flapping {
			t.Errorf("%s: got %v", c.rule, state.Failure.Flapping)
		}
	}
}

func TestHowLongAFlappingCheckMustPass(t *testing.T) {
	for _, c := range []struct {
		rule        string
		every, want time.Duration
	}{
		{"for 10 runs", 30 * time.Second, 5 * time.Minute},
		{"or 30 minutes, if that is shorter", 5 * time.Minute, 30 * time.Minute},
		{"but for two runs at least", time.Hour, 2 * time.Hour},
	} {
		state := check.State{Status: check.Pass, Failure: check.Failure{Flapping: true}}
		state.TrackFlapping(c.every, origin)
		if got := state.Failure.EndsAt.Sub(origin); got != c.want {
			t.Errorf("%s: got %s", c.rule, got)
		}
	}
}

func TestWaitOfAFlappingCheck(t *testing.T) {
	endsAt := origin.Add(time.Minute)
	for _, c := range []struct {
		rule     string
		flapping bool
		result   check.Status
		want     time.Time
	}{
		{"a further pass does not extend it", true, check.Pass, endsAt},
		{"a failure cancels it", true, check.Fail, time.Time{}},
		{"so does a warning", true, check.Warn, time.Time{}},
		{"the wait of a check that is not flapping is left alone", false, check.Fail, endsAt},
	} {
		state := check.State{Status: c.result, Failure: check.Failure{Flapping: c.flapping, EndsAt: endsAt}}
		state.TrackFlapping(30*time.Second, origin)
		if !state.Failure.EndsAt.Equal(c.want) {
			t.Errorf("%s: got %s", c.rule, state.Failure.EndsAt)
		}
	}
}

func TestHowLongALogsMatchLasts(t *testing.T) {
	for _, c := range []struct {
		rule       string
		clearAfter time.Duration
		want       check.Failure
	}{
		{"until its alert is resolved by hand", 0, check.Failure{Latched: true}},
		{"or until clearAfter has passed since the last match", time.Hour, check.Failure{Latched: true, EndsAt: origin.Add(time.Hour)}},
	} {
		state := check.State{Failure: check.Failure{Flapping: true, EndsAt: origin.Add(time.Minute)}}
		state.Latch(c.clearAfter, origin)
		if state.Failure != c.want {
			t.Errorf("%s: got %+v", c.rule, state.Failure)
		}
	}
}
