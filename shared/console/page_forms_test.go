package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
)

// awkward has each shape of field, with values that a browser or a form could change.
const awkward = `
{kind: User, name: ann, email: ann@example.com, phone: "+447700900123", timezone: Asia/Kathmandu, channels: [Hook, Chat], roles: [viewer, Leads, operator],
 aliases: [a-1, Ann B], description: "  two\r\nlines ", notify: [{by: [call, email, "channel:Hook"], after: 5m, severity: warning}, {by: channels}]}
---
{kind: User, name: bob, email: bob@example.com}
---
{kind: Team, name: db, members: [bob, ann], escalation: One, application: Shop}
---
{kind: Role, name: Leads, privileges: [Team.View, Alert.View], applications: [Shop]}
---
{kind: AlertEscalation, name: One, address: ["user:ann", a@example.com], delay: 0s}
---
{kind: Schedule, name: Primary, shiftNotices: false, rotations: [{users: [bob, ann, nobody, bob], start: "2026-01-05 09:00:30", every: 1mo}]}
---
{kind: Channel, name: Hook, webhook: "https://example.com/a?b=c&d=e", events: [outcome, update]}
---
{kind: Channel, name: Chat, secret: chat-url}
---
{kind: PhoneProvider, name: twilio, accountSid: AC0123456789abcdef0123456789abcdef, secret: twilio, from: "+15005550006"}
---
{kind: SlackApp, name: slack, secret: bot, signingSecret: signing}
---
{kind: IdentityProvider, name: sso, issuer: "https://sso.example.com", clientId: "007", secret: sso}
---
{kind: RemoteSystem, name: prod, url: "https://prod.example.com", secret: prod}
---
{kind: Settings, name: default, digest: off, retention: 30d}
---
{kind: InhibitRule, name: down, cause: 'check == "ping"', effect: "true", equal: [server]}
---
{kind: MaintenanceWindow, name: sunday, match: {server: "db*", "team!": "a,b"}, during: "Sun 02:00-04:00"}
---
{kind: Heartbeat, name: backup, cron: "0 2 * * *", timezone: Europe/London, source: Ops}
---
{kind: Queue, name: work, servers: [web1], users: [bob, admin]}
---
{kind: CheckSet, name: base, checks: [{name: log, logfile: /var/log/a.log, pattern: "ERROR "}]}
---
{kind: ProcessServer, name: web1, labels: {empty: "", "a/b": " x", "no": "null"}, checkSets: base, checks: [
  {name: up, http: "http://127.0.0.1/", status: [200, 401], headers: {Host: shop}, secretHeaders: {X-Key: key}, failures: 1},
  {name: sh, command: "true \n\tfalse\n", secrets: {A: a}}]}
---
{kind: AlertSource, name: Lost, type: server, groupBy: [], priority: 0, escalation: One}
---
{kind: AlertSource, name: Ops, team: db, severities: {sev2: error}, replies: [Seen, {name: Fix, run: Fix}],
 mapping: {summary: "${body.title}", key: "${body.id}", labels: {a: "${body.a}"}, resolved: 'body.state == "ok"'},
 routes: [{when: 'labels.a == "<b>"', groupBy: [], severity: info}, {when: "true", groupBy: [key], escalation: One}, {team: db}]}
---
{kind: ProcessDefinition, name: Fix, reactionType: Any, queue: work, observe: true, script: "\n#!/bin/sh\r\necho '</textarea>' \u0085\n"}
---
{kind: ProcessDefinition, name: Steps, parameters: [{name: A, default: " ", required: true}], activities: [
  {name: a, http: {url: "https://example.com", json: {z: [1.50, null, "<😀>"], a: {}}}, onComplete: b},
  {name: b, automation: {document: Doc, parameters: {Ids: [x, y], One: z}}, onComplete: c},
  {name: c, email: {to: [a@example.com], subject: s, body: "a\n\nb\n"}, onComplete: d},
  {name: d, operatorMessage: {source: Ops, summary: s, replies: [Yes, No]}}]}
`

