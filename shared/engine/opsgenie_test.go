package engine_test

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/infra/sqlite"
	"rouse/shared/protocol"
	"rouse/shared/store"
)

// A genie is a sender that speaks Opsgenie's API.
type genie struct {
	*harness
	key string
}

type genieOutcome struct {
	Success, IsSuccess             bool
	Action, Status, AlertID, Alias string
}

func (n *harness) Genie(source string) genie {
	return genie{n, sure(n.CreateToken(n.ctx, protocol.Subject{Source: source}))(n).Secret}
}

func (g genie) Call(request, body string, want int) string {
	g.Helper()
	method, url, _ := strings.Cut(request, " ")
	status, answer := g.SendWith(method, url, body, "Authorization", "GenieKey "+g.key)
	expect(g, request+" gave "+answer, status, want)
	return answer
}

// Do sends a request and polls its outcome once, as Zabbix does without a pause.
func (g genie) Do(request, body string) genieOutcome {
	g.Helper()
	var answer struct {
		Result, RequestID string
		Data              genieOutcome
	}
	expect(g, "the error", json.Unmarshal([]byte(g.Call(request, body, http.StatusAccepted)), &answer), nil)
	expect(g, "the result", answer.Result, "Request will be processed")
	expect(g, "the error", json.Unmarshal([]byte(g.Call("GET /v2/alerts/requests/"+answer.RequestID, "", http.StatusOK)), &answer), nil)
	expect(g, "isSuccess", answer.Data.IsSuccess, answer.Data.Success)
	return answer.Data
}

func (g genie) Must(request, body string) (id string) {
	g.Helper()
	outcome := g.Do(request, body)
	expect(g, request+" gave "+outcome.Status, outcome.Success, true)
	return outcome.AlertID
}

func (g genie) CreateFor(alias, responders string) (id string) {
	g.Helper()
	return g.Must("POST /v2/alerts", fmt.Sprintf(`{"message": %q, "alias": %[1]q, "responders": [%s]}`, alias, responders))
}

func TestOpsgenieAlertFromCreateToClose(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		g := n.Genie("Ops")
		const create = `{"message": "disk full", "alias": "4711", "note": "from Zabbix", "tags": ["disk"]}`
		id := g.Must("POST /v2/alerts/", create)
		n.ExpectMail(duty)
		expect(n, "the severity without a priority", n.ExpectState(id, "OPEN").Severity, "error")
		expect(n, "the alert of a repeat", g.Must("POST /v2/alerts", create), id)
		expect(n, "the notes", strings.Count(n.Timeline(id), "from Zabbix"), 1)

		g.Must("POST /v2/alerts/4711/acknowledge?identifierType=alias", `{"user": "ann", "note": "looking"}`)
		n.ExpectState(id, "ACKNOWLEDGED")
		g.Must("POST /v2/alerts/"+id+"/unacknowledge", `{"user": "zoe"}`)
		n.ExpectMail(duty)
		g.Must("POST /v2/alerts/"+id[len(id)-8:]+"/snooze?identifierType=tiny", fmt.Sprintf(`{"endTime": %q}`, stampAt(time.Hour)))
		n.ExpectIn(g.Call("POST /v2/alerts/"+id+"/snooze", fmt.Sprintf(`{"endTime": %q}`, stampAt(-time.Hour)), 422), `"errors":{"endTime"`)
		n.ExpectMail(fallback)
		n.Pass(59 * time.Minute)
		n.ExpectNoMail()
		n.Pass(time.Minute)
		n.ExpectMail(duty)

		g.Must("POST /v2/alerts/"+id+"/notes", fmt.Sprintf(`{"note": "%s the end"}`, strings.Repeat("long ", 1000)))
		n.ExpectIn(n.Timeline(id), "ann: looking", "Unacknowledged by zoe", "the end")
		n.ExpectIn(g.Call("GET /v2/alerts/4711?identifierType=alias", "", 200), `"status":"open"`, `"tags":["disk"]`, `"priority":"P3"`)
		expect(n, "the outcome", g.Do("POST /v2/alerts/4711/close?identifierType=alias", `{"source": "Zabbix"}`), genieOutcome{true, true, "Close", "Closed alert", id, "4711"})
		n.ExpectState(id, "RESOLVED")
		g.Must("POST /v2/alerts/4711/close?identifierType=alias", "")
		g.Must("POST /v2/alerts/"+id+"/close", "")
		for _, request := range []string{"POST /v2/alerts/4711/acknowledge?identifierType=alias", "POST /v2/alerts/" + id + "/acknowledge", "PUT /v2/alerts/" + id + "/message"} {
			expect(n, request, g.Do(request, `{"message": "back"}`).Success, false)
		}
		expect(n, "the open alerts of the source", len(sure(n.With(g.key).Alerts(n.ctx, "OPEN", firstPage))(n).Items), 0)
		g.Call("GET /v2/alerts/requests/made-up", "", http.StatusNotFound)
	}, opsSource, onlyDuty)
}

