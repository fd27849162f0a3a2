package check_test

import (
	"strings"
	"testing"
	"time"

	"rouse/shared/check"
	"rouse/shared/fault"
)

// origin is the time from which these tests count.
var origin = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)

func TestStatusIsReadInAnyLetterCase(t *testing.T) {
	for word, want := range map[string]check.Status{"pass": check.Pass, "WARN": check.Warn, "Fail": check.Fail, "unknown": check.Unknown} {
		if got, err := check.ParseStatus(word); got != want || err != nil {
			t.Errorf("%q gives %q, %v", word, got, err)
		}
	}
	for _, word := range []string{"", "ok", " pass"} {
		if _, err := check.ParseStatus(word); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q gives %v", word, err)
		}
	}
}

func TestWhichResultsCount(t *testing.T) {
	last, now := origin, origin.Add(10*time.Second)
	for _, c := range []struct {
		rule       string
		observedAt time.Time
		counts     bool
		recordedAt time.Time
	}{
		{"a newer result counts", last.Add(time.Second), true, last.Add(time.Second)},
		{"so does one of the same time", last, true, last},
		{"a result older than the last one changes nothing", last.Add(-time.Millisecond), false, last},
		{"a result with no time is from now", time.Time{}, true, now},
		{"a time up to a minute ahead is accepted", now.Add(time.Minute), true, now.Add(time.Minute)},
		{"a time further ahead is replaced by now", now.Add(61 * time.Second), true, now},
	} {
		state := check.State{Status: check.Pass, ObservedAt: last}
		counts := state.Observe(check.Fail, "", c.observedAt, now)
		if counts != c.counts || (state.Status == check.Fail) != c.counts || !state.ObservedAt.Equal(c.recordedAt) {
			t.Errorf("%s: got %v and %+v", c.rule, counts, state)
		}
	}
}

func TestWhatAResultChanges(t *testing.T) {
	now := origin.Add(time.Minute)
	for _, c := range []struct {
		rule       string
		logMatched bool
		result     check.Status
		output     string
		want       check.Status
		wantSince  time.Time
		wantOutput string
	}{
		{"a new status starts now", false, check.Pass, "ready", check.Pass, now, "ready"},
		{"the same status keeps its start", false, check.Fail, "refused", check.Fail, origin, "refused"},
		{"output is kept as one line", false, check.Fail, "no\n\tanswer\n", check.Fail, origin, "no answer"},
		{"output is cut to 200 characters", false, check.Fail, strings.Repeat("é", 201), check.Fail, origin, strings.Repeat("é", 193) + "… [cut]"},
		{"a log's match keeps the check failing", true, check.Pass, "no new line", check.Fail, origin, "PANIC"},
		{"a log that cannot be read is unknown all the same", true, check.Unknown, "denied", check.Unknown, now, "denied"},
	} {
		state := check.State{Status: check.Fail, Since: origin, Output: "PANIC", Failure: check.Failure{Latched: c.logMatched}}
		state.Observe(c.result, c.output, now, now)
		if state.Status != c.want || !state.Since.Equal(c.wantSince) || state.Output != c.wantOutput {
			t.Errorf("%s: got %+v", c.rule, state)
		}
	}
}

func TestResultAfterTheClockIsSetBack(t *testing.T) {
	for _, c := range []struct {
		rule    string
		setBack time.Duration
		counts  bool
		endsIn  time.Duration
	}{
		{"by up to a minute, it is just an older result", time.Minute, false, 6 * time.Minute},
		{"by more, it counts, and the failure's wait is no longer than it was", time.Hour, true, 5 * time.Minute},
	} {
		state := check.State{Status: check.Fail, ObservedAt: origin, Failure: check.Failure{EndsAt: origin.Add(5 * time.Minute)}}
		now := origin.Add(-c.setBack)
		counts := state.Observe(check.Fail, "", now, now)
		if endsIn := state.Failure.EndsAt.Sub(now); counts != c.counts || endsIn != c.endsIn {
			t.Errorf("%s: got %v and %s", c.rule, counts, endsIn)
		}
	}
}
