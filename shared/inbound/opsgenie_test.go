package inbound_test

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/inbound"
)

var opsgenieCreates = map[string]string{
	`{"message": " Disk ", "alias": "a/b"}`: "a/b | error | Disk |  | map[priority:P3] | [] | ",
	`{"message": "Disk", "alias": 7, "description": "2% free", "priority": "p1", "entity": "db", "source": "zabbix", "user": "ann", "note": "seen\r\nbefore",
	"tags": ["env:prod", "disk", "disk", "priority:P5"], "details": {"env": "live", "source": "agent", "size": 5, "url": "https://g.example.com/1"},
	"responders": [{"type": "user", "username": "ann@example.com"}, {"type": "Team", "name": "Data, EU", "id": "1"}, {"id": "2"}, {}]}`: "7 | critical | Disk | 2% free | " +
		"map[details.source:agent entity:db env:live priority:P1 responders:user:ann@example.com,team:Data  EU,team:2 size:5 source:zabbix " +
		"tags:env:prod,disk,priority:P5 url:https://g.example.com/1] | [{url https://g.example.com/1}] | ann: seen\nbefore",
	`{"description": "Only this", "alias": "a", "tags": "x, y", "teams": ["db"], "details": [1], "responders": 3}`: "a | error | Only this | Only this | map[priority:P3 responders:team:db tags:x,y] | [] | ",
	`{"message": "Disk", "alias": "a", "priority": "urgent"}`:                                                      "a | critical | Disk |  | map[priority:urgent] | [] | ",
	`{"message": "Disk", "alias": "a", "responders": {"name": "db"}}`:                                              "a | error | Disk |  | map[priority:P3 responders:team:db] | [] | ",
	`{"message": "Disk", "alias": "a", "tags": ["responders:db"], "details": {"responders": "web"}}`:               "a | error | Disk |  | map[details.responders:web priority:P3 tags:responders:db] | [] | ",

	`{"alias": "a"}`: "'message' is missing",
	`[]`:             "the body is not a JSON object",
}

func TestOpsgenieCreate(t *testing.T) {
	for body, want := range opsgenieCreates {
		request, err := inbound.OpsgenieCreate([]byte(body))
		c := request.Content.ReadSeverity(nil).Fit()
		got := fmt.Sprintf("%s | %s | %s | %s | %v | %v | %s", c.Key, c.Severity, c.Summary, c.Details, c.Labels, c.Links, request.Note)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n gave %s\n want %s", body, got, want)
		}
	}
}

var opsgenieRequests = []struct{ method, path, query, body, want string }{
	{"POST", "01ABC/close", "", `{}`, `Close {01ABC []}`},
	{"POST", "/01ABC//Acknowledge/", "identifierType=tiny", `{}`, `Acknowledge {01ABC []}`},
	{"POST", "https://a/close/close", "identifierType=alias", `{}`, `Close { [https://a/close]}`},
	{"POST", "/var//close", "identifierType=ALIAS", `{}`, `Close { [/var/ var/ /var var]}`},
	{"PUT", "a/message", "", `{"message": "New"}`, `UpdateMessage {a []} New old map[env:prod tags:env:prod,disk]`},
	{"PUT", "a/description", "", `{}`, `UpdateDescription {a []} Old old map[env:prod tags:env:prod,disk]`},
	{"POST", "a/priority", "", `{"priority": "p2"}`, `UpdatePriority {a []} Old old map[env:prod priority:P2 tags:env:prod,disk]`},
	{"POST", "a/tags", "", `{"tags": ["disk", "site:eu"]}`, `AddTags {a []} Old old map[env:prod site:eu tags:env:prod,disk,site:eu]`},
	{"DELETE", "a/tags", "tags=env:prod,disk", `{}`, `RemoveTags {a []} Old old map[]`},
	{"POST", "a/details", "", `{"details": {"env": "test", "tags": "x"}}`, `AddDetails {a []} Old old map[details.tags:x env:test tags:env:prod,disk]`},
	{"DELETE", "a/details", "keys=env,tags", `{}`, `RemoveDetails {a []} Old old map[tags:env:prod,disk]`},
	{"DELETE", "a", "", `{}`, `Delete {a []}`},

	{"POST", "a/assign", "", `{}`, "not served"},
	{"POST", "close", "", `{}`, "not served"},
	{"PUT", "a/close", "", `{}`, "not served"},
	{"POST", "//close", "", `{}`, "'identifier' is missing from the path"},
	{"POST", "a/close", "identifierType=name", `{}`, `'identifierType' must be id, alias or tiny, not "name"`},
	{"POST", "a/snooze", "", `{"endTime": "soon"}`, "'endTime' must be a time with a zone, such as 2027-04-03T20:05:00Z"},
	{"POST", "a/notes", "", `{"user": "ann"}`, "'note' is missing"},
	{"PUT", "a/priority", "", `{}`, "'priority' is missing"},
}