func TestOpsgenieUpdatesPageOnlyWhenWorse(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		g := n.Genie("Ops")
		id := g.CreateFor("disk", "")
		n.ExpectMail(duty)
		n.Ack(id)
		g.CreateFor("disk", "")
		for request, body := range map[string]string{
			"PUT message": `{"message": "disk fuller"}`, "PUT description": `{}`, "PUT priority": `{"priority": "P2"}`,
			"POST tags": `{"tags": ["site:eu"]}`, "POST details": `{"details": {"free": "1%"}}`, "POST notes": `{"note": "x"}`,
		} {
			g.Must(strings.Replace(request, " ", " /v2/alerts/disk/", 1)+"?identifierType=alias", body)
		}
		n.Pass(time.Hour)
		n.ExpectNoMail()
		a := n.ExpectState(id, "ACKNOWLEDGED")
		expect(n, "the alert", fmt.Sprint(a.Summary, " ", a.Labels), "disk fuller map[free:1% priority:P2 site:eu tags:site:eu]")

		g.Must("PUT /v2/alerts/"+id+"/priority", `{"priority": "P1"}`)
		n.ExpectMail(duty)
		expect(n, "the severity", n.ExpectState(id, "OPEN").Severity, "critical")
	}, opsSource, onlyDuty)
}

func TestOpsgenieAliasesWithSlashes(t *testing.T) {
	withEngine(t, func(n *harness) {
		g := n.Genie("Ops")
		bystander := g.CreateFor("var", "")
		for alias, path := range map[string]string{
			"db1/disk": "/v2/alerts/db1/disk/close", "/var": "/v2/alerts//var/close", "grafana": "/v2/alerts//grafana/close",
			"https://shop.example.com/": "/v2/alerts/https://shop.example.com//close", "a/../b": "//v2//alerts/a/../b/close/",
			"My site/50% ü": "/v2/alerts/My%20site%2F50%25%20%C3%BC/close", "..": "/v2/alerts/../close",
			strings.Repeat("x", 2000): "/v2/alerts/" + strings.Repeat("x", 2000) + "/close",
		} {
			id := g.CreateFor(alias, "")
			expect(n, path, g.Must("POST "+publicURL+path+"?identifierType=alias", "{}"), id)
			n.ExpectState(id, "RESOLVED")
		}
		n.ExpectState(bystander, "OPEN")
	}, opsSource, onlyDuty)
}

