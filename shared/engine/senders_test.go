package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/api"
	"rouse/shared/protocol"
	"rouse/shared/store"
)

// SendWith is Send through a runtime's middleware, with headers as names and values.
func (n *harness) SendWith(method, url, body string, headers ...string) (int, string) {
	request := httptest.NewRequest(method, url, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	recorder := httptest.NewRecorder()
	api.Admit(n.handler).ServeHTTP(recorder, request)
	return recorder.Code, recorder.Body.String()
}

// RefusalAlerts returns the severities and summaries of the open system alerts about refusals.
func (n *harness) RefusalAlerts() string {
	status, answer := n.Send(http.MethodGet, "/v1/alerts?state=OPEN", n.token, "")
	expect(n, answer, status, http.StatusOK)
	var page protocol.Page[protocol.Alert]
	expect(n, "the error", json.Unmarshal([]byte(answer), &page), nil)
	var found []string
	for _, a := range page.Items {
		if strings.HasPrefix(a.Key, "refused/") {
			found = append(found, a.Severity+" "+a.Key)
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

func labelled(host, labels string) string {
	return fmt.Sprintf(`{"status": "firing", "labels": {"alertname": "Down", "host": %q, %s}}`, host, labels)
}

func TestKnownSendersRefusalRaisesASystemAlert(t *testing.T) {
	t.Parallel()
	const bearer = "Authorization: Bearer KEY"
	warning := webhookOf(labelled("db1", `"severity": "warn"`), labelled("db2", `"severity": "info"`))
	event := `{"event_action": "fire", "payload": {"severity": "error"}, "routing_key": "KEY"}`
	for name, c := range map[string]struct {
		request, header, body string
		status                int
		want                  string
	}{
		"not JSON":               {"POST " + alertmanagerRoute, bearer, `{"alerts": [`, 400, "critical body"},
		"wrong path":             {"POST /v1/webhooks/prometheus", bearer, warning, 404, "warning path"},
		"wrong path of the API":  {"POST /v1/webhook/alertmanager", bearer, warning, 404, "warning path"},
		"foreign path":           {"POST /api/v2/alerts", bearer, `[]`, 404, "critical path"},
		"wrong method":           {"PUT " + alertmanagerRoute, bearer, warning, 405, "warning path"},
		"token in the query":     {"POST " + alertmanagerRoute + "?token=KEY", "", warning, 401, "warning token"},
		"token in the path":      {"POST " + alertmanagerRoute + "/KEY", "", warning, 404, "warning path"},
		"another scheme":         {"POST /v1/webhook", "Authorization: GenieKey KEY", warning, 401, "warning path"},
		"cut by the sender":      {"POST " + alertmanagerRoute, bearer, `{"truncatedAlerts": 3, "alerts": [{"status": "resolved"}]}`, 200, "info truncated"},
		"bad action":             {"POST /v2/enqueue", "", event, 400, "error body"},
		"lost resolve":           {"POST /v2/enqueue", "X-Routing-Key: KEY", `{"event_action": "resolve"}`, 400, "info body"},
		"key in broken JSON":     {"POST /v2/enqueue", "", `{"routing_key": "KEY", "payload": {"summary": "a "b""}}`, 400, "critical body"},
		"key after too much":     {"POST /v2/enqueue", "", strings.Repeat(" ", 5<<20) + event, 413, "critical body"},
		"key at a wrong path":    {"POST /v1/enqueue", "", event, 401, "error path"},
		"change event":           {"POST /v2/change/enqueue", "", `{"routing_key": "KEY"}`, 404, "info path"},
		"events API v1":          {"POST /generic/2010-04-15/create_event.json", "", `{"service_key": "KEY"}`, 400, "critical body"},
		"lost resolve of v1":     {"POST /generic/2010-04-15/create_event.json", "X-Routing-Key: KEY", `{"event_type": "resolve"}`, 400, "info body"},
		"Opsgenie, no message":   {"POST /v2/alerts", "Authorization: GenieKey KEY", `{"priority": "P4"}`, 422, "warning body"},
		"Opsgenie, lost close":   {"POST /v2/alerts/a/close", "Authorization: GenieKey KEY", `{`, 400, "info body"},
		"Opsgenie, escalate":     {"POST /v2/alerts/a/escalate", "Authorization: GenieKey KEY", `{}`, 404, "critical path"},
		"Opsgenie, list":         {"GET /v2/alerts", "Authorization: GenieKey KEY", "", 404, "info path"},
		"Opsgenie, vendor's URL": {"POST /v1/json/amazonsns?apiKey=KEY", "", `{}`, 401, "critical path"},
		"unknown heartbeat":      {"GET /v2/heartbeats/nightly/ping?apiKey=KEY", "", "", 202, "warning heartbeat"},
		"raise with no summary":  {"POST /v1/alerts", bearer, `{"source": "Ops", "summary": "", "severity": "P4"}`, 422, "warning body"},
		"raise with a new key":   {"POST /v1/alerts", bearer, `{"source": "Ops", "summary": "x", "team": "db"}`, 422, "critical body"},
		"raise of no JSON":       {"POST /v1/alerts", bearer, strings.Repeat("[", 101), 400, "critical body"},
		"raise at another":       {"POST /v1/alerts", bearer, `{"source": "Opps", "summary": "x", "severity": "error"}`, 403, "error token"},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				key := n.Monitor().key
				fill := strings.NewReplacer("KEY", key).Replace
				method, url, _ := strings.Cut(fill(c.request), " ")
				var header []string
				if c.header != "" {
					header = strings.Split(fill(c.header), ": ")
				}
				status, answer := n.SendWith(method, url, fill(c.body), header...)
				expect(n, answer, status, c.status)
				expect(n, "the alerts", n.RefusalAlerts(), strings.Replace(c.want, " ", " refused/AlertSource/Ops/", 1))
				n.ExpectMail(fallback)
				findings := n.RefusalFindings()
				n.ExpectIn(findings, "sender AlertSource Ops", "(1 so far)")
				expect(n, "the doctor gives the token away", strings.Contains(findings, key), false)
			}, opsSource, onlyDuty)
		})
	}
}

