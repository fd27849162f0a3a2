package importer_test

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"rouse/importer"
	"rouse/importer/output"
	"rouse/importer/raw"
	"rouse/importer/standin"
)

// answers is a source in memory. It asks the stand-in for what it does not have.
type answers struct {
	api    raw.API
	server *standin.Server
	guard  sync.Mutex
	bodies map[string][]byte
}

func (a *answers) Get(ctx context.Context, r raw.Request) ([]byte, error) {
	a.guard.Lock()
	defer a.guard.Unlock()
	if _, has := a.bodies[r.String()]; !has {
		request, response := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil), httptest.NewRecorder()
		request.URL.Path, request.URL.RawQuery = r.Path, r.Query.Encode()
		request.Header = http.Header{"Authorization": {a.api.Scheme + standin.Key}, "Accept": {a.api.Accept}}
		a.server.ServeHTTP(response, request)
		a.bodies[r.String()] = response.Body.Bytes()
	}
	return a.bodies[r.String()], nil
}

// fuzzAnswers replaces one answer of a whole account. Whatever it holds, the definitions are valid.
func fuzzAnswers(f *testing.F, service importer.Service, server *standin.Server) {
	whole := &answers{api: service.API, server: server, bodies: map[string][]byte{}}
	_, err := service.Import(f.Context(), &raw.Reader{Source: whole, At: fetched})
	must(f, err)
	requests := slices.Sorted(maps.Keys(whole.bodies))
	for i, request := range requests {
		if body := whole.bodies[request]; len(body) > 40 {
			f.Add(uint8(i), body)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		source := &answers{api: service.API, server: server, bodies: maps.Clone(whole.bodies)}
		source.bodies[requests[int(which)%len(requests)]] = body
		reader := &raw.Reader{Source: source, At: fetched}
		converted, err := service.Import(t.Context(), reader)
		if err != nil {
			return
		}
		if report, _ := importer.Prove(converted, reader.Failures()); len(report.Invalid) > 0 {
			t.Fatal(report.Invalid)
		} else if report.Markdown() == "" {
			t.Fatal("there is no report")
		}
	})
}

func FuzzOpsgenieAnswers(f *testing.F) { fuzzAnswers(f, importer.Opsgenie, standin.Opsgenie(fetched)) }

func FuzzPagerDutyAnswers(f *testing.F) {
	fuzzAnswers(f, importer.PagerDuty, standin.PagerDuty(fetched))
}

func FuzzParsePlan(f *testing.F) {
	f.Add([]byte(`{"overrides": [{"schedule": "S", "user": "ann", "from": "2027-01-01T00:00:00Z", "to": "2027-01-02T00:00:00Z"}], "silences": []}`))
	f.Add([]byte(`{"silences": [{"sources": ["*"], "from": "2027-01-01T00:00:00Z", "to": "2027-01-02T00:00:00Z"}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		plan, _ := output.ParsePlan(content)
		for _, o := range plan.Overrides {
			if !o.To.After(o.From) || o.User == "" {
				t.Fatalf("%+v was accepted", o)
			}
		}
		for _, s := range plan.Silences {
			if len(s.Sources) == 0 || slices.Contains(s.Sources, "*") {
				t.Fatalf("%+v was accepted", s)
			}
		}
	})
}
