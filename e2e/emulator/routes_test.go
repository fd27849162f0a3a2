//go:build aws

package emulator_test

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/e2e/emulator"
	"rouse/infra/memory"
	"rouse/infra/serverless/concurrency"
	"rouse/shared/api"
	"rouse/shared/console"
	"rouse/shared/engine"
	"rouse/shared/protocol"
)

// intended has, for each route of the gateway, an expression for the patterns that belong in it.
// The general routes list theirs by section, so that whoever adds one has to choose.
var intended = map[string]string{
	// Intake
	"POST /v1/alerts":            `POST /v1/alerts`,
	"POST /v2/enqueue":           `POST /v2/enqueue`,
	"POST /v1/webhooks/{format}": `POST /v1/webhooks/\w+`,
	"PUT /v1/webhooks/{format}":  `PUT /v1/webhooks/\w+`,
	"ANY /beat/{proxy+}":         `(\w+ )?/beat/.+`,
	"ANY /ping/{proxy+}":         `(\w+ )?/ping/.+`,
	"POST /v1/checks/results":    `POST /v1/checks/results`,
	"POST /v1/reactions/{name}":  `POST /v1/reactions/{name}`,
	// Intake from the senders of other pagers
	"POST /generic/2010-04-15/create_event.json": `POST /generic/2010-04-15/create_event.json`,
	"ANY /v2/alerts":              `\w+ /v2/alerts`,
	"ANY /v2/alerts/{proxy+}":     `\w+ /v2/alerts/.+`,
	"ANY /v2/heartbeats/{proxy+}": `\w+ /v2/heartbeats/.+`,
	// Acknowledgement
	"ANY /a/{token}":                `\w+ /a/{token}`,
	"POST /v1/alerts/{id}/{action}": `POST /v1/alerts/({id}/\w+|bulk/preview)`,
	"POST /v1/twilio/{id}/{action}": `POST /v1/twilio/{id}/\w+`,
	"POST /v1/slack/actions":        `POST /v1/slack/actions`,
	"ANY /alerts":                   `\w+ /alerts`,
	"ANY /alerts/{proxy+}":          `\w+ /alerts/.+`,
	// Agents
	"POST /v1/sessions/agent":           `POST /v1/sessions/agent`,
	"POST /v1/sessions/{id}/{action}":   `POST /v1/sessions/{id}/(sync|reopen)`,
	"POST /v1/activities/{id}/{action}": `POST /v1/activities/{id}/\w+`,
	// Anonymous
	"POST /signin/mail":      `POST /signin/mail`,
	"POST /signin/connect":   `POST /signin/connect`,
	"ANY /signin/{proxy+}":   `\w+ /signin/(sent|token|link/{secret})|GET /signin/(connect|oidc/.+)`,
	"GET /static/{name}":     `GET /static/{name}`,
	"GET /calendar/{proxy+}": `GET /calendar/{id}/{file}`,
	"GET /healthz":           `GET /healthz`,
	"GET /openapi.json":      `GET /openapi.json`,
	// The rest
	"ANY /v1/{proxy+}": `GET /v1/.+|POST /v1/alerts/bulk|POST /v1/sessions(/(suspend|release|terminate))?|` +
		`\w+ /v1/(catalog|channels|doctor|drills?|engine|heartbeats|identities|pages|processes|profile|promotions|pushes|queues|schedules|secrets|servers|silences|tasks|tokens|users)(/.+)?`,
	"$default": `/|GET /({\$}|metrics|signin)|POST /signout|` +
		`\w+ /(channels|checks|definitions|escalations|heartbeats|history|maintenance|me|people|processes|queues|` +
		`reactions|report|schedules|servers|sessions|silences|sources|start|tasks|teams)(/.+)?`,
}

