package engine_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/protocol"
)

const teams = "testdata/teams.yaml"

// The holders of tokens. The objects of every call belong to the application Db.
var holders = map[string]protocol.Subject{
	"admin": {User: "admin"}, "operator": {User: "olga"}, "viewer": {User: "vera"}, "roleless": {User: "noel"},
	"scoped": {User: "dora"}, "outsider": {User: "walt"},
	"server": {Server: "db1"}, "otherServer": {Server: "web1"},
	"source": {Source: "DbAlerts"}, "otherSource": {Source: "WebAlerts"},
}

const (
	editors   = "admin scoped"
	operators = editors + " operator"
	viewers   = operators + " viewer"
	// listers include those whose lists must leave out all of Db.
	listers = viewers + " outsider"
	// withUsers are those who have a User, as the administrator does not.
	withUsers = "scoped operator viewer outsider roleless"
)

// A call is a request to a route, and who may make it. Each {word} becomes a real object.
type call struct{ route, path, body, allowed string }

var calls = []call{
	{"GET /v1/whoami", "", "", listers + " roleless server otherServer source otherSource"},
	{"GET /v1/schema", "", "", listers + " roleless server otherServer source otherSource"},
	{"POST /v1/tokens", "", `{"server": "db1"}`, editors},
	{"POST /v1/tokens", "", `{"source": "DbAlerts", "key": "key-of-a-sender-{random}"}`, editors},
	{"GET /v1/tokens", "", "", editors + " outsider"},
	{"DELETE /v1/tokens/{id}", "/v1/tokens/{token}", "", editors},
	{"GET /v1/audit", "", "", "admin"},
	{"GET /v1/identities", "", "", editors + " outsider"},
	{"DELETE /v1/identities/{user}", "/v1/identities/olga", "", "admin"},

	{"GET /v1/profile", "", "", withUsers},
	{"GET /v1/profile", "/v1/profile?user=olga", "", "admin operator"},
	{"POST /v1/profile", "", `{"timezone": "UTC"}`, withUsers},
	{"POST /v1/profile/confirm", "", `{"code": "123456"}`, withUsers},
	{"POST /v1/profile/test", "", "{}", withUsers},
	{"POST /v1/profile/reset", "", `{"user": "olga"}`, "admin operator"},

	{"POST /v1/catalog/apply", "", `{"files": [{"name": "a", "content": "{kind: Queue, name: Q{random}, application: Db}"}]}`, editors},
	{"POST /v1/catalog/apply", "", `{"dryRun": true, "files": [{"name": "a", "content": "{kind: Queue, name: DbQueue}"}]}`, "admin operator viewer"},
	{"POST /v1/catalog/delete", "", `{"kind": "queue", "names": ["{spare}"]}`, editors},
	{"POST /v1/catalog/delete", "", `{"kind": "queue", "names": ["{spare}"], "dryRun": true}`, viewers},
	{"POST /v1/catalog/rollback", "", `{"revision": {earlier}}`, editors},
	{"POST /v1/catalog/rollback", "", `{"revision": {earlier}, "dryRun": true}`, viewers},
	{"POST /v1/catalog/rename", "", `{"kind": "queue", "name": "{spare}", "newName": "Q{random}"}`, editors},
	{"POST /v1/catalog/rename", "", `{"kind": "queue", "name": "{spare}", "newName": "Q{random}", "dryRun": true}`, viewers},
	{"POST /v1/catalog/undelete", "", `{"kind": "queue", "name": "{deleted}"}`, editors},
	{"GET /v1/catalog/revisions", "", "", listers},
	{"GET /v1/definitions/{kind}", "/v1/definitions/escalation", "", listers},
	{"GET /v1/definitions/{kind}/{name}", "/v1/definitions/escalation/DbOne", "", viewers},
	{"GET /v1/definitions/{kind}/{name}/related", "/v1/definitions/escalation/DbOne/related", "", viewers},
	{"GET /v1/definitions/{kind}/{name}/diagram", "/v1/definitions/escalation/DbOne/diagram", "", viewers},

	{"POST /v1/alerts", "", `{"source": "DbAlerts", "summary": "x"}`, operators + " source"},
	{"POST /v1/webhooks/alertmanager", "", `{"alerts": [{}]}`, "source otherSource"},
	{"POST /v1/webhooks/grafana", "", `{"alerts": [{}]}`, "source otherSource"},
	{"PUT /v1/webhooks/grafana", "", `{"alerts": [{}]}`, "source otherSource"},
	{"POST /v1/webhooks/cloudwatch", "", `{"detail": {"alarmName": "x"}}`, "source otherSource"},
	{"POST /v1/webhooks/json", "", `{}`, "source otherSource"},
	{"POST /v2/alerts", "", `{"message": "x"}`, "source otherSource"},
	{"GET /metrics", "", "", "admin operator viewer"},
	{"GET /v1/alerts", "", "", listers + " source otherSource"},
	{"GET /v1/alerts/count", "", "", listers},
	{"GET /v1/alerts/{id}", "/v1/alerts/{alert}", "", viewers + " source"},
	{"POST /v1/alerts/{id}/ack", "/v1/alerts/{alert}/ack", "", operators + " source"},
	{"POST /v1/alerts/{id}/resolve", "/v1/alerts/{alert}/resolve", "", operators + " source"},
	{"POST /v1/alerts/{id}/escalate", "/v1/alerts/{alert}/escalate", "", operators},
	{"POST /v1/alerts/{id}/unack", "/v1/alerts/{alert}/unack", "", operators + " source"},
	{"POST /v1/alerts/{id}/snooze", "/v1/alerts/{alert}/snooze", `{"for": "1h"}`, operators + " source"},
	{"POST /v1/alerts/{id}/notes", "/v1/alerts/{alert}/notes", `{"text": "x"}`, operators + " source"},
	{"POST /v1/alerts/{id}/assign", "/v1/alerts/{alert}/assign", `{"to": "DbOne"}`, operators},
	{"POST /v1/alerts/bulk/preview", "", `{"action": "acknowledge", "match": {"q": "nothing"}}`, operators + " outsider"},
	{"POST /v1/alerts/bulk", "", `{"action": "acknowledge", "match": {"q": "nothing"}, "asOf": "01JB2X3Y4Z5A6B7C8D9E0F1G2H.1"}`, operators + " outsider"},
	{"POST /v1/pages", "", `{"to": "WebOne", "summary": "x"}`, operators + " outsider"},
	{"GET /v1/replay/setup", "/v1/replay/setup?from=1d", "", listers},
	{"GET /v1/replay/alerts", "/v1/replay/alerts?from=1d", "", listers},
	{"GET /v1/report", "/v1/report?by=source", "", listers},
	{"POST /v1/alerts/{id}/reply", "/v1/alerts/{alert}/reply", `{"reply": "Seen"}`, operators},
	{"POST /v1/checks/results", "", `{"server": "db1", "check": "postgres", "status": "fail"}`, editors + " server"},
	{"GET /v1/checks", "", "", listers},
	{"GET /v1/checks", "/v1/checks?server=db1", "", viewers},
	{"GET /v1/servers/{name}/checks", "/v1/servers/db1/checks", "", viewers + " server"},
	{"POST /v1/servers/{name}/checks/{check}/run", "/v1/servers/db1/checks/postgres/run", "", editors + " server"},
	{"GET /v1/servers/{name}/checks/{check}/run", "/v1/servers/db1/checks/postgres/run", "", editors + " server"},
	{"POST /v1/secrets/{name}", "/v1/secrets/pg", `{"value": "x"}`, "admin"},
	{"DELETE /v1/secrets/{name}", "/v1/secrets/{secret}", "", "admin"},
	{"GET /v1/secrets", "", "", "admin"},

	{"POST /v1/reactions/{name}", "/v1/reactions/DbVacuum", "", operators + " server"},
	{"POST /v1/processes", "", `{"definition": "DbVacuum"}`, operators},
	{"GET /v1/processes", "", "", listers},
	{"GET /v1/processes/{id}", "/v1/processes/{process}", "", viewers},
	{"POST /v1/processes/{id}/abort", "/v1/processes/{process}/abort", "", operators},
	{"POST /v1/processes/{id}/rerun", "/v1/processes/{ended}/rerun", "{}", operators},
	{"GET /v1/tasks", "", "", listers + " roleless"},
	{"POST /v1/tasks/{id}/take", "/v1/tasks/{task}/take", "", operators},
	{"POST /v1/tasks/{id}/return", "/v1/tasks/{taken}/return", "", operators},
	{"POST /v1/tasks/{id}/finish", "/v1/tasks/{ownTask}/finish", "{}", operators},
	{"GET /v1/queues/{name}/work", "/v1/queues/DbQueue/work", "", viewers},
	{"GET /v1/activities/{id}", "/v1/activities/{ready}", "", viewers},
	{"POST /v1/activities/{id}/start", "/v1/activities/{ready}/start", `{"session": "{ownSession}"}`, "server"},
	{"POST /v1/activities/{id}/start", "/v1/activities/{ready}/start", `{"session": "{session}"}`, "server"},
	{"POST /v1/activities/{id}/output", "/v1/activities/{active}/output", `{"session": "{session}", "output": "x"}`, "server"},
	{"POST /v1/activities/{id}/complete", "/v1/activities/{active}/complete", `{"session": "{session}"}`, "server"},
	{"POST /v1/activities/{id}/abort", "/v1/activities/{active}/abort", `{"session": "{session}"}`, "server"},

	{"GET /v1/heartbeats", "", "", listers},
	{"POST /v1/heartbeats/{name}/rotate", "/v1/heartbeats/{heartbeat}/rotate", "", editors},

	{"POST /v1/sessions", "", `{"name": "x"}`, operators + " outsider server otherServer"},
	{"POST /v1/sessions/agent", "", `{"id": "x"}`, "server otherServer"},
	{"GET /v1/sessions", "", "", listers + " server otherServer"},
	{"GET /v1/sessions/{id}", "/v1/sessions/{session}", "", viewers + " server"},
	{"POST /v1/sessions/{id}/sync", "/v1/sessions/{session}/sync", "", "server"},
	{"POST /v1/sessions/{id}/reopen", "/v1/sessions/{suspended}/reopen", "", "server"},
	{"POST /v1/sessions/suspend", "", `{"ids": ["{session}"]}`, operators},
	{"POST /v1/sessions/release", "", `{"ids": ["{suspended}"]}`, operators},
	{"POST /v1/sessions/terminate", "", `{"ids": ["{session}"]}`, operators},

	{"POST /v1/silences", "", `{"match": {"server": "none"}, "for": "1h"}`, operators + " outsider"},
	{"GET /v1/silences", "", "", listers},
	{"POST /v1/silences/{id}/end", "/v1/silences/{silence}/end", "", "admin operator"},
	{"GET /v1/silences/{id}", "/v1/silences/{silence}", "", "admin operator viewer"},
	{"POST /v1/silences/{id}/extend", "/v1/silences/{silence}/extend", `{"by": "1h"}`, "admin operator"},
	{"POST /v1/channels/{name}/test", "/v1/channels/{channel}/test", "", operators},
	{"GET /v1/channels/{name}/key", "/v1/channels/{channel}/key", "", "admin"},

	{"GET /v1/oncall", "", "", listers},
	{"GET /v1/schedules/{name}/oncall", "/v1/schedules/{schedule}/oncall", "", viewers},
	{"POST /v1/schedules/{name}/overrides", "/v1/schedules/{schedule}/overrides", `{"user": "cover", "from": "now", "to": "+1h"}`, operators},
	{"GET /v1/schedules/{name}/overrides", "/v1/schedules/{schedule}/overrides", "", viewers},
	{"DELETE /v1/schedules/{name}/overrides/{id}", "/v1/schedules/{schedule}/overrides/{override}", "", operators},
	{"POST /v1/users/{name}/calendar", "/v1/users/vera/calendar", "", "admin viewer"},

	{"POST /v1/promotions/preview", "", `{"remote": "{remote}", "application": "Db"}`, editors},
	{"POST /v1/promotions", "", `{"remote": "{remote}", "application": "Db"}`, editors},
	{"GET /v1/promotions", "/v1/promotions?after={promotion}", "", listers},
	{"GET /v1/promotions/{id}", "/v1/promotions/{promotion}", "", viewers},
	{"POST /v1/pushes/preview", "", "{push}", "scoped"},
	{"POST /v1/pushes", "", "{push}", "scoped"},
	{"GET /v1/pushes/{id}", "/v1/pushes/{pushed}", "", "scoped"},

	{"GET /v1/queues", "", "", listers},
	{"POST /v1/queues/{name}/hold", "/v1/queues/DbQueue/hold", "", operators},
	{"POST /v1/queues/{name}/release", "/v1/queues/DbQueue/release", "", operators},
	{"GET /v1/engine", "", "", listers},
	{"POST /v1/engine/standby", "", "", "admin"},
	{"POST /v1/engine/online", "", "", "admin"},
	{"POST /v1/doctor", "", "", "admin operator"},
	{"POST /v1/drills", "", `{"address": "me@example.com"}`, "admin operator"},
	{"GET /v1/drills/{id}", "/v1/drills/{drill}", "", "admin operator"},
	{"DELETE /v1/drills/{id}", "/v1/drills/{drill}", "", "admin operator"},
}