func opsgenieRequest(method, path, query, body string) string {
	action, identifier, served := inbound.OpsgenieActionAt(method, path)
	if !served {
		return "not served"
	}
	values, _ := url.ParseQuery(query) // What can be read of it counts.
	request, err := action.Request(identifier, values, []byte(body))
	if err != nil {
		return err.Error()
	}
	if request.Verb != alertevent.Update {
		return fmt.Sprint(action.Name, " ", request.Target)
	}
	c := alert.Content{Summary: "Old", Details: "old", Labels: map[string]string{"env": "prod", "tags": "env:prod,disk"}}
	request.Edit(&c)
	return fmt.Sprintf("%s %v %s %s %v", action.Name, request.Target, c.Summary, c.Details, c.Labels)
}

func TestOpsgenieRequests(t *testing.T) {
	for _, c := range opsgenieRequests {
		if got := opsgenieRequest(c.method, c.path, c.query, c.body); got != c.want {
			t.Errorf("%s %s gave %s, want %s", c.method, c.path, got, c.want)
		}
	}
}

func FuzzOpsgenieCreate(f *testing.F) {
	for body := range opsgenieCreates {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		request, err := inbound.OpsgenieCreate(body)
		request.Content.Source = "Ops"
		if content := request.Content.Fit(); err == nil && (content.Key == "" || content.Validate() != nil) {
			t.Fatalf("it was taken as %+v", content)
		}
	})
}

func FuzzOpsgenieRequest(f *testing.F) {
	for _, c := range opsgenieRequests {
		f.Add(c.method, c.path, c.query, c.body)
	}
	f.Fuzz(func(t *testing.T, method, path, query, body string) {
		if got := opsgenieRequest(method, path, query, body); strings.HasPrefix(got, "Close { []}") {
			t.Fatalf("it was taken with no alert to act on: %s", got)
		}
	})
}

func FuzzOpsgenieReceipt(f *testing.F) {
	f.Add("db1/disk")
	f.Add("eyJhIjoiQ2xvc2UifQ")
	f.Fuzz(func(t *testing.T, text string) {
		inbound.ParseOpsgenieReceipt(text)
		made := inbound.OpsgenieCreation.Receipt("Ops", alertevent.Outcome{Key: strings.ToValidUTF8(text, "?"), At: time.Unix(1e9, 0).UTC()})
		if read, ok := inbound.ParseOpsgenieReceipt(made.ID()); !ok || read != made || url.PathEscape(made.ID()) != made.ID() {
			t.Fatalf("%+v came back as %+v", made, read)
		}
	})
}

var pagerDutyV1Bodies = map[string]string{
	`{"service_key": " K ", "event_type": "Trigger", "incident_key": "disk", "description": "Disk", "details": {"free": 2}, "client": "Nagios", "client_url": "https://n.example.com",
	"contexts": [{"type": "link", "href": "https://w.example.com", "text": "Wiki"}, {"type": "image", "src": "https://g.example.com/1.png"}]}`: "K 0 disk Disk free: 2 " +
		"[{Wiki https://w.example.com} {Image https://g.example.com/1.png} {Nagios https://n.example.com}]",
	`{"event_type": "resolve", "incident_key": 7, "description": "Over"}`: " 2 7 Over  []",
	`{"event_type": "acknowledge"}`:                                       "'incident_key' is needed to acknowledge an alert",
	`{"event_action": "trigger"}`:                                         `'event_type' must be trigger, acknowledge or resolve, not ""`,
}

func TestPagerDutyV1(t *testing.T) {
	for body, want := range pagerDutyV1Bodies {
		read, readErr := inbound.PagerDutyV1([]byte(body))
		event, err := read.Event()
		c := event.Fit()
		got := fmt.Sprintf("%s %d %s %s %s %v", read.Token(), event.Action, c.Key, c.Summary, c.Details, c.Links)
		if err := cmp.Or(readErr, err); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n gave %s\n want %s", body, got, want)
		}
	}
}

func FuzzPagerDutyV1(f *testing.F) {
	for body := range pagerDutyV1Bodies {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		read, readErr := inbound.PagerDutyV1(body)
		event, err := read.Event()
		event.Source = "Ops"
		if content := event.Fit(); cmp.Or(readErr, err) == nil && (content.Key == "" || content.Validate() != nil) {
			t.Fatalf("it was taken as %+v", content)
		}
	})
}
