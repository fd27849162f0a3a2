package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/PagerDuty/go-pagerduty"

	"rouse/client"
	"rouse/shared/protocol"
)

const alertmanagerRoute = "/v1/webhooks/alertmanager"

// A monitor is another system, with a token of the source Ops.
type monitor struct {
	*harness
	key string
}

func (n *harness) Monitor() monitor {
	return monitor{n, sure(n.CreateToken(n.ctx, protocol.Subject{Source: "Ops"}))(n).Secret}
}

// stampAt is a time from now, as senders write it.
func stampAt(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339Nano) }

// Enqueue sends PagerDuty's event about the key disk. The stamp may be empty.
func (m monitor) Enqueue(action, stamp string) {
	m.Helper()
	status, answer := m.Send(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(
		`{"routing_key": %q, "event_action": %q, "dedup_key": "disk", "payload": {"summary": "disk full", "timestamp": %q}}`, m.key, action, stamp))
	expect(m, answer, status, http.StatusAccepted)
}

func firingOn(host, since string) string {
	return fmt.Sprintf(`{"status": "firing", "labels": {"host": %q}, "annotations": {"summary": "disk full"}, "startsAt": %q, "endsAt": "0001-01-01T00:00:00Z"}`, host, since)
}

func resolvedOn(host, since, until string) string {
	return strings.NewReplacer("firing", "resolved", "0001-01-01T00:00:00Z", until).Replace(firingOn(host, since))
}

func webhookOf(alerts ...string) string { return `{"alerts": [` + strings.Join(alerts, ",") + `]}` }

func (m monitor) Webhook(alerts ...string) {
	m.Helper()
	status, answer := m.Send(http.MethodPost, alertmanagerRoute, m.key, webhookOf(alerts...))
	expect(m, answer, status, http.StatusOK)
}

// ExpectAlerts expects so many alerts in a state, and returns them, newest first.
func (m monitor) ExpectAlerts(state string, want int) (all []protocol.Alert) {
	m.Helper()
	for paging := (client.Paging{Limit: 1000}); ; {
		page := sure(m.Alerts(m.ctx, state, paging))(m)
		all, paging.Cursor = append(all, page.Items...), page.Next
		if page.Next == "" {
			expect(m, "the number of "+state+" alerts", len(all), want)
			return all
		}
	}
}

func TestPagerDutysOwnClient(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		m := n.Monitor()
		sender := pagerduty.NewClient("", pagerduty.WithV2EventsAPIEndpoint(publicURL))
		sender.HTTPClient = &http.Client{Transport: n}
		event := &pagerduty.V2Event{
			RoutingKey: m.key, Action: "trigger",
			Payload: &pagerduty.V2Payload{Summary: "disk full", Source: "web1", Severity: "error", Details: map[string]int{"free": 3}},
			Links:   []any{map[string]string{"href": "https://wiki.example.com/disk", "text": "Runbook"}},
		}
		answer := sure(sender.ManageEventWithContext(n.ctx, event))(n)
		expect(n, "the status", answer.Status, "success")
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "free: 3", "Runbook: https://wiki.example.com/disk", "source=web1")
		raised := m.ExpectAlerts("OPEN", 1)[0]
		expect(n, "the key that was made up", raised.Key, answer.DedupKey)

		event.DedupKey = answer.DedupKey
		for _, event.Action = range []string{"acknowledge", "trigger"} {
			sure(sender.ManageEventWithContext(n.ctx, event))(n)
		}
		n.Pass(time.Hour)
		n.ExpectNoMail()
		n.ExpectState(raised.ID, "ACKNOWLEDGED")
		for _, event.Action = range []string{"resolve", "resolve", "acknowledge"} {
			sure(sender.ManageEventWithContext(n.ctx, event))(n)
		}
		n.ExpectState(raised.ID, "RESOLVED")

		n.ExpectMail(duty)
		n.store.full.Store(true)
		event.Action = "trigger"
		refusal, _ := errors.AsType[pagerduty.APIError](failure(sender.ManageEventWithContext(n.ctx, event)))
		expect(n, "the status under overload", refusal.StatusCode, http.StatusTooManyRequests)
		n.store.full.Store(false)
		sure(sender.ManageEventWithContext(n.ctx, event))(n)
		n.ExpectMail(duty)
	}, threeStages)
}

