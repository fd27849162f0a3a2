package scenarios

import (
	"fmt"
	"net/http"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestPagerDutySenderChangesOnlyItsURLAndKey(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage)
	token := f.CreateToken("--source", "Ops-{id}")
	enqueue := func(action, key, stamp string) string {
		return f.SendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(`{"routing_key": %q, "event_action": %q, "dedup_key": %q,
			"payload": {"summary": "%[3]s is full", "timestamp": %q, "custom_details": {"free": 0}},
			"links": [{"href": "https://wiki.example.com/disk", "text": "Runbook"}]}`, token, action, key, stamp), http.StatusAccepted)
	}
	enqueue("resolve", "tmp", "2026-03-02T10:00:05Z")
	enqueue("trigger", "tmp", "2026-03-02T10:00:00Z")

	f.WantText("the answer", enqueue("trigger", "disk", ""), `{"status":"success","message":"Event processed","dedup_key":"disk"}`)
	page := f.AwaitMail("duty", "disk is full")
	f.WantText("the mail", page.Text, "free: 0", "https://wiki.example.com/disk")
	f.WantText("the page", testutil.Open(t, http.MethodGet, fixture.LinkIn(t, page)), "free: 0", `href="https://wiki.example.com/disk"`)
	id := testutil.Decode[protocol.Page[protocol.Alert]](t, f.SendEvent(http.MethodGet, "/v1/alerts", token, "", http.StatusOK)).Items[0].ID
	f.WantText("the command line", f.Run("alert", "show", id), "free: 0", "Runbook  https://wiki.example.com/disk")
	enqueue("acknowledge", "disk", "")
	f.AwaitOwnAlerts(token, "ACKNOWLEDGED")
	enqueue("resolve", "disk", "")
	f.AwaitOwnAlerts(token, "RESOLVED")
	f.WantMails("duty", "tmp is full", 0)
}

func TestWebhooksRaiseAndResolveEachAlert(t *testing.T) {
	t.Parallel()
	for path, method := range map[string]string{"/v1/webhooks/alertmanager": http.MethodPost, "/v1/webhooks/grafana": http.MethodPut} {
		f := fixture.New(t, deploy.Shared(t))
		f.Apply(fixture.OneStage)
		token := f.CreateToken("--source", "Ops-{id}")
		const body = `{"alerts": [{"status": %q, "labels": {"alertname": "Down", "host": "a"}}, {"status": "firing", "labels": {"alertname": "Down", "host": "b"}}]}`
		for range 2 {
			f.SendEvent(method, path, token, fmt.Sprintf(body, "firing"), http.StatusOK)
		}
		testutil.Await(t, "a page for each", func() bool { return len(f.MailsTo("duty", "Down")) == 2 })
		f.SendEvent(method, path, token, fmt.Sprintf(body, "resolved"), http.StatusOK)
		f.AwaitOwnAlerts(token, "OPEN", "RESOLVED")
	}
}

func TestRefusedEventShowsInDoctorAndMetrics(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage)
	f.SendEvent(http.MethodPost, "/v1/webhooks/grafana", f.CreateToken("--source", "Ops-{id}"), "firing!", http.StatusBadRequest)

	// Other scenarios may make the doctor fail.
	findings, _ := f.Try(f.Deployment.AdminToken(), "", "doctor", "-o", "json")
	f.WantText("the doctor", findings, "grafana, sender AlertSource Ops-{id}", "the body is not JSON")
	f.WantText("the metrics", f.SendEvent(http.MethodGet, "/metrics", f.Deployment.AdminToken(), "", http.StatusOK),
		`rouse_events_refused_total{format="grafana",reason="body",sender="AlertSource Ops-{id}"} 1`)
	f.SendEvent(http.MethodGet, "/metrics", "", "", http.StatusUnauthorized)
}