func TestRefusalPagesDailyUnlessItGetsWorse(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		m := n.Monitor()
		refuse := func(severity string) {
			status, answer := n.Send(http.MethodPost, "/v1/webhooks/prom", m.key, webhookOf(labelled("db1", `"severity": "`+severity+`"`)))
			expect(n, answer, status, http.StatusNotFound)
		}
		refuse("warning")
		n.ExpectIn(n.ExpectMail(fallback)[0].Text, "AlertSource Ops is refused", `no route "/v1/webhooks/prom"`, "192.0.2.1")
		refuse("warning")
		refuse("info")
		n.ExpectNoMail()
		refuse("critical")
		n.ExpectMail(fallback)
		n.ExpectIn(n.RefusalFindings(), "(4 so far)")
	}, opsSource, onlyDuty)
}

func TestStrangersAndPeopleRaiseNoSystemAlert(t *testing.T) {
	withEngine(t, func(n *harness) {
		guess := strings.Repeat("a", 32)
		ping := n.PingURL(n.Client)
		for _, url := range []string{"/v2/enqueue", "/v2/enqueu", alertmanagerRoute, "/v1/webhooks/x", "/v1/alerts", "/v1/x", "/x", ping + "x/oops", "/ping/Gone.secret"} {
			for _, method := range []string{http.MethodPost, http.MethodPut} {
				n.Send(method, url, guess, `{"source": "Ops", "routing_key": "`+guess+`"}`)
			}
		}
		n.Send(http.MethodPost, "/v1/alerts", n.token, `{"source": "Ops"}`)
		n.Send(http.MethodPost, "/v1/alert", n.token, `{}`)
		n.Send(http.MethodGet, "/favicon.ico", "", "")
		n.ExpectNoMail()
		expect(n, "the alerts", n.RefusalAlerts(), "")
		findings := n.RefusalFindings()
		n.ExpectIn(findings, `unknown, sender unknown at 192.0.2.1, 0s ago (8 so far): there is no route "/x"`, "api, sender unknown")
		expect(n, "a person's mistake is counted", strings.Contains(findings, "User"), false)
	}, opsSource, onlyDuty, backupEvery("every: 1h"))
}