func TestEveryRouteHasItsIntendedThrottle(t *testing.T) {
	t.Parallel()
	routes := emulator.ReadTemplate(t, nil).Routes()
	e, log := engine.New(engine.Config{Store: memory.New()}), slog.New(slog.DiscardHandler)
	patterns := slices.Concat(api.New(e, nil, log).Patterns, console.New(console.Config{Engine: e, Log: log}).Patterns)
	variable := regexp.MustCompile(`\{.*?\}`)
	used := map[string]bool{}
	for _, pattern := range patterns {
		method, path, _ := strings.Cut(pattern, "/")
		path = variable.ReplaceAllString("/"+strings.TrimSuffix(path, "{$}"), "x")
		key := routes.Match(cmp.Or(strings.TrimSpace(method), http.MethodPut), path)
		used[key] = true
		if !regexp.MustCompile("^(" + intended[key] + ")$").MatchString(pattern) {
			t.Errorf("%s shares the throttle of %s; give it a route in template.yaml, or say here that this is intended", pattern, key)
		}
	}
	for key := range routes {
		if !used[key] {
			t.Errorf("the gateway's route %s serves nothing", key)
		}
	}
}

// visit sends a request without a token, and follows no redirect.
func (f fixture) visit(method, path string, form url.Values) int {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.URL+path, strings.NewReader(form.Encode()))
	must(f.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer, err := http.DefaultTransport.RoundTrip(request)
	must(f.t, err)
	defer answer.Body.Close()
	return answer.StatusCode
}

const ann = "{kind: User, name: ann, email: ann@example.com}\n"

func (f fixture) askForLink(address string) int {
	f.t.Helper()
	return f.visit(http.MethodPost, "/signin/mail", url.Values{"address": {address}})
}

func TestFloodOfAnAnonymousRouteStarvesNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	f.ThrottleRoutes()
	emulator.Await(t, "the flood to be throttled", func() bool { return f.askForLink("nobody@example.com") == http.StatusTooManyRequests })

	f.agent()
	_, err := f.client.Acknowledge(t.Context(), f.raise())
	must(t, err)
	if status := f.visit(http.MethodGet, "/signin", nil); status != http.StatusOK {
		t.Errorf("the sign-in page answered %d", status)
	}
}

func TestSignInLinkIsMailedAfterAnAnswerThatIsTheSameForAll(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	f.apply(ann)
	// The answers come while the function that mails cannot even read the table.
	_, release := f.Hold(emulator.SignIn, "")
	for _, address := range []string{"nobody@example.com", "ann@example.com"} {
		before := len(f.Calls())
		status := f.askForLink(address)
		var calls []string
		for _, call := range f.Calls()[before:] {
			// A process that has yet to read the catalog does so, whatever the address.
			if call.Action != "dynamodb:GetItem" && call.Action != "dynamodb:Query" {
				calls = append(calls, call.Action)
			}
		}
		if status != http.StatusSeeOther || !slices.Equal(calls, []string{emulator.InvokeAction}) {
			t.Errorf("for %s it answered %d after the calls %v", address, status, calls)
		}
	}
	release()

	mail := f.AwaitMail(1)[0]
	link := regexp.MustCompile(regexp.QuoteMeta(f.URL) + `(/signin/link/\w+)`).FindStringSubmatch(mail.Text)
	if mail.To != "ann@example.com" || link == nil || f.visit(http.MethodGet, link[1], nil) != http.StatusOK {
		t.Errorf("%s got no link that works:\n%s", mail.To, mail.Text)
	}
}

func TestConcurrencyIsReservedOnlyIfAsked(t *testing.T) {
	t.Parallel()
	for reserve, want := range map[string]int{"false": 0, "true": concurrency.Reserved} {
		template, total := emulator.ReadTemplate(t, map[string]string{"ReserveConcurrency": reserve}), 0
		for _, id := range template.Functions() {
			var f struct{ ReservedConcurrentExecutions *int }
			template.Properties(id, &f)
			if reserved := f.ReservedConcurrentExecutions; reserved != nil && *reserved > 0 {
				total += *reserved
			} else if reserved != nil || want > 0 && id != emulator.Cleanup {
				t.Errorf("with ReserveConcurrency=%s, %s could not run, or has no share", reserve, id)
			}
		}
		if total != want {
			t.Errorf("with ReserveConcurrency=%s the functions reserve %d, want %d", reserve, total, want)
		}
	}
}

func TestDoctorAdvisesFromTheAccountsConcurrency(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	diagnosis, err := f.client.Doctor(t.Context(), protocol.DoctorRequest{})
	must(t, err)
	if !slices.ContainsFunc(diagnosis.Findings, func(found protocol.Finding) bool {
		return found.Verdict == "WARN" && strings.Contains(found.Detail, "from 10 to at least 400")
	}) {
		t.Errorf("the doctor found %+v", diagnosis.Findings)
	}
}
