package e2e

import (
	"net/http"
	"reflect"
	"slices"
	"testing"
	"time"

	"rouse/shared/protocol"
)

// oneStage pages duty for the alerts of Ops-{id}.
const oneStage = `
kind: AlertSource
name: Ops-{id}
escalation: One-{id}
---
kind: AlertEscalation
name: One-{id}
address: duty-{id}@example.com
`

// threeStages goes on to backup, and then pages the manager without end.
const threeStages = oneStage + `delay: 2s
next: Two-{id}
---
kind: AlertEscalation
name: Two-{id}
address: backup-{id}@example.com
delay: 1s
next: Three-{id}
---
kind: AlertEscalation
name: Three-{id}
address: manager-{id}@example.com
delay: 2s
next: Three-{id}
`

func stages(timeline []protocol.TimelineEntry) []protocol.TimelineEntry {
	return slices.DeleteFunc(slices.Clone(timeline), func(e protocol.TimelineEntry) bool { return e.Type != "stage" })
}

func TestChainPagesUntilSomeoneAnswers(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(threeStages)
	id := s.raise("disk full on 磁盘").ID

	s.wantText("the first page", s.awaitMail("duty", "disk full on 磁盘").Text, "/a/")
	s.awaitMail("backup", "disk full")
	await(t, "the loop to come round", func() bool { return len(s.mails("manager", "disk full")) >= 2 })
	if entered := stages(s.alert(id).Timeline); entered[1].At.Sub(entered[0].At) < 2*time.Second {
		t.Errorf("the first stage waited %s, want 2s", entered[1].At.Sub(entered[0].At))
	}

	open(t, http.MethodPost, linkIn(t, s.awaitMail("backup", "disk full")))
	answered := s.alert(id)
	if answered.State != "ACKNOWLEDGED" || answered.AcknowledgedBy != s.expand("backup-{id}@example.com") {
		t.Fatalf("the alert is %s by %q, want ACKNOWLEDGED by backup", answered.State, answered.AcknowledgedBy)
	}

	// By the time another alert has walked the chain, this one's next page was due.
	control := s.raise("control")
	s.awaitMail("manager", "control")
	s.run("alert", "resolve", control.ID)
	entered := len(stages(answered.Timeline))
	if now, pages := len(stages(s.alert(id).Timeline)), len(s.mails("manager", "disk full")); now != entered || pages > entered-2 {
		t.Errorf("acknowledged after %d stages, it has had %d, and paged the manager %d times", entered, now, pages)
	}

	s.run("alert", "resolve", id)
	for _, person := range []string{"duty", "backup", "manager"} {
		s.awaitMail(person, "[RESOLVED] disk full")
	}
	s.wantMails("duty", "disk full", 2)
	s.wantMails("backup", "disk full", 2)
}

func TestOpeningTheLinkChangesNothing(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage)
	id, other := s.raise("<b>disk</b> full").ID, s.raise("another").ID
	link := linkIn(t, s.awaitMail("duty", "full"))
	await(t, "the mail to be on the timeline", func() bool {
		return slices.ContainsFunc(s.alert(id).Timeline, func(e protocol.TimelineEntry) bool { return e.Type == "sent" })
	})

	before := s.alert(id)
	for range 3 {
		open(t, http.MethodHead, link)
		wantText(t, "the link's page", open(t, http.MethodGet, link), "&lt;b&gt;disk&lt;/b&gt; full", "<button")
	}
	status, _ := visit(t, http.MethodPost, link[:len(link)-1])
	if status != http.StatusNotFound {
		t.Errorf("a cut link answered %d, want 404", status)
	}
	if after := s.alert(id); !reflect.DeepEqual(after, before) {
		t.Errorf("opening the link changed the alert\nfrom %+v\nto   %+v", before, after)
	}

	open(t, http.MethodPost, link)
	if got, untouched := s.alert(id).State, s.alert(other).State; got != "ACKNOWLEDGED" || untouched != "OPEN" {
		t.Errorf("the link's alert is %s and the other %s, want ACKNOWLEDGED and OPEN", got, untouched)
	}
}

func TestRepeatIsTheSameAlertUntilResolved(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage)
	first := s.raise("disk full", "--key", "db1")
	repeat := s.raise("disk full", "--key", "db1")
	if repeat.ID != first.ID {
		t.Errorf("the repeat is alert %s, want %s", repeat.ID, first.ID)
	}
	s.awaitMail("duty", "disk full")
	s.run("alert", "resolve", first.ID)
	s.awaitMail("duty", "RESOLVED")

	next := s.raise("full again", "--key", "db1")
	if next.ID == first.ID {
		t.Error("a resolved alert was raised again")
	}
	s.awaitMail("duty", "full again")
	s.wantMails("duty", "", 3)
}

func TestDoctorsTestMailArrives(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	// The verdict is not this test's: other tests may have unrouted alerts.
	findings, _ := s.try(s.on.AdminToken(), "", "doctor", "--test-mail", "me-{id}@example.com")
	s.wantText("the findings", findings, "me-{id}@example.com")
	s.awaitMail("me", "TEST")
}
