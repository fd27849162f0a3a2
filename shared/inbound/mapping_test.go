package inbound_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/inbound"
)

func applyMapped(definition string) (*catalog.Source, error) {
	applied, _, err := catalog.Empty().Apply([]catalog.File{
		{Name: "source.yaml", Content: definition},
		{Name: "stage.yaml", Content: "{kind: AlertEscalation, name: SendersDuty, address: duty@example.com}"},
	}, catalog.Prune{})
	if err != nil {
		return nil, err
	}
	return applied.OfKind(catalog.KindSource)[0].(*catalog.Source), nil
}

func sourceWith(mapping string) string {
	return "kind: AlertSource\nname: Shop\nescalation: SendersDuty\nmapping:\n  " + strings.ReplaceAll(mapping, "\n", "\n  ")
}

func mappedSource(t testing.TB, definition string) *catalog.Source {
	t.Helper()
	source, err := applyMapped(definition)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func exampleMapping(t testing.TB, name string) *catalog.Source {
	t.Helper()
	content, err := os.ReadFile("../../examples/mappings/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return mappedSource(t, string(content))
}

// mapBody writes HASH for a key that is made of the body, and BODY for details that are the body.
func mapBody(source *catalog.Source, body string) string {
	events := inbound.Mapped(source, []byte(body))
	if len(events) == 0 {
		return "ignored"
	}
	event := events[0]
	c := event.ReadSeverity(source).Fit()
	if c.Key == inbound.Unreadable(source, []byte(body), "")[0].Key {
		c.Key = "HASH"
	}
	if event.Action == alertevent.Resolve {
		return "resolve " + c.Key
	}
	if c.Details == body {
		c.Details = "BODY"
	}
	return fmt.Sprintf("%s | %s | %s | %s | %v | %v", c.Key, c.Severity, c.Summary, c.Details, c.Labels, c.Links)
}

const shopMapping = `summary: "Shop: ${body.title}"
key: order-${body.id}
severity: ${body.level}
details: ${body.text}
labels: {service: "${body.service.name}", size: "=body.count > 5 ? 'many' : 'few'"}
resolved: body.status != "firing"`

func TestMapping(t *testing.T) {
	const unread = "HASH | critical | Shop sent a body that Rouse cannot read | BODY | "
	source := mappedSource(t, sourceWith(shopMapping))
	for body, want := range map[string]string{
		`{"title": "Slow", "id": 7, "level": "WARN", "text": "p99", "service": {"name": "cart"}, "count": 9, "status": "firing"}`: "order-7 | warning | Shop: Slow | p99 | map[service:cart size:many] | []",
		`{"title": "${body.id}", "id": 12345678901234567890123, "text": {"a": ["&"]}, "count": 1.5}`:                              `order-12345678901234567890123 | critical | Shop: ${body.id} | {"a":["&"]} | map[size:few] | []`,
		`{"id": "7", "status": "ok"}`: "resolve order-7",

		`{"title": "Slow", "id": 7, "level": "low", "count": "9"}`: "order-7 | info | Shop: Slow | BODY | map[mapping_error:labels: size: ",
		`{"title": "Slow", "count": 1}`:                            "HASH | critical | Shop: Slow | BODY | map[mapping_error:the body has nothing for the key",
		`{"id": 7, "count": 1}`:                                    "order-7 | critical | Shop sent a body that Rouse cannot read | BODY | map[mapping_error:the body has nothing for the summary",
		`{"status": "ok"}`:                                         unread,
		`[1]`:                                                      unread,
		`title=Slow&id=7`:                                          unread + "map[mapping_error:it is not JSON]",
		`{"id": 7} {"id": 8}`:                                      unread,
	} {
		if got := mapBody(source, body); !strings.HasPrefix(got, want) {
			t.Errorf("%s\n gave %s\n want %s", body, got, want)
		}
	}
}

func TestAKeyNeedsAllItsValues(t *testing.T) {
	source := mappedSource(t, sourceWith("summary: ${body[0].title}\nkey: ${body[0].host}/${body[0].check}\nresolved: body[0].ok"))
	for body, want := range map[string]string{
		`[{"title": "Disk", "host": "db1", "check": ""}]`:   "db1/ | ",
		`[{"title": "Disk", "host": "db1", "check": null}]`: "db1/ | ",
		`[{"title": "Disk", "host": "db1"}]`:                "HASH | critical | Disk | BODY | map[mapping_error:the body lacks a part of the key]",
		`[{"title": "Disk", "host": "db1", "ok": true}]`:    "HASH | ",
	} {
		if got := mapBody(source, body); !strings.HasPrefix(got, want) {
			t.Errorf("%s\n gave %s\n want %s", body, got, want)
		}
	}
}

func TestMappedText(t *testing.T) {
	const body = `{"a": {"b": [{"c": "first"}, {"c": "Last"}]}, "detail-type": "x", "odd.name": 2, "on": true, "none": null}`
	for text, want := range map[string]string{
		`${body.a.b[0].c} ${ body.a.b.1.c } ${body.a.b[-1].c}`:     "first Last Last",
		`${body.detail-type}${body["odd.name"]}${body.on}`:         "x2true",
		`x${body.none}${body.a.b[2].c}${body.on.deeper}${body.on}`: "xtrue",
		`=body.a.b[1].c.toUpperCase() + body["detail-type"]`:       "LASTx",
		`=body["odd.name"] * 2`:                                    "4",
		`=body.a.b[0].c matches "^f" && body.a contains "Last"`:    "true",
		`=Logic.nvl(body.missing, "a default")`:                    "a default",
		`=body.missing == "" ? "missing" : "there"`:                "missing",
		`=body.a?.b[0]?.c`: "first",
		`=(body.on ? "On: " : "Off: ") + Logic.nvl(body.no, body.ne)`: "Shop sent a body that Rouse cannot read",
	} {
		source := mappedSource(t, sourceWith("summary: |-\n  "+text))
		if got := inbound.Mapped(source, []byte(body))[0].Summary; got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

func TestMappingMistakesAreRefusedWithTheirPlace(t *testing.T) {
	for mapping, want := range map[string][]string{
		"summary: ${title}":                            {"source.yaml:5", "reads only the body"},
		"summary: ${body.a b}":                         {"source.yaml:5", "is not a path"},
		"summary: x\nkey: =labels.id":                  {"source.yaml:6", `unknown name "labels"`},
		"summary: x\nkey: k\nresolved: body.s = 1":     {"source.yaml:7", "compare with =="},
		"summary: x\nkey: k\nresolved: lower(body.s)":  {"source.yaml:7", "true or false"},
		"summary: x\nresolved: body.ok":                {"source.yaml:6", "needs a key"},
		"key: ${body.id}":                              {"source.yaml:", "summary is missing"},
		"summary: x\nlabels:\n  my team: ${body.team}": {"source.yaml:7", "label's name"},
		"summary: x\nlinks:\n  Graph: ${body.url":      {"source.yaml:7", "no closing"},
		"summary: x\nsevrity: ${body.level}":           {"source.yaml:6", "severity"},
	} {
		_, err := applyMapped(sourceWith(mapping))
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q gave %v, want %q in it", mapping, err, part)
			}
		}
	}
}

func datadogBody(transition, priority string) string {
	return fmt.Sprintf(`{"monitor": "4711", "scope": "host:db1", "transition": %q, "priority": %q, "title": "Disk on db1",
		"text": "Only 2%% is free", "host": "db1", "tags": "env:prod,host:db1", "link": "https://dd.example.com/e/1"}`, transition, priority)
}

func healthBody(category, status string) string {
	return fmt.Sprintf(`{"detail-type": "AWS Health Event", "source": "aws.health", "account": "111111111111", "region": "us-west-2", "resources": ["db-main"],
		"detail": {"eventArn": "arn:aws:health:eu-west-2::event/RDS/X/1", "service": "RDS", "eventTypeCode": "AWS_RDS_OPERATIONAL_ISSUE",
		"eventTypeCategory": %q, "statusCode": %q, "eventRegion": "eu-west-2", "affectedAccount": "222222222222",
		"eventDescription": [{"language": "en_US", "latestDescription": "Connections fail."}]}}`, category, status)
}

const (
	datadogRest = " | Disk on db1 | Only 2% is free | map[host:db1 tags:env:prod,host:db1] | [{Datadog https://dd.example.com/e/1}]"
	healthKey   = "arn:aws:health:eu-west-2::event/RDS/X/1 222222222222"
	healthRest  = " | AWS_RDS_OPERATIONAL_ISSUE in eu-west-2 | Connections fail.\nResources: [\"db-main\"] | map[account:222222222222 region:eu-west-2 service:RDS] | []"
)

var exampleBodies = []struct{ mapping, body, want string }{
	{"sentry", `{"action": "triggered", "data": {"triggered_rule": "Checkout", "event": {"issue_id": "31", "title": "KeyError: sku", "level": "fatal",
		"culprit": "cart.total", "web_url": "https://sentry.example.com/issues/31"}}}`,
		"issue/31 | critical | KeyError: sku | cart.total | map[rulename:Checkout] | [{Sentry https://sentry.example.com/issues/31}]"},
	{"sentry", `{"action": "resolved", "data": {"issue": {"id": "31", "title": "KeyError: sku"}}}`, "resolve issue/31"},
	{"sentry", `{"action": "warning", "data": {"description_title": "Warning: Slow cart", "description_text": "900 ms", "web_url": "https://sentry.example.com/a/31",
		"metric_alert": {"id": "31", "alert_rule": {"name": "Slow cart"}}}}`,
		"metric/31 | warning | Warning: Slow cart | 900 ms | map[rulename:Slow cart] | [{Sentry https://sentry.example.com/a/31}]"},
	{"sentry", `{"action": "resolved", "data": {"metric_alert": {"id": "31"}}}`, "resolve metric/31"},
	{"sentry", `{"action": "resolved", "data": {}}`, "HASH | critical | Sentry sent a body that Rouse cannot read | BODY | map[mapping_error:the body has nothing for the key] | []"},
	{"sentry", `{"action": "created", "data": {"issue": {"id": "31", "title": "KeyError: sku"}}}`, "ignored"},
	{"sentry", `{"action": "created", "data": {"installation": {"status": "installed"}}}`, "ignored"},
	{"datadog", datadogBody("Triggered", "P2"), "4711/host:db1 | error" + datadogRest},
	{"datadog", datadogBody("No Data", ""), "4711/host:db1 | critical" + datadogRest},
	{"datadog", datadogBody("Warn", "P1"), "4711/host:db1 | warning" + datadogRest},
	{"datadog", datadogBody("Recovered", "P2"), "resolve 4711/host:db1"},
	{"aws-health", healthBody("issue", "open"), healthKey + " | error" + healthRest},
	{"aws-health", healthBody("scheduledChange", "upcoming"), healthKey + " | warning" + healthRest},
	{"aws-health", healthBody("issue", "closed"), "resolve " + healthKey},
}

func TestExampleMappings(t *testing.T) {
	for _, c := range exampleBodies {
		written := exampleMapping(t, c.mapping)
		for how, source := range map[string]*catalog.Source{"written": written, "printed": mappedSource(t, catalog.YAML(written))} {
			if got := mapBody(source, c.body); got != c.want {
				t.Errorf("%s, by the mapping as %s,\n gave %s\n want %s", c.body, how, got, c.want)
			}
		}
	}
}

func FuzzMapped(f *testing.F) {
	for _, c := range exampleBodies {
		f.Add(c.body, "${body.data.event.title}")
		f.Add(c.body, `=body["detail"].eventDescription[-1] + 1`)
	}
	sources := []*catalog.Source{exampleMapping(f, "sentry"), exampleMapping(f, "datadog"), exampleMapping(f, "aws-health")}
	f.Fuzz(func(t *testing.T, body, text string) {
		own := &catalog.Source{Header: catalog.Header{Name: "Own"}, Mapping: &catalog.Mapping{}}
		_, _ = own.Mapping.Summary.UnmarshalText([]byte(text)), own.Mapping.Resolved.UnmarshalText([]byte(text)) // Neither fails.
		for _, source := range append(sources, own) {
			for _, event := range inbound.Mapped(source, []byte(body)) {
				event.Source = source.Name
				if err := event.Fit().Validate(); err != nil || event.Key == "" || !utf8.ValidString(event.Details) {
					t.Fatalf("%s made %+v of it: %v", source.Name, event, err)
				}
			}
		}
	})
}