func TestOpsgenieSenderReachesOnlyItsOwnAlerts(t *testing.T) {
	withEngine(t, func(n *harness) {
		own, other := n.Genie("Ops"), n.Genie("Other")
		id := own.CreateFor("disk", "")
		for _, name := range []string{id + "/%s", id[len(id)-8:] + "/%s?identifierType=tiny", "disk/%s?identifierType=alias"} {
			for _, action := range []string{"close", "acknowledge", "snooze", "notes", "message", "priority"} {
				outcome := other.Do("POST /v2/alerts/"+fmt.Sprintf(name, action), fmt.Sprintf(`{"note": "x", "message": "x", "priority": "P5", "endTime": %q}`, stampAt(time.Hour)))
				expect(n, action, outcome.Status+outcome.AlertID, "Alert does not exist")
			}
			other.Call("GET /v2/alerts/"+fmt.Sprintf(name, ""), "", http.StatusNotFound)
		}
		expect(n, "the summary", n.ExpectState(id, "OPEN").Summary, "disk")
		genie{n, n.token}.Call("POST /v2/alerts/"+id+"/close", "", http.StatusForbidden)
		n.ExpectIn(genie{n, strings.Repeat("0", 36)}.Call("POST /v2/alerts", `{"message": "x"}`, http.StatusUnauthorized), `"message":`, `"took":0.001`, `"requestId":`)
		n.store.full.Store(true)
		own.Call("POST /v2/alerts", `{"message": "x"}`, http.StatusServiceUnavailable)
		n.store.full.Store(false)
		n.Remove("source", "Other")
		other.Call("GET /v2/alerts/"+id, "", http.StatusUnauthorized)
	}, opsSource, onlyDuty, "{kind: AlertSource, name: Other, escalation: StageOne}")
}

func TestRespondersChooseTheTeam(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		g := n.Genie("Ops")
		id := g.CreateFor("both", `{"type": "team", "name": "DB"}, {"type": "team", "name": "web"}`)
		n.ExpectMail(dbOneMail, webOneMail)
		expect(n, "the team", n.ExpectState(id, "OPEN").Team, "db")
		sure(n.As(protocol.Subject{User: "ann"}).Alert(n.ctx, id, ""))(n)
		n.Pass(10 * time.Minute)
		n.ExpectMail(dbTwoMail)

		g.CreateFor("person", `{"type": "user", "username": "bob@example.com"}`)
		n.ExpectMail(webMemberMail)
		n.Pass(15 * time.Minute)
		n.ExpectMail(catchallMail)

		id = g.CreateFor("unknown", `{"type": "team", "name": "payments"}`)
		n.ExpectMail(catchallMail)
		n.ExpectIn(n.Timeline(id), `are left out: "team:payments"`)

		n.Define("{kind: AlertSource, name: Shop, application: Web, escalation: WebOne}", "{kind: AlertSource, name: Bare}")
		id = n.Genie("Shop").CreateFor("foreign", `{"type": "team", "name": "db"}`)
		n.ExpectMail(webOneMail)
		expect(n, "the team of another application", n.ExpectState(id, "OPEN").Team, "")
		n.Genie("Bare").CreateFor("nowhere", `{"type": "team", "name": "payments"}`)
		n.ExpectMail(fallback)
	}, routedTeams)
}

func TestAFurtherResponderIsPagedPastStagesThatOnlyWaitOrChoose(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(`{kind: AlertEscalation, name: Choose, nextExpression: "=severity == 'info' ? 'Catchall' : 'Wait'"}`,
			"{kind: AlertEscalation, name: Wait, delay: 5m, next: WebOne}")
		n.Genie("Ops").CreateFor("both", `{"type": "team", "name": "db"}, {"type": "escalation", "name": "Choose"}`)
		n.ExpectMail(dbOneMail, webOneMail)
	}, routedTeams)
}

func TestGroupsKeepRespondersApart(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Storm, escalation: Catchall, groupBy: labels.priority}")
		g := n.Genie("Storm")
		g.CreateFor("a", `{"name": "db"}`)
		g.CreateFor("b", `{"name": "db"}`)
		n.ExpectMail(dbOneMail)
		g.CreateFor("c", `{"name": "db"}, {"name": "web"}`)
		n.ExpectMail(dbOneMail, webOneMail)
	}, routedTeams)
}

func TestResponderLendsASenderNoScript(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(`{kind: User, name: robot, roles: operator}`,
			`{kind: AlertEscalation, name: WebOne, application: Web, address: web1@example.com, actionSubject: robot, postAlert: "jcsSession.acknowledge()"}`,
			"{kind: AlertSource, name: Plain, escalation: Catchall}")
		id := n.Genie("Plain").CreateFor("a", `{"name": "web"}`)
		n.Pass(time.Minute)
		n.ExpectState(id, "OPEN")
		n.ExpectIn(n.Timeline(id), "as the sender chose this chain")

		// Ops has a route to that team.
		id = n.Genie("Ops").CreateFor("a", `{"name": "web"}`)
		n.Pass(time.Minute)
		n.ExpectState(id, "ACKNOWLEDGED")
	}, routedTeams)
}

