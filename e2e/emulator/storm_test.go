//go:build aws

package emulator_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"rouse/e2e/emulator"
)

// raiseBacklog has all the alerts waiting before the first is sent, however slow the machine.
func raiseBacklog(s emulator.Storm, alerts int, severity string, last int) []string {
	_, release := s.Hold(emulator.Delivery, invoke)
	defer release()
	return s.Raise(alerts, severity, 0, last)
}

func expectEachMailedOnce(t *testing.T, s emulator.Storm, people int) {
	t.Helper()
	s.AwaitMail(people)
	s.AwaitExecutions()
	got := mailed(s.Stack, "] Storm")
	if different := slices.Compact(slices.Sorted(slices.Values(got))); len(got) != people || len(different) != people {
		t.Errorf("%d mails went to %d people, want one each for %d", len(got), len(different), people)
	}
}

func TestStormKeepsToThePaceOfSES(t *testing.T) {
	t.Parallel()
	const people = 100
	for name, c := range map[string]struct {
		quotaFails   bool
		mostRefusals int
	}{
		"from the quota": {false, people / 20},
		"learnt":         {true, people / 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := emulator.StartStorm(t, people)
			if c.quotaFails {
				s.Inject(emulator.Fault{Action: "ses:GetSendQuota", Code: "ServiceUnavailable", Status: http.StatusServiceUnavailable})
			}
			raiseBacklog(s, people, "critical", people-1)

			expectEachMailedOnce(t, s, people)
			if refusals := s.FailedSends(); refusals > c.mostRefusals {
				t.Errorf("%d refusals, want at most %d", refusals, c.mostRefusals)
			}
			if failed := strings.Contains(s.Logs(emulator.Deliver), "could not read the quota"); failed != c.quotaFails {
				t.Errorf("the function logged:\n%s", s.Logs(emulator.Deliver))
			}
		})
	}
}

func TestCriticalPagePassesABacklog(t *testing.T) {
	t.Parallel()
	const lesser, mailWidth = 40, 16
	s := emulator.StartStorm(t, lesser+1)
	held, release := context.WithCancel(t.Context())
	defer release()
	var underWay atomic.Int32
	s.Inject(emulator.Fault{Action: send, Before: func(call emulator.Call) {
		if !strings.Contains(string(call.Request), fmt.Sprint("=person", lesser, "%40")) {
			underWay.Add(1)
			<-held.Done()
		}
	}})
	raiseBacklog(s, lesser, "info", lesser-1)
	emulator.Await(t, "the lesser pages to fill the sender", func() bool { return underWay.Load() >= mailWidth })

	s.Raise(1, "critical", lesser, lesser)
	first := s.AwaitMail(1)[0]
	if passed := lesser - underWay.Load(); first.To != emulator.Address(lesser) || passed < lesser/2 {
		t.Errorf("the first mail went to %s, ahead of %d that waited", first.To, passed)
	}
	release()
	expectEachMailedOnce(t, s, lesser+1)
}

func TestSenderThatRunsTwiceAtOnceMailsOnce(t *testing.T) {
	t.Parallel()
	const people = 20
	s := emulator.StartStorm(t, people)
	raised, release := context.WithCancel(t.Context())
	var twins sync.WaitGroup
	s.Inject(emulator.Fault{Caller: emulator.Delivery, Action: invoke, Before: func(call emulator.Call) {
		<-raised.Done()
		twins.Go(func() {
			if _, err := s.Invoke(emulator.Deliver, call.Request); err != nil {
				t.Error(err)
			}
		})
	}})
	s.Raise(people, "critical", 0, people-1)
	release()

	expectEachMailedOnce(t, s, people)
	twins.Wait()
}