// hiddenFrom has those who may call a route, and are told that its object does not exist.
var hiddenFrom = map[string]string{"GET /v1/silences/{id}": "scoped outsider", "POST /v1/catalog/undelete": "outsider"}

// notOK has the status of those who may call a route, if that is not 200. For most, the story has no object.
var notOK = map[string]int{
	"POST /v2/alerts":          http.StatusAccepted,
	"POST /v1/profile/confirm": http.StatusConflict, "POST /v1/profile/test": http.StatusConflict, "DELETE /v1/identities/{user}": http.StatusNotFound,
	"POST /v1/servers/{name}/checks/{check}/run": http.StatusConflict, "GET /v1/servers/{name}/checks/{check}/run": http.StatusNotFound,
}

func TestEveryRouteIsInTheTableOfCalls(t *testing.T) {
	withEngine(t, func(n *harness) {
		_, described := n.Send(http.MethodGet, "/openapi.json", "", "")
		var description struct {
			Paths map[string]map[string]struct{}
		}
		if err := json.Unmarshal([]byte(described), &description); err != nil || len(description.Paths) == 0 {
			n.Fatalf("%d paths, %v", len(description.Paths), err)
		}
		for path, methods := range description.Paths {
			for method := range methods {
				route := strings.ToUpper(method) + " " + path
				// The token of PagerDuty's routes is in the body, and their refusals are PagerDuty's.
				if path != "/v2/enqueue" && !strings.HasPrefix(path, "/generic/") && !slices.ContainsFunc(calls, func(c call) bool { return c.route == route }) {
					n.Errorf("%s is not in calls; add it, with who may use it", route)
				}
			}
		}
	})
}