func TestOpsgeniePingsKeepAHeartbeatQuiet(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Jobs, escalation: StageOne}", "{kind: AlertSource, name: Other, escalation: StageOne}",
			"{kind: Heartbeat, name: Nightly-backup, source: Ops, pingedBy: Jobs, every: 1h, grace: 5m}")
		own, jobs := n.Genie("Ops"), n.Genie("Jobs")
		basic := func(credentials string) string {
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
		}
		for _, c := range [][3]string{
			{"GET", "Nightly-backup/ping", "GenieKey " + own.key}, {"POST", "nightly%20backup/ping/", "geniekey  " + jobs.key},
			{"PUT", "/Nightly-backup//ping?apiKey=" + own.key, ""}, {"PATCH", "Nightly-backup/ping", basic(own.key)},
			{"POST", "Nightly-backup/ping", basic(":" + own.key)}, {"POST", "Nightly-backup/ping", basic("prometheus:" + own.key)},
		} {
			n.Pass(time.Hour)
			status, answer := n.SendWith(c[0], "/v2/heartbeats/"+c[1], "not JSON", "Authorization", c[2])
			expect(n, answer, status, http.StatusAccepted)
			n.ExpectIn(answer, "PONG - Heartbeat received")
		}
		n.ExpectNoMail()

		n.Pass(time.Hour)
		n.Genie("Other").Call("GET /v2/heartbeats/Nightly-backup/ping", "", http.StatusAccepted)
		n.ExpectIn(n.ExpectMail(fallback)[0].Text, "AlertSource Other pings a Heartbeat that is not defined for it", `"Nightly-backup"`)
		n.Pass(5 * time.Minute)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "missed its ping")
		own.Call("GET /v2/heartbeats/Nightly-backup/ping", "", http.StatusAccepted)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "RESOLVED")
	}, opsSource, onlyDuty)
}

func TestAdoptedKeyIsATokenLikeAnyOther(t *testing.T) {
	const key = "Eb243592-faa2+4ba2/a551-1afdf565c889="
	inBothRuntimes(t, func(n *harness) {
		token := sure(n.AdoptKey(n.ctx, "Ops", "\uFEFF"+key+"\r\n"))(n)
		expect(n, "the secret in the answer", token.Secret, "")
		expect(n, "the token when it is adopted again", sure(n.AdoptKey(n.ctx, "Ops", key))(n).ID, token.ID)
		n.ExpectRefusal(failure(n.AdoptKey(n.ctx, "Other", key)), http.StatusConflict, "rouse token revoke "+token.ID)
		n.ExpectRefusal(failure(n.AdoptKey(n.ctx, "Other", n.token)), http.StatusConflict, "another owner")
		n.ExpectRefusal(failure(n.With(key).AdoptKey(n.ctx, "Ops", key+"2")), http.StatusForbidden)
		for bad, why := range map[string]string{"": "too short", key[:19]: "too short", "GenieKey " + key: "one word", strings.Repeat(key, 4): "limit is 128"} {
			n.ExpectRefusal(failure(n.AdoptKey(n.ctx, "Ops", bad)), http.StatusUnprocessableEntity, why)
		}
		expect(n, "the newest token", sure(n.Tokens(n.ctx, firstPage))(n).Items[0].ID, token.ID)

		n.MoveTo(n.serverless, n.BackUp(sqlite.Snapshot(n.path)))
		expect(n, "the error", sqlite.Snapshot(n.path)(n.ctx, func(item store.Item) error {
			expect(n, "the key is stored", strings.Contains(item.Key.Partition+string(item.Value), key), false)
			return nil
		}), nil)
		fill := strings.NewReplacer("KEY", key).Replace
		for _, c := range []struct {
			url, header, value, body string
			status                   int
		}{
			{"/v2/alerts", "Authorization", "GenieKey KEY", `{"message": "x"}`, 202},
			{"/v2/enqueue", "Accept", "", `{"routing_key": "KEY", "event_action": "trigger"}`, 202},
			{"/v2/enqueue", "X-Routing-Key", "KEY", `{"routing_key": "an-old-key-that-is-not-adopted", "event_action": "trigger"}`, 202},
			{"/generic/2010-04-15/create_event.json", "Accept", "", `{"service_key": "KEY", "event_type": "trigger"}`, 200},
			{"/v1/webhooks/json?token=KEY", "Accept", "", `{}`, 200},
			{alertmanagerRoute, "Authorization", "Bearer KEY", `{"alerts": [{}]}`, 200},
			{"/v1/alerts", "Authorization", "Bearer KEY", `{"source": "Ops", "summary": "x"}`, 200},
			{"/v2/enqueue", "Accept", "", `{"routing_key": "KEY", broken`, 400},
		} {
			status, answer := n.SendWith(http.MethodPost, fill(c.url), fill(c.body), c.header, fill(c.value))
			expect(n, c.url+" gave "+answer, status, c.status)
		}
		expect(n, "the alert about the broken one", n.RefusalAlerts(), "critical refused/AlertSource/Ops/body")

		sure(n.RevokeToken(n.ctx, token.ID))(n)
		genie{n, key}.Call("POST /v2/alerts", `{"message": "x"}`, http.StatusUnauthorized)
		sure(n.AdoptKey(n.ctx, "Other", key))(n)
	}, opsSource, onlyDuty, "{kind: AlertSource, name: Other, escalation: StageOne}")
}

