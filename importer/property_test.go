package importer_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/importer"
	"rouse/importer/output"
	"rouse/importer/standin"
	"rouse/shared/catalog"
	"rouse/shared/oncall"
)

var seeds = flag.Int("seeds", 6, "how many random accounts to convert")

// The stand-in works out who is on call by itself, for its timelines and for the moments asked here.
func TestRandomSchedulesAgreeWithAnIndependentCalculation(t *testing.T) {
	users := []string{"ann", "bob", "cy", "dee", "eve"}
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, style := rand.New(rand.NewPCG(seed, 1)), standin.Style(seed%3)
			// Both of these have every zone's change of the clocks within 90 days.
			now := []time.Time{fetched, fetched.AddDate(0, 6, 20)}[seed%2].Add(time.Duration(random.IntN(7*24*3600)) * time.Second)
			service, server := importer.PagerDuty, standin.NewPagerDuty(users...)
			var forwards []standin.Override
			if style == standin.Overlapping {
				service, server = importer.Opsgenie, standin.NewOpsgenie(users...)
				from := now.Truncate(time.Hour).AddDate(0, 0, random.IntN(60))
				forwards = []standin.Override{{InsteadOf: "ann", User: "bob", From: from, To: from.AddDate(0, 0, 20)}}
				server.AddForwarding(forwards[0])
			}
			var schedules []standin.Schedule
			for i := range 20 {
				s := standin.Random(random, fmt.Sprint(i), style, users, now)
				if schedules = append(schedules, s); style == standin.Overlapping {
					server.AddOpsgenieSchedule(s, now, forwards...)
				} else {
					server.AddPagerDutySchedule(s, now)
				}
			}
			out := output.Folder(t.TempDir())
			report, err := fetchInto(t, service, server, out, now)
			must(t, err)
			if len(report.Faults()) > 0 {
				t.Fatal(report.Markdown())
			}
			if failures := failedTests(t, out); len(failures) > 0 {
				t.Error(strings.Join(failures, "\n"))
			}
			definitions, _, err := catalog.Empty().Apply(filesIn(t, out.Path(output.DefinitionsDir)), catalog.Prune{})
			must(t, err)
			plan, err := out.ReadPlan()
			must(t, err)
			var overrides []oncall.Override
			for _, o := range plan.Overrides {
				overrides = append(overrides, oncall.Override{Schedule: o.Schedule, User: o.User, InsteadOf: o.InsteadOf, From: o.From, To: o.To})
			}
			for _, s := range schedules {
				for range 200 {
					at := now.Truncate(time.Hour).Add(time.Duration(2+random.IntN(89*48)) * 30 * time.Minute)
					if got, want := oncall.At(definitions.Schedule("Schedule-"+s.ID), overrides, at), s.OnCall(at, forwards); !slices.Equal(got, want) {
						t.Fatalf("%s has %v at %s, want %v", s.Name, got, at, want)
					}
				}
			}
		})
	}
}

func largeAccount(style standin.Style) (importer.Service, *standin.Server) {
	users, random := make([]string, 2000), rand.New(rand.NewPCG(1, 1))
	for i := range users {
		users[i] = fmt.Sprintf("user%d", i)
	}
	if style != standin.Overlapping {
		server := standin.NewPagerDuty(users...)
		for i := range 500 {
			s := standin.Random(random, fmt.Sprint("S", i), standin.Layered+standin.Style(i%2), users[4*i:4*i+4], fetched)
			s.Team = fmt.Sprint("T", i/2)
			server.AddPagerDutySchedule(s, fetched)
			server.Lists["/teams"] = append(server.Lists["/teams"][:i/2], fmt.Sprintf(`{"id": %q, "name": "Team %d"}`, s.Team, i/2))
			server.Lists["/escalation_policies"] = append(server.Lists["/escalation_policies"], fmt.Sprintf(
				`{"id": "E%d", "name": "Policy %[1]d", "num_loops": 2, "teams": [{"id": %q}], "escalation_rules": [{"escalation_delay_in_minutes": 10, "targets": [{"id": %q, "type": "schedule_reference"}]}]}`, i, s.Team, s.ID))
			server.AddPagerDutyService(fmt.Sprint("V", i), fmt.Sprint("Service ", i), fmt.Sprint("E", i), fmt.Sprintf(`"integrations": [{"integration_key": "%032d"}]`, i))
		}
		return importer.PagerDuty, server
	}
	server := standin.NewOpsgenie(users...)
	for i := range 500 {
		s := standin.Random(random, fmt.Sprint("s-", i), style, users[4*i:4*i+4], fetched)
		s.Team = fmt.Sprint("t-", i)
		server.AddOpsgenieSchedule(s, fetched)
		server.AddOpsgenieTeam(s.Team, fmt.Sprint("Team ", i), users[4*i:4*i+4], fmt.Sprintf(`{"isDefault": true, "notify": {"type": "schedule", "id": %q}}`, s.ID))
		server.AddOpsgenieIntegration(fmt.Sprint("i-", i), fmt.Sprint("API ", i), "API", fmt.Sprintf(`"ownerTeam": {"id": %q}`, s.Team), "")
	}
	return importer.Opsgenie, server
}

// BenchmarkImport converts, proves and writes 2,000 users and 500 schedules from saved answers.
func BenchmarkImport(b *testing.B) {
	for name, style := range map[string]standin.Style{"opsgenie": standin.Overlapping, "pagerduty": standin.Layered} {
		b.Run(name, func(b *testing.B) {
			service, server := largeAccount(style)
			_, saved := fetch(b, service, server)
			size := 0
			for _, file := range filesIn(b, saved.Path(output.DefinitionsDir)) {
				size += len(file.Content)
			}
			for b.Loop() {
				if report, _ := offline(b, service, saved); len(report.Faults()) > 0 {
					b.Fatalf("%.3000s", strings.ReplaceAll(report.Markdown(), "| The same |\n", ""))
				}
			}
			b.ReportMetric(float64(size), "bytes-of-YAML")
		})
	}
}