// awaitDigest raises a storm for one person. It returns the digest, and the alerts that had
// a mail of their own and those that had not.
func awaitDigest(t *testing.T, s emulator.Storm) (digest emulator.Mail, single, gathered []string) {
	t.Helper()
	const alerts, limit = 25, 10
	gathered = raiseBacklog(s, alerts, "critical", 0)
	s.AwaitMail(limit + 1)
	s.AwaitExecutions()
	mails := s.Mail()
	if len(mails) != limit+1 {
		t.Fatalf("%d mails, want %d and a digest", len(mails), limit)
	}
	for _, m := range mails {
		if id := m.Tags["rouse-alert"]; id != "" {
			single = append(single, id)
		} else {
			digest = m
		}
	}
	expectIn(t, digest.Subject, fmt.Sprintf("Digest of %d alerts", alerts-limit))
	return digest, single, slices.DeleteFunc(gathered, func(id string) bool { return slices.Contains(single, id) })
}

// expectJust wants the text in the state or the timeline of the gathered alerts, and of no others.
func expectJust(t *testing.T, s emulator.Storm, text string, single, gathered []string) {
	t.Helper()
	has := func(id string) bool {
		alert, err := s.Admin.Alert(t.Context(), id, "")
		must(t, err)
		return strings.Contains(fmt.Sprint(alert.State, alert.Timeline), text)
	}
	for _, id := range gathered {
		emulator.Await(t, id+" to have "+text, func() bool { return has(id) })
	}
	if slices.ContainsFunc(single, has) {
		t.Errorf("an alert that is not in the digest has %q", text)
	}
}

func TestDigestsLinkAcknowledgesJustItsAlerts(t *testing.T) {
	t.Parallel()
	s := emulator.StartStorm(t, 1)
	digest, single, gathered := awaitDigest(t, s)

	link := regexp.MustCompile(regexp.QuoteMeta(s.URL) + `/a/\S+`).FindString(digest.Text)
	response, err := http.PostForm(link, nil)
	must(t, err)
	must(t, response.Body.Close())
	expectJust(t, s, "ACKNOWLEDGED", single, gathered)
}

func TestDigestsBounceReachesJustItsAlerts(t *testing.T) {
	t.Parallel()
	s := emulator.StartStorm(t, 1)
	digest, single, gathered := awaitDigest(t, s)

	s.PublishMailEvent(digest.BounceEvent("Permanent", "550 user unknown"))
	expectJust(t, s, "550 user unknown", single, gathered)
	expectIn(t, s.AwaitMail(len(single) + 2)[len(single)+1].To, emulator.Fallback)
}

func TestOutageGetsOnlyProbesAndThenDrainsWorstFirst(t *testing.T) {
	t.Parallel()
	const people = 60
	s := emulator.StartStorm(t, people)
	f := fixture{Stack: s.Stack, t: t}
	mend := s.BreakMail()
	s.Raise(1, "info", 0, 0)
	emulator.Await(t, "the first probes", func() bool { return f.count(emulator.Delivery, invoke) > 0 })

	tasks, sends := f.count(emulator.Delivery, invoke), s.FailedSends()
	s.Raise(14, "info", 1, 14)
	s.Raise(30, "warning", 15, 44)
	s.Raise(15, "critical", 45, 59)
	raisedAt := f.count(emulator.Delivery, invoke)
	emulator.Await(t, "another probe", func() bool { return f.count(emulator.Delivery, invoke) > raisedAt })
	// A probe is two sends, and the early ones are so close that a Task may make two.
	tasks, sends = f.count(emulator.Delivery, invoke)-tasks, s.FailedSends()-sends
	if executions := len(s.Executions(emulator.Delivery)); sends > 4*(tasks+1) || executions > 2 {
		t.Errorf("%d executions made %d sends in %d Tasks", executions, sends, tasks)
	}

	mend()
	expectEachMailedOnce(t, s, people)
	// The probe that got through may have been any. The warnings keep the other two
	// further apart than the sends that are under way at once.
	rest := slices.DeleteFunc(s.Mail()[1:], func(m emulator.Mail) bool { return !strings.Contains(m.Subject, "] Storm") })
	firstInfo := slices.IndexFunc(rest, func(m emulator.Mail) bool { return strings.Contains(m.Subject, "Storm info") })
	if slices.ContainsFunc(rest[firstInfo:], func(m emulator.Mail) bool { return strings.Contains(m.Subject, "Storm critical") }) {
		t.Errorf("an info page went before a critical one: %v", mailed(s.Stack, ""))
	}
}