func TestDeletedSendersAreReported(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: ProcessServer, name: db1}")
		source, ping := n.Monitor().key, n.PingURL(n.Client)
		server := sure(n.CreateToken(n.ctx, protocol.Subject{Server: "db1"}))(n).Secret
		sure(n.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(onlyDuty), Prune: &protocol.Prune{All: true}}))(n)
		refused := func(url, token, body string, want int) {
			n.Helper()
			status, answer := n.Send(http.MethodPost, url, token, body)
			expect(n, answer, status, want)
			n.ExpectIn(answer, "has been deleted")
		}
		refused(alertmanagerRoute, source, webhookOf(), 401)
		refused(alertmanagerRoute, source, webhookOf(labelled("db1", `"priority": "P4"`)), 401)
		refused(ping, "", "", 404)
		expect(n, "the alerts", n.RefusalAlerts(), "info refused/Heartbeat/Nightly.Backup/deleted, warning refused/AlertSource/Ops/deleted")

		refused("/v2/enqueue", "", `{"event_action": "trigger", "routing_key": "`+source+`", "payload": {"severity": "info"}}`, 400)
		refused("/v1/alerts", source, `{"source": "Ops", "summary": "x", "severity": "error"}`, 401)
		refused(ping+"/fail", "", "", 404)
		refused("/v1/sessions", server, `{}`, 401)
		expect(n, "the alerts", n.RefusalAlerts(),
			"error refused/AlertSource/Ops/deleted, warning refused/Heartbeat/Nightly.Backup/deleted, warning refused/ProcessServer/db1/deleted")
		n.Pass(time.Minute)
		refused("/v1/checks/results", server, `{"server": "db1", "check": "disk", "status": "fail"}`, 401)
		n.ExpectIn(n.RefusalAlerts(), "critical refused/ProcessServer/db1/deleted")

		n.Pass(time.Second)
		before := n.store.commits.Load()
		for range 10 {
			refused("/v1/sessions", server, `{}`, 401)
		}
		expect(n, "the commits for an agent that keeps trying", n.store.commits.Load()-before, 0)
	}, opsSource, onlyDuty, backupEvery("every: 1h, severity: warning"))
}

func TestRefusedPingIsReportedAtItsHeartbeatsSeverity(t *testing.T) {
	withEngine(t, func(n *harness) {
		url := n.PingURL(n.Client)
		n.Send(http.MethodGet, url+"/failed", "", "")
		status, _ := n.Send(http.MethodPut, url, "", "")
		expect(n, "the status", status, http.StatusMethodNotAllowed)
		expect(n, "the alerts", n.RefusalAlerts(), "error refused/Heartbeat/Nightly.Backup/body, error refused/Heartbeat/Nightly.Backup/path")
	}, opsSource, onlyDuty, backupEvery("every: 1h, severity: error"))
}

func TestUntidyURLsAndTheRoutingKeyHeaderWork(t *testing.T) {
	withEngine(t, func(n *harness) {
		m := n.Monitor()
		for route, body := range map[string]string{
			alertmanagerRoute:      webhookOf(firingOn("db1", "")),
			"/v1/webhooks/grafana": webhookOf(firingOn("db2", "")),
			"/v2/enqueue":          `{"event_action": "trigger", "dedup_key": "k"}`,
			"/v1/alerts":           `{"source": "Ops", "summary": "x", "key": "raised"}`,
			strings.TrimPrefix(n.PingURL(n.Client), publicURL) + "/fail": "",
		} {
			for _, path := range []string{route + "/", route + "//", "/" + route, route + "%20", route + "/%0D", strings.ReplaceAll(route, "/", "//")} {
				status, answer := n.SendWith(http.MethodPost, publicURL+path, body, "Authorization", "Bearer "+m.key, "X-Routing-Key", m.key)
				expect(n, path+" "+answer, status/100, 2)
			}
		}
		m.ExpectAlerts("OPEN", 5)
	}, opsSource, onlyDuty, backupEvery("every: 1h"))
}

func TestLinkPreviewIsNoPing(t *testing.T) {
	withEngine(t, func(n *harness) {
		m, url := n.Monitor(), n.PingURL(n.Client)
		n.SendWith(http.MethodGet, url+"/fail", "", "User-Agent", "Slackbot-LinkExpanding 1.0")
		m.ExpectAlerts("OPEN", 0)
		n.Ping(http.MethodGet, url+"/fail", "")
		n.SendWith(http.MethodGet, url, "", "User-Agent", "Slackbot-LinkExpanding 1.0")
		n.SendWith(http.MethodGet, url+").", "", "User-Agent", "Slackbot-LinkExpanding 1.0")
		n.SendWith(http.MethodGet, url, "", "Sec-Purpose", "prefetch")
		n.SendWith(http.MethodOptions, url, "")
		m.ExpectAlerts("OPEN", 1)
		expect(n, "the finding", n.RefusalFindings(), "OK none in the last day")
		n.SendWith(http.MethodPost, url, "", "User-Agent", "Slackbot 1.0")
		m.ExpectAlerts("OPEN", 0)
	}, opsSource, onlyDuty, backupEvery("every: 1h"))
}

