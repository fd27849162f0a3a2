package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"rouse/shared/protocol"
)

// sendEvent makes the request of another monitoring system, and wants a status.
func (s *fixture) sendEvent(method, path, token, body string, want int) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.on.URL()+path, strings.NewReader(body))
	must(s.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(s.t, err)
	if response.StatusCode != want {
		s.t.Fatalf("%s %s answered %d, want %d: %s", method, path, response.StatusCode, want, answer)
	}
	return string(answer)
}

// awaitOwnAlerts waits until the alerts of a token's source are in the states, in any order.
func (s *fixture) awaitOwnAlerts(token string, states ...string) {
	s.t.Helper()
	await(s.t, fmt.Sprint("alerts that are ", states), func() bool {
		var got []string
		for _, a := range decode[protocol.Page[protocol.Alert]](s.t, s.sendEvent(http.MethodGet, "/v1/alerts", token, "", http.StatusOK)).Items {
			got = append(got, a.State)
		}
		return slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(states)))
	})
}

func TestPagerDutySenderChangesOnlyItsURLAndKey(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage)
	token := s.token("--source", "Ops-{id}")
	enqueue := func(action, key, stamp string) string {
		return s.sendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(`{"routing_key": %q, "event_action": %q, "dedup_key": %q,
			"payload": {"summary": "%[3]s is full", "timestamp": %q, "custom_details": {"free": 0}},
			"links": [{"href": "https://wiki.example.com/disk", "text": "Runbook"}]}`, token, action, key, stamp), http.StatusAccepted)
	}
	enqueue("resolve", "tmp", "2026-03-02T10:00:05Z")
	enqueue("trigger", "tmp", "2026-03-02T10:00:00Z")

	s.wantText("the answer", enqueue("trigger", "disk", ""), `{"status":"success","message":"Event processed","dedup_key":"disk"}`)
	page := s.awaitMail("duty", "disk is full")
	s.wantText("the mail", page.Text, "free: 0", "https://wiki.example.com/disk")
	s.wantText("the page", open(t, http.MethodGet, linkIn(t, page)), "free: 0", `href="https://wiki.example.com/disk"`)
	id := decode[protocol.Page[protocol.Alert]](t, s.sendEvent(http.MethodGet, "/v1/alerts", token, "", http.StatusOK)).Items[0].ID
	s.wantText("the command line", s.run("alert", "show", id), "free: 0", "Runbook  https://wiki.example.com/disk")
	enqueue("acknowledge", "disk", "")
	s.awaitOwnAlerts(token, "ACKNOWLEDGED")
	enqueue("resolve", "disk", "")
	s.awaitOwnAlerts(token, "RESOLVED")
	s.wantMails("duty", "tmp is full", 0)
}

func TestWebhooksRaiseAndResolveEachAlert(t *testing.T) {
	t.Parallel()
	for path, method := range map[string]string{"/v1/webhooks/alertmanager": http.MethodPost, "/v1/webhooks/grafana": http.MethodPut} {
		s := newFixture(t, shared)
		s.apply(oneStage)
		token := s.token("--source", "Ops-{id}")
		const body = `{"alerts": [{"status": %q, "labels": {"alertname": "Down", "host": "a"}}, {"status": "firing", "labels": {"alertname": "Down", "host": "b"}}]}`
		for range 2 {
			s.sendEvent(method, path, token, fmt.Sprintf(body, "firing"), http.StatusOK)
		}
		await(t, "a page for each", func() bool { return len(s.mails("duty", "Down")) == 2 })
		s.sendEvent(method, path, token, fmt.Sprintf(body, "resolved"), http.StatusOK)
		s.awaitOwnAlerts(token, "OPEN", "RESOLVED")
	}
}

func TestRefusedEventShowsInDoctorAndMetrics(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage)
	s.sendEvent(http.MethodPost, "/v1/webhooks/grafana", s.token("--source", "Ops-{id}"), "firing!", http.StatusBadRequest)

	// Other scenarios may make the doctor fail.
	findings, _ := s.try(s.on.AdminToken(), "", "doctor", "-o", "json")
	s.wantText("the doctor", findings, "grafana, sender AlertSource Ops-{id}", "the body is not JSON")
	s.wantText("the metrics", s.sendEvent(http.MethodGet, "/metrics", s.on.AdminToken(), "", http.StatusOK),
		`rouse_events_refused_total{format="grafana",reason="body",sender="AlertSource Ops-{id}"} 1`)
	s.sendEvent(http.MethodGet, "/metrics", "", "", http.StatusUnauthorized)
}