func TestPagerDutyV1Sender(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		key := n.Monitor().key
		send := func(action string, want int) string {
			status, answer := n.SendWith(http.MethodPost, "/generic/2010-04-15//create_event.json",
				fmt.Sprintf(`{"service_key": %q, "event_type": %q, "incident_key": "disk", "description": "disk full"}`, key, action))
			expect(n, answer, status, want)
			return answer
		}
		n.store.full.Store(true)
		send("trigger", http.StatusForbidden)
		n.store.full.Store(false)
		n.ExpectIn(send("trigger", http.StatusOK), `{"status":"success","message":"Event processed","incident_key":"disk"}`)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[CRITICAL] disk full")
		id := sure(n.Alerts(n.ctx, "OPEN", firstPage))(n).Items[0].ID
		send("acknowledge", http.StatusOK)
		n.ExpectState(id, "ACKNOWLEDGED")
		send("resolve", http.StatusOK)
		n.ExpectState(id, "RESOLVED")
	}, opsSource, onlyDuty)
}

func TestAnyJSONPages(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		url := "/v1/webhooks/json?token=" + n.Monitor().key
		send := func(body string) {
			status, answer := n.SendWith(http.MethodPost, url, body)
			expect(n, answer, status, http.StatusOK)
		}
		send(`{"before": "the mapping"}`)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, `{"before": "the mapping"}`, "the source has no mapping")

		n.Define(`{kind: AlertSource, name: Ops, escalation: StageOne, mapping: {summary: "${body.title}", key: "${body.id}", resolved: body.ok, ignored: body.test}}`)
		send("\uFEFF" + `{"title": "disk full", "id": 7}`)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[CRITICAL] disk full")
		send(`{"id": 7, "ok": true}`)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[RESOLVED]")
		var packed strings.Builder
		packer := gzip.NewWriter(&packed)
		sure(packer.Write([]byte(`{"title": "packed", "id": 9}`)))(n)
		expect(n, "the error", packer.Close(), nil)
		n.SendWith(http.MethodPost, url, packed.String(), "Content-Encoding", "gzip")
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[CRITICAL] packed")
		send(`{"test": true}`)
		n.ExpectNoMail()
		for _, body := range []string{"disk=full", strings.Repeat("[", 200), `{"id": 8}`} {
			send(body)
			send(body)
			n.ExpectIn(n.ExpectMail(duty)[0].Text, "Ops sent a body that Rouse cannot read", body)
		}
	}, opsSource, onlyDuty)
}