func TestSendersWordsSetTheSeverity(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		m := n.Monitor()
		m.Webhook(labelled("a", `"severity": "WARN"`), labelled("b", `"priority": "P5"`), labelled("c", `"severity": "ticket"`))
		m.Webhook(labelled("d", `"severity": "sev9"`))
		n.Send(http.MethodPost, "/v2/enqueue", "", `{"routing_key": "`+m.key+`", "event_action": "trigger", "payload": {"severity": "2", "source": "e"}}`)
		sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "x", Severity: "minor", Labels: map[string]string{"host": "f"}}))(n)
		sure(n.With(m.key).Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "x", Severity: "dire", Labels: map[string]string{"host": "g"}}))(n)
		var got []string
		for _, a := range m.ExpectAlerts("OPEN", 7) {
			got = append(got, fmt.Sprint(a.Labels["host"], a.Labels["source"], " ", a.Severity, " ", strings.Count(n.Timeline(a.ID), "is unknown, so it counts as critical")))
		}
		slices.Sort(got)
		expect(n, "the severities", strings.Join(got, ", "), "a warning 0, b info 0, c error 0, d critical 1, e warning 0, f warning 0, g critical 1")
	}, "{kind: AlertSource, name: Ops, escalation: StageOne, severities: {Ticket: ERROR, 2: warning}}", onlyDuty)
}

func TestBodyThatRunsOutOfTimeGetsFurtherWhenSentAgain(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		const size = 1400
		m := n.Monitor()
		n.useSlowEngine()
		storm := stormOf(size-1, func(host string) string { return labelled(host, `"severity": "info"`) })
		body := webhookOf(append(storm, `{"fingerprint": "last"}`)...)
		attempt := func() (stored int) {
			ctx, cancel := context.WithTimeout(n.ctx, 2500*time.Millisecond)
			defer cancel()
			request := httptest.NewRequestWithContext(ctx, http.MethodPost, alertmanagerRoute, strings.NewReader(body))
			request.Header.Set("Authorization", "Bearer "+m.key)
			n.handler.ServeHTTP(httptest.NewRecorder(), request)
			// By then each repeat costs a write again.
			n.Pass(time.Minute)
			return len(sure(n.store.List(n.ctx, "alerts/OPEN", store.Range{Limit: 2 * size}))(n))
		}
		first := attempt()
		expect(n, fmt.Sprint("whether ", first, " is a part"), first > 1 && first < size, true)
		n.ExpectIn(n.Scrape(n.token), `reason="timeout",sender="AlertSource Ops"} 1`)
		_, again := n.Send(http.MethodPost, "/v1/alerts", m.key, `{"source": "Ops", "key": "last", "summary": "x"}`)
		n.ExpectIn(again, `"raisedAt":"2000-01-01T00:00:0`)
		attempt()
		expect(n, "the alerts, with the one about the cut", attempt(), size+1)
	}, groupedBy(""))
}

func TestDescriptionHasBodiesAndOpenAnswers(t *testing.T) {
	withEngine(t, func(n *harness) {
		var description struct {
			Paths      map[string]map[string]struct{ RequestBody json.RawMessage }
			Components struct {
				Schemas map[string]struct{ AdditionalProperties bool }
			}
		}
		_, answer := n.Send(http.MethodGet, "/openapi.json", "", "")
		expect(n, "the error", json.Unmarshal([]byte(answer), &description), nil)
		for _, path := range []string{alertmanagerRoute, "/v1/webhooks/grafana", "/v2/enqueue"} {
			n.ExpectIn(string(description.Paths[path]["post"].RequestBody), "#/components/schemas/")
		}
		for name, open := range map[string]bool{"Alert": true, "TimelineEntry": true, "ErrorModel": true, "WebhookAlert": true, "RaiseRequest": false} {
			schema, found := description.Components.Schemas[name]
			expect(n, name+" is described, and takes more fields", [2]bool{found, schema.AdditionalProperties}, [2]bool{true, open})
		}
		status, _ := n.Send(http.MethodPost, "/v1/tokens", n.token, `{"user": "admin", "more": 1}`)
		expect(n, "the status of an unknown field in what is also an answer", status, http.StatusUnprocessableEntity)
	})
}