func TestEveryRouteWithEveryKindOfToken(t *testing.T) {
	t.Parallel()
	for _, c := range calls {
		t.Run(c.route, func(t *testing.T) {
			withEngine(t, func(n *harness) { walk(n, c) }, teams, adminIn("Db", "dora"), adminIn("Web", "walt"))
		})
	}
}

// adminIn defines a user with every privilege in one application.
func adminIn(application, user string) string {
	return userWith(user, application, strings.ReplaceAll(strings.Trim(fmt.Sprint(catalog.Privileges()), "[]"), " ", ", "))
}

// userWith defines a user with the privileges in an application or, for "", in all.
func userWith(user, application, privileges string) string {
	if application != "" {
		application = ", applications: " + application
	}
	return fmt.Sprintf("{kind: Role, name: %[1]sRole, privileges: [%[2]s]%[3]s}\n---\n{kind: User, name: %[1]s, roles: %[1]sRole}", user, privileges, application)
}

func walk(n *harness, c call) {
	tokens := map[string]string{"none": "", "bad": strings.Repeat("0", 32)}
	for holder, subject := range holders {
		tokens[holder] = sure(n.CreateToken(n.ctx, subject))(n).Secret
	}
	db1 := n.Host("db1")
	// So that every list has something to leave out.
	(&placeholders{n: n, db1: db1}).fill("{schedule} {alert} {process}")
	method, path, _ := strings.Cut(c.route, " ")
	if c.path != "" {
		path = c.path
	}
	for _, holder := range slices.Sorted(maps.Keys(tokens)) {
		p := &placeholders{n: n, db1: db1, token: tokens[holder]}
		url, body := p.fill(path), p.fill(c.body)
		status, answer := n.Send(method, url, tokens[holder], body)
		want := http.StatusForbidden
		switch _, known := holders[holder]; {
		case !known:
			want = http.StatusUnauthorized
		case slices.Contains(strings.Fields(c.allowed), holder):
			want = cmp.Or(notOK[c.route], http.StatusOK)
		case holder == "admin" && c.allowed == withUsers:
			want = http.StatusUnprocessableEntity
		case slices.Contains(strings.Fields(hiddenFrom[c.route]), holder):
			want = http.StatusNotFound
		}
		if status != want {
			n.Errorf("%s got %d, want %d: %.300s", holder, status, want, answer)
		}
		if holder == "outsider" || holder == "roleless" || strings.HasPrefix(holder, "other") {
			for _, name := range dbName.FindAllString(answer, -1) {
				if !strings.Contains(url+body, name) {
					n.Errorf("%s was shown %s: %.300s", holder, name, answer)
				}
			}
		}
	}
}