func TestOneSummaryWithTwoSetsOfLabelsIsTwoAlerts(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		m, since := n.Monitor(), stampAt(-time.Minute)
		m.Webhook(firingOn("db1", since), firingOn("db2", since))
		n.ExpectMail(duty, duty)
		m.Webhook(resolvedOn("db1", since, stampAt(0)), firingOn("db2", since))
		expect(n, "the one left", m.ExpectAlerts("OPEN", 1)[0].Labels["host"], "db2")
		m.ExpectAlerts("RESOLVED", 1)
	}, threeStages)
}

func TestOnlyTheSendersStampsPutEventsInOrder(t *testing.T) {
	t.Parallel()
	const early, late, later = -10 * time.Second, -5 * time.Second, -time.Second
	for name, c := range map[string]struct {
		story       func(monitor)
		open, total int
	}{
		"a resolve overtakes its trigger": {func(m monitor) {
			m.Enqueue("resolve", stampAt(late))
			m.Restart()
			m.Enqueue("trigger", stampAt(early))
		}, 0, 0},
		"only the resolve is stamped": {func(m monitor) { m.Enqueue("resolve", stampAt(late)); m.Enqueue("trigger", "") }, 1, 1},
		"only the trigger is stamped": {func(m monitor) { m.Enqueue("resolve", ""); m.Enqueue("trigger", stampAt(early)) }, 1, 1},
		"the stamps are equal":        {func(m monitor) { m.Enqueue("resolve", stampAt(late)); m.Enqueue("trigger", stampAt(late)) }, 1, 1},
		"a resolve is soon forgotten": {func(m monitor) {
			since := stampAt(early)
			m.Enqueue("resolve", stampAt(late))
			m.Pass(15 * time.Minute)
			m.Enqueue("trigger", since)
		}, 1, 1},
		"a copy of a trigger follows its resolve": {func(m monitor) {
			m.Enqueue("trigger", stampAt(early))
			m.Enqueue("resolve", stampAt(late))
			m.Enqueue("trigger", stampAt(early))
		}, 0, 1},
		"older answers follow a trigger": {func(m monitor) {
			m.Enqueue("trigger", stampAt(later))
			m.Enqueue("trigger", stampAt(early))
			m.Enqueue("trigger", "")
			m.Enqueue("acknowledge", stampAt(late))
			m.Enqueue("resolve", stampAt(late))
		}, 1, 1},
		"a trigger from next year can be resolved": {func(m monitor) {
			m.Enqueue("trigger", stampAt(9000*time.Hour))
			m.Enqueue("resolve", stampAt(0))
		}, 0, 1},
		"a resolve from next year holds nothing back": {func(m monitor) {
			m.Enqueue("resolve", stampAt(9000*time.Hour))
			m.Enqueue("trigger", stampAt(0))
		}, 1, 1},
		"a person resolves what still fires": {func(m monitor) {
			m.Enqueue("trigger", stampAt(early))
			sure(m.Resolve(m.ctx, m.ExpectAlerts("OPEN", 1)[0].ID))(m)
			m.Enqueue("trigger", stampAt(early))
		}, 1, 2},

		"Alertmanager's resolve overtakes its trigger": {func(m monitor) {
			m.Webhook(resolvedOn("db1", stampAt(early), stampAt(late)))
			m.Webhook(firingOn("db1", stampAt(early)))
		}, 0, 0},
		"Alertmanager takes back a resolve": {func(m monitor) {
			m.Webhook(firingOn("db1", stampAt(early)))
			m.Webhook(resolvedOn("db1", stampAt(early), stampAt(late)))
			m.Webhook(resolvedOn("db1", stampAt(early), stampAt(late)))
			m.Webhook(firingOn("db1", stampAt(early)))
		}, 1, 2},
		"Alertmanager repeats what a person resolved": {func(m monitor) {
			m.Webhook(firingOn("db1", stampAt(early)))
			sure(m.Resolve(m.ctx, m.ExpectAlerts("OPEN", 1)[0].ID))(m)
			m.Webhook(firingOn("db1", stampAt(early)))
		}, 1, 2},
		"Alertmanager's old resolve follows a new outage": {func(m monitor) {
			m.Webhook(firingOn("db1", stampAt(later)))
			m.Webhook(resolvedOn("db1", stampAt(early), stampAt(late)))
		}, 1, 1},
		"one body has both outages": {func(m monitor) {
			m.Webhook(firingOn("db1", stampAt(later)), resolvedOn("db1", stampAt(early), stampAt(late)), firingOn("db1", stampAt(early)))
		}, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				m := n.Monitor()
				c.story(m)
				m.ExpectAlerts("", c.total)
				for _, a := range m.ExpectAlerts("OPEN", c.open) {
					n.ExpectIn(n.Timeline(a.ID), duty)
				}
				if c.total == 0 {
					n.ExpectNoMail()
				}
			}, threeStages)
		})
	}
}