func (s *site) yamlOf(kind catalog.Kind, name string) string {
	s.Helper()
	return catalog.YAML(sure(sure(s.engine.Definitions.View(s.ctx, s.admin))(s).Get(catalog.Ref{Kind: kind, Name: name}))(s))
}

func (s *site) expectYAML(kind catalog.Kind, name, body string) {
	s.Helper()
	if got, want := s.yamlOf(kind, name), "kind: "+string(kind)+"\nname: "+name+"\n"+body; got != want {
		s.Fatalf("stored:\n%s\nwant:\n%s", got, want)
	}
}

// expectBeside checks the notes of a control.
func (p *webPage) expectBeside(name, phrase string) *webPage {
	p.browser.Helper()
	for node := range p.root.Descendants() {
		if attribute(node, "id") == "notes-"+name && strings.Contains(textOf(node), phrase) {
			return p
		}
	}
	p.browser.Fatalf("%s has no %q beside it:\n%s", name, phrase, p.Text())
	return p
}

// saveAnyway presses Save, and accepts any warnings.
func (p *webPage) saveAnyway(typed url.Values) *webPage {
	p.browser.Helper()
	if p = p.Press("Save", typed); strings.Contains(p.Text(), "Save anyway") {
		return p.Press("Save anyway", nil)
	}
	return p
}

func TestAnUntouchedFormChangesNothing(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		admin, view := s.SignIn("admin"), sure(s.engine.Definitions.View(s.ctx, s.admin))(s)
		for _, kind := range catalog.Kinds() {
			if len(view.OfKind(kind)) == 0 {
				s.Errorf("the definitions of this test have no %s", kind)
			}
			admin.Get("/definitions/" + string(kind) + "/_new").ExpectStatus(http.StatusOK)
			for _, name := range editing.NamesOf(view.OfKind(kind)) {
				admin.Get("/definitions/" + string(kind) + "/" + name + "/edit").saveAnyway(nil).Expect("Nothing had changed.")
			}
		}
	})
}

func TestRowsAreAddedMovedAndRemovedWithoutScripts(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		page := s.SignIn("admin").Get("/sources/_new").Press("Add route", form("name", " Web ", "team", "db"))
		page = page.Press("Add route", form("routes.0.when", `key == "a"`, "routes.0.severity", "info"))
		page = page.Press("Add route", form("routes.1.when", `key == "b"`, "routes.1.escalation", "One"))
		page = page.Press("Remove", form("routes.2.when", `key == "c"`, "routes.2.team", "db", "rows", "up routes 2"))
		page.Press("Remove", nil).Press("Save", nil).Expect("Saved Web in revision 2.")
		s.expectYAML(catalog.KindSource, "Web", "team: db\nroutes:\n  - when: key == \"c\"\n    team: db\n  - when: key == \"b\"\n    escalation: One\n")
	})
}

func TestMistakesStandBesideTheirFieldsInTheFormsWords(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		page := s.SignIn("admin").Get("/servers/_new").Press("Add check", nil).Press("Add check", nil).Press("Add check", nil).Press("Save", form(
			"name", "web1", "labels.0-name", "a b", "labels.0", "x",
			"checks.0.name", "a", "checks.0.process", "sshd", "checks.0.every", "soon", "checks.0.reaction", "Nope",
			"checks.1.name", "A", "checks.1-chosen", "logfile", "checks.1.logfile", "/a", "checks.1.process", "left behind",
			"checks.2.name", "c", "checks.2-chosen", "socket",
		)).ExpectStatus(http.StatusUnprocessableEntity)
		page.expectBeside("name", "Name is taken").expectBeside("labels.0", "“a b”").expectBeside("checks.0.every", `Run every: "soon"`)
		page.expectBeside("checks.0.reaction", `Reaction: "Nope" does not exist`).expectBeside("checks.1.name", "Name is already used; names")
		page.expectBeside("checks.1.pattern", "Pattern is missing").expectBeside("checks.2.socket", "Host and port is missing")
		page.ExpectNo("on line", "kind:", "#2", "needs one of")
		if !strings.Contains(page.Source, "left behind") {
			s.Fatal("what was typed is gone")
		}
	})
}