var (
	dbName      = regexp.MustCompile(`\b(Db\w+|db1)\b`)
	placeholder = regexp.MustCompile(`{\w+}`)
)

// placeholders makes the objects of one request.
type placeholders struct {
	n     *harness
	db1   *host
	token string
}

func (p *placeholders) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, p.object)
}

func (p *placeholders) object(word string) string {
	n := p.n
	switch word {
	case "{remote}", "{promotion}", "{push}", "{pushed}":
		return p.promotionObject(word)
	case "{random}":
		return rand.Text()
	case "{drill}":
		return sure(n.PrepareDrill(n.ctx, protocol.DrillRequest{Address: duty}))(n).ID
	case "{token}":
		return sure(n.CreateToken(n.ctx, protocol.Subject{Server: "db1"}))(n).ID
	case "{spare}":
		return n.Define("{kind: Queue, application: Db, name: Db" + rand.Text() + "}").Changes[0].Name
	case "{secret}":
		return sure(n.SetSecret(n.ctx, rand.Text(), "x"))(n).Name
	case "{silence}":
		return n.Silence(time.Hour, "server", "none")
	case "{channel}":
		n.Define("{kind: Channel, name: DbPhone, application: Db, url: 'ntfy://ntfy.example.com/db'}")
		return "DbPhone"
	case "{schedule}":
		n.Define("{kind: User, name: cover, email: cover@example.com}", "{kind: Schedule, name: DbRota, application: Db, rotations: {users: cover}}")
		return "DbRota"
	case "{override}":
		return sure(n.AddOverride(n.ctx, "DbRota", protocol.OverrideRequest{User: "cover", From: "now", To: "+1h"}))(n).ID
	case "{heartbeat}":
		n.Define("{kind: Heartbeat, name: DbBackup, application: Db, every: 1d, source: DbAlerts}")
		return "DbBackup"
	case "{earlier}":
		return fmt.Sprint(n.Define("{kind: Queue, application: Db, name: Db"+rand.Text()+"}").Revision - 1)
	case "{alert}":
		return sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "DbAlerts", Summary: "full"}))(n).ID
	case "{deleted}":
		name := p.object("{spare}")
		n.Remove("queue", name)
		return name
	case "{ended}":
		return sure(n.AbortProcess(n.ctx, p.object("{process}")))(n).ID
	case "{task}":
		return n.Launch("DbChore") + "-1"
	case "{taken}":
		return sure(n.TakeTask(n.ctx, p.object("{task}")))(n).ID
	case "{ownTask}":
		id := p.object("{task}")
		n.Send(http.MethodPost, "/v1/tasks/"+id+"/take", p.token, "")
		return id
	case "{process}":
		return sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: "DbVacuum"}))(n).ID
	case "{ready}":
		return sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: "DbVacuum"}))(n).Activities[0].ID
	case "{active}":
		return sure(p.db1.Try(p.object("{ready}")))(n).ID
	case "{session}":
		return p.db1.session
	case "{suspended}":
		sure(n.SuspendSessions(n.ctx, protocol.ManageRequest{IDs: []string{p.db1.session}}))(n)
		sure(n.ReleaseSessions(n.ctx, protocol.ManageRequest{IDs: []string{p.db1.session}}))(n)
		return p.db1.session
	case "{ownSession}":
		var own protocol.Session
		if status, answer := n.Send(http.MethodPost, "/v1/sessions", p.token, `{"name": "own"}`); status == http.StatusOK && json.Unmarshal([]byte(answer), &own) == nil {
			return own.ID
		}
		return p.db1.session
	}
	n.Fatalf("there is no object for %s", word)
	return ""
}

func TestManualNamesTheRoutesOfOtherFormats(t *testing.T) {
	withEngine(t, func(n *harness) {
		manual := string(sure(os.ReadFile("../../docs/reference/api.md"))(n))
		for _, route := range []string{"POST /v2/enqueue", "POST /v1/webhooks/alertmanager", "PUT /v1/webhooks/grafana", "POST /ping/{key}", "GET /metrics"} {
			n.ExpectIn(manual, "`"+route+"`")
			method, path, _ := strings.Cut(route, " ")
			if status, answer := n.Send(method, path, "", ""); status == http.StatusMethodNotAllowed || strings.Contains(answer, "there is no route") {
				n.Errorf("%s is not served: %s", route, answer)
			}
		}
	})
}