func TestAnAnswerCoversRepeatsButNotTheNextOutage(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		m, since := n.Monitor(), stampAt(-time.Minute)
		m.Webhook(firingOn("db1", since))
		n.ExpectMail(duty)
		n.Ack(m.ExpectAlerts("OPEN", 1)[0].ID)
		n.Pass(4 * time.Hour)
		m.Webhook(firingOn("db1", since))
		n.ExpectNoMail()
		m.Webhook(firingOn("db1", stampAt(-time.Minute)))
		n.ExpectMail(duty, duty)
		m.ExpectAlerts("OPEN", 1)
		m.ExpectAlerts("RESOLVED", 1)
	}, threeStages)
}

func TestAnOddBodyStillPagesAndResolves(t *testing.T) {
	withEngine(t, func(n *harness) {
		m, labels := n.Monitor(), map[string]any{"team": "db", "severity": 5, "query": strings.Repeat("q", 20_000)}
		for i := range 300 {
			labels[fmt.Sprint("label", i)] = i
		}
		odd := fmt.Sprintf(`{"status": %%q, "fingerprint": %q, "labels": %s, "annotations": [], "startsAt": 7}`,
			strings.Repeat("f", 5000), sure(json.Marshal(labels))(n))
		m.Webhook(fmt.Sprintf(odd, "burning"))
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "team=db", "label299=299", "query=qqq")
		expect(n, "the severity", m.ExpectAlerts("OPEN", 1)[0].Severity, "critical")
		m.Webhook(fmt.Sprintf(odd, "Resolved"))
		m.ExpectAlerts("OPEN", 0)
	}, threeStages)
}

func TestLinksAndDetailsReachMailPageAndPost(t *testing.T) {
	withEngine(t, func(n *harness) {
		m := n.Monitor()
		n.Send(http.MethodPost, "/v2/enqueue", "", `{"routing_key": "`+m.key+`", "event_action": "trigger",
			"payload": {"summary": "disk full", "custom_details": {"free": "3%"}},
			"links": [{"href": "https://wiki.example.com/disk", "text": "<b>Runbook"}, {"href": "javascript:go()", "text": "Script"}]}`)
		sent := n.ExpectMail("channel:Phone", duty)
		post, mail := sent[0], sent[1]
		_, page := n.Send(http.MethodGet, linkIn(mail), "", "")
		for _, plain := range []string{post.Text, mail.Text} {
			n.ExpectIn(plain, "free: 3%", "<b>Runbook: https://wiki.example.com/disk")
		}
		for _, html := range []string{mail.HTML, page} {
			n.ExpectIn(html, "free: 3%", `<a href="https://wiki.example.com/disk" rel="noreferrer">&lt;b&gt;Runbook</a>`, "Script: javascript:go()")
			expect(n, "the sender's links", strings.Count(html, "noreferrer"), 1)
		}
		shown := n.ExpectState(m.ExpectAlerts("OPEN", 1)[0].ID, "OPEN")
		expect(n, "the API's links", fmt.Sprint(shown.Links), "[{<b>Runbook https://wiki.example.com/disk}]")
	}, "{kind: AlertSource, name: Ops, escalation: Both}", "{kind: Channel, name: Phone, url: 'ntfy://ntfy.example.com/db'}",
		"{kind: AlertEscalation, name: Both, address: ['channel:Phone', "+duty+"]}")
}

func TestWebhooksTakeTheTokenAsAPassword(t *testing.T) {
	withEngine(t, func(n *harness) {
		request := httptest.NewRequest(http.MethodPut, "/v1/webhooks/grafana", strings.NewReader("\uFEFF"+webhookOf(firingOn("db1", ""))+"\r\n"))
		request.SetBasicAuth("anyone", n.Monitor().key)
		answer := httptest.NewRecorder()
		n.handler.ServeHTTP(answer, request)
		expect(n, answer.Body.String(), answer.Code, http.StatusOK)
		n.ExpectMail(duty)
	}, threeStages)
}
