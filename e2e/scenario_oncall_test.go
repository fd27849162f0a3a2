package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/protocol"
)

// onCall pages whoever is on call for Ops-{id}, which is always ann.
const onCall = `
{kind: User, name: ann-{id}, email: "ann-{id}@example.com"}
---
{kind: User, name: bob-{id}, email: "bob-{id}@example.com", roles: operator}
---
{kind: Schedule, name: Primary-{id}, timezone: Asia/Tokyo, rotations: {users: ann-{id}}}
---
{kind: AlertEscalation, name: One-{id}, address: "schedule:Primary-{id}"}
---
{kind: AlertSource, name: Ops-{id}, escalation: One-{id}}
`

func (s *fixture) awaitState(id, state string) {
	s.t.Helper()
	await(s.t, "the alert to be "+state, func() bool { return s.alert(id).State == state })
}

func TestOverrideTakesThePagesOfASchedule(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.wantText("the dry run", s.apply(onCall, "--dry-run"), "ann-{id} gains 90d on call", "Ops-{id} would now page ann-{id}")
	s.apply(onCall)
	s.raise("before")
	s.awaitMail("ann", "before")

	bob := s.token("--user", "bob-{id}")
	said, err := s.try(bob, "", "override", "Primary-{id}", "bob-{id}", "--from", "now", "--to", "+2h")
	must(t, err)
	s.wantText("the override", said, "JST", "relieves ann-{id} (2h)")
	s.apply(strings.Replace(onCall, "Asia/Tokyo", "Europe/London", 1))
	for at, want := range map[string]string{"now": "bob-{id}", "+3h": "ann-{id}"} {
		if on := decode[protocol.OnCall](t, s.run("oncall", "Primary-{id}", "--at", at, "-o", "json")); !slices.Equal(on.Users, []string{s.expand(want)}) {
			t.Errorf("at %s, %v are on call", at, on.Users)
		}
	}
	s.wantText("every schedule", s.run("oncall"), "Primary-{id}", "bob-{id}")
	s.raise("during")
	s.awaitMail("bob", "during")

	feed, err := s.try(bob, "", "oncall", "--calendar")
	must(t, err)
	await(t, "the shift to be in the feed", func() bool {
		return strings.Contains(open(t, http.MethodGet, strings.TrimSpace(feed)), s.expand("SUMMARY:On call: Primary-{id}"))
	})

	listed := decode[protocol.Page[protocol.Override]](t, s.run("override", "list", "Primary-{id}", "-o", "json"))
	zone, err := time.LoadLocation(listed.Items[0].Timezone)
	must(t, err)
	s.wantText("the overrides", s.run("override", "list", "Primary-{id}"), listed.Items[0].To.In(zone).Format("15:04 MST"))
	s.run("override", "remove", "Primary-{id}", listed.Items[0].ID)
	s.raise("after")
	s.awaitMail("ann", "after")
	s.wantMails("ann", "during", 0)
	s.wantMails("bob", "", 1)
}

// A hookCall is what a webhook's receiver was sent.
type hookCall struct {
	header http.Header
	body   string
}

func (c hookCall) signedWith(key []byte) bool {
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", c.header.Get("Webhook-Id"), c.header.Get("Webhook-Timestamp"), c.body)
	return c.header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func TestWebhookIsSignedAndItsLinkAcknowledges(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	calls := make(chan hookCall, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A cut body fails its signature.
		calls <- hookCall{r.Header, string(body)}
	}))
	defer receiver.Close()
	s.apply(strings.Replace(oneStage, "duty-{id}@example.com", "channel:Hook-{id}", 1) + "---\nkind: Channel\nname: Hook-{id}\nwebhook: " + receiver.URL)
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(s.run("channel", "key", "Hook-{id}")), "whsec_"))
	must(t, err)
	next := func(event string) (link string) {
		await(t, "the webhook's "+event, func() bool { return len(calls) > 0 })
		call := <-calls
		post := decode[struct{ Event, Link string }](t, call.body)
		if post.Event != event || !call.signedWith(key) {
			t.Fatalf("want a signed %s, got %v", event, call)
		}
		return post.Link
	}

	s.run("channel", "test", "Hook-{id}")
	next("test")
	id := s.raise("disk full").ID
	open(t, http.MethodPost, next("page"))
	s.wantText("the alert", s.run("alert", "show", id), "ACKNOWLEDGED", "channel:Hook-{id}")

	receiver.Close()
	_, err = s.try(s.on.AdminToken(), "", "channel", "test", "Hook-{id}")
	s.wantRefusal(err, "did not accept")
}

func TestEndedSilencePagesWhatIsStillBroken(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage)
	silence := strings.TrimSpace(s.run("silence", "add", "--match", "source=Ops-{id}", "--match", "team=d*", "--for", "1h", "--comment", "Patching"))
	held := s.raise("disk full", "--label", "team=db").ID
	s.raise("control", "--label", "team=web")
	s.awaitMail("duty", "control")
	s.wantMails("duty", "disk full", 0)
	s.wantText("the silences", s.run("silence", "list"), silence, "labels.team=d*", "Patching")
	s.wantText("the alert", s.run("alert", "show", held), "SILENCED", "Silenced until", silence)
	await(t, "the alert to be listed", func() bool { return strings.Contains(s.run("alert", "list"), held) })

	s.run("silence", "end", silence)
	s.awaitMail("duty", "disk full")
}

func TestStormIsOnePageAndOneAnswer(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(strings.Replace(oneStage, "escalation:", "groupBy: labels.rack\nescalation:", 1))
	var members []string
	for i := range 3 {
		members = append(members, s.raise(fmt.Sprintf("web%d is down", i), "--label", "rack=7").ID)
	}
	group := s.alert(members[2]).Group
	s.wantText("the group", s.run("alert", "show", group), "3 unresolved members", members[1], "web2 is down")
	s.wantText("a member", s.run("alert", "show", members[0]), "In group", group)
	await(t, "the group to stand in place of its members", func() bool {
		table := s.run("alert", "list")
		return strings.Contains(table, group) && !strings.Contains(table, members[0]) && strings.Contains(s.run("alert", "list", "--members"), members[0])
	})

	open(t, http.MethodPost, linkIn(t, s.awaitMail("duty", "is down")))
	for _, id := range members {
		s.awaitState(id, "ACKNOWLEDGED")
	}
	s.wantMails("duty", "", 1)
	for _, id := range members {
		s.run("alert", "resolve", id)
	}
	s.awaitState(group, "RESOLVED")
}

func TestAcknowledgementRunsOut(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(strings.Replace(oneStage, "escalation:", "ackTimeout: 2s\nescalation:", 1))
	id := s.raise("disk full").ID
	s.awaitMail("duty", "disk full")
	answered := decode[protocol.Alert](t, s.run("alert", "ack", id, "-o", "json"))
	if answered.ResumeAt.IsZero() {
		t.Errorf("the acknowledgement has no end: %+v", answered)
	}
	await(t, "a second page", func() bool { return len(s.mails("duty", "disk full")) == 2 })
	s.awaitState(id, "OPEN")
}
