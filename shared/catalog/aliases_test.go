package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

var foreignNames = map[string]string{
	"db": "db", " Data Platform ": "Data-Platform", "ann@example.com": "ann-example.com", "Köln & Co": "K-ln---Co",
	"[prod] web": "prod--web", "运维": "unnamed", "": "unnamed", strings.Repeat("a", 200): strings.Repeat("a", 128),
}

func TestNameFrom(t *testing.T) {
	for foreign, want := range foreignNames {
		if got := catalog.NameFrom(foreign); got != want {
			t.Errorf("%q gave %q, want %q", foreign, got, want)
		}
	}
}

const responderDefinitions = `{kind: User, name: ann, email: ann@example.com}
---
{kind: AlertEscalation, name: Own, address: own@example.com}
---
{kind: AlertEscalation, name: Night, address: night@example.com, aliases: e-1}
---
{kind: Team, name: Data-Platform, application: Db, members: ann, aliases: [t-1, 运维]}
---
{kind: Team, name: unnamed, application: Db, members: ann}
---
{kind: Team, name: web, application: Web, escalation: Night}
---
{kind: Team, name: net, application: Net, members: ann}
---
{kind: AlertSource, name: All, escalation: Own, routes: [{when: 'labels.responder == "team:net"', team: net, escalation: Night}, {when: key == "pinned", team: web}]}
---
{kind: AlertSource, name: Web, application: Web, escalation: Own, routes: {when: key == "net", team: net}}
---
{kind: AlertSource, name: Bare, routes: [{when: key == "quiet"}, {team: web, when: key == "web"}]}
`

func TestRespondersChooseThePath(t *testing.T) {
	definitions, _ := apply(t, catalog.Empty(), responderDefinitions)
	for _, c := range []struct{ source, key, responders, want string }{
		{"All", "", "team:data platform", "Data-Platform team:Data-Platform [] 0"},
		{"All", "", "team:T-1", "Data-Platform team:Data-Platform [] 0"},
		{"All", "", "运维", "Data-Platform team:Data-Platform [] 0"},
		{"All", "", "支付", " Own [] 1"},
		{"All", "", "user:Ann@example.com, team:gone, team:web, web", "web Night [user:ann] 1"},
		{"All", "", "escalation:e-1", " Night [] 0"},
		{"All", "", "net,user:ann", "net Night [user:ann] 0"},
		{"All", "pinned", "t-1,user:ann", "web Night [] 0"},
		{"Web", "", "web", "web Night [] 0"},
		{"Web", "", "net", "net team:net [] 0"},
		{"Web", "", "user:ann", " user:ann [] 0"},
		{"Web", "", "t-1,escalation:Night", " Own [] 1"},
		{"Bare", "", "net", "net team:net [] 0"},
		{"Bare", "quiet", "net", "  [] 0"},
	} {
		path, failures := definitions.PathOf(definitions.Source(c.source), expression.Alert{Key: c.key, Labels: map[string]string{"responders": c.responders}})
		if got := fmt.Sprintf("%s %s %v %d", path.TeamName(), path.Escalation, path.AlsoPaged, len(failures)); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestAnAliasStandsForOneDefinition(t *testing.T) {
	definitions, _ := apply(t, catalog.Empty(), responderDefinitions)
	for added, want := range map[string]string{
		"{kind: Team, name: other, aliases: [T-1]}":  "already stands for Team Data-Platform",
		"{kind: Team, name: other, aliases: [Web]}":  "already stands for Team web",
		"{kind: Team, name: t-1}":                    "is an alias of Team Data-Platform",
		`{kind: Team, name: other, aliases: [", "]}`: "must have from 1 to 256 bytes",
	} {
		_, _, err := definitions.Apply([]catalog.File{{Name: "more.yaml", Content: added}}, catalog.Prune{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "more.yaml:1") {
			t.Errorf("%s gave %v, want %q", added, err, want)
		}
	}
}

func FuzzResponders(f *testing.F) {
	for foreign := range foreignNames {
		f.Add("team:" + foreign + ",t-1")
	}
	definitions, _, err := catalog.Empty().Apply([]catalog.File{{Name: "a.yaml", Content: responderDefinitions}}, catalog.Prune{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, responders string) {
		if err := catalog.CheckName(catalog.NameFrom(responders)); err != nil {
			t.Fatal(err)
		}
		path, _ := definitions.PathOf(definitions.Source("Web"), expression.Alert{Labels: map[string]string{"responders": responders}})
		if !path.Leads() || path.Application() == "Db" {
			t.Fatalf("the path is %+v", path)
		}
	})
}
