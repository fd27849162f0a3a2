//go:build unix

package console_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/console"
	"rouse/shared/engine"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/migration"
	"rouse/shared/engine/records"
	"rouse/shared/metrics"
	"rouse/shared/store"
)

const storedAlerts = 100_000

// In these, the source Payroll, its application and the team wages have the 60 oldest alerts and no others.
const benchDefinitions = `
{kind: AlertSource, name: Prometheus, escalation: First, routes: [{when: labels.team == "db", team: db}]}
---
{kind: AlertSource, name: Payroll, application: Money, team: wages, escalation: First}
---
{kind: Team, name: db, members: [duty], escalation: First}
---
{kind: Team, name: wages, application: Money, members: [clerk], escalation: First}
---
{kind: AlertEscalation, name: First, address: "user:duty", delay: 15m, next: Second}
---
{kind: AlertEscalation, name: Second, address: backup@example.com}
---
{kind: Role, name: Accounts, privileges: [Alert.View, Alert.Acknowledge], applications: [Money]}
---
{kind: User, name: clerk, email: clerk@example.com, roles: [Accounts]}
---
{kind: User, name: duty, email: duty@example.com, roles: [operator]}
`

// countingStore counts what makes up the bill on DynamoDB: the reads of single items, and the
// entries that queries of the index return.
type countingStore struct {
	*sqlite.Store
	gets, entries atomic.Int64
}

func (s *countingStore) Get(ctx context.Context, key store.Key) (store.Item, error) {
	s.gets.Add(1)
	return s.Store.Get(ctx, key)
}

func (s *countingStore) Peek(ctx context.Context, key store.Key) (store.Item, error) {
	return s.Get(ctx, key)
}

func (s *countingStore) Skim(ctx context.Context, partitions []string, sort string, visit func(int, []byte) error) error {
	s.gets.Add(int64(len(partitions)))
	return s.Store.Skim(ctx, partitions, sort, visit)
}

func (s *countingStore) Ranks(ctx context.Context, list string, r store.Range) ([]string, error) {
	ranks, err := s.Store.Ranks(ctx, list, r)
	s.entries.Add(int64(len(ranks)))
	return ranks, err
}

// A benchSite is one binary that has just started.
type benchSite struct {
	store   *countingStore
	engine  *engine.Engine
	handler http.Handler
	admin   access.Caller
}

func openBenchSite(b *testing.B, path string) benchSite {
	s, log := benchSite{store: &countingStore{Store: sure(sqlite.Open(path))(b)}}, slog.New(slog.DiscardHandler)
	s.engine = engine.New(engine.Config{Store: s.store, Alarm: timer.New(s.store, log), Log: log, PublicURL: publicURL, LongRunning: true})
	s.handler = console.New(console.Config{Engine: s.engine, Log: log, API: api.New(s.engine, metrics.New(s.engine.Health, s.engine.Intake), log)})
	s.admin, _ = access.BuiltIn(access.Administrator)
	return s
}

// A history is how the stored alerts came about.
type history struct {
	name string
	over time.Duration
	// Of every 100 alerts, so many are unresolved.
	unresolved int
}

// BenchmarkPagesOfManyAlerts measures the first load of each page after a start, so nothing is cached
// but the file, by the system. If ROUSE_BENCH_DATA names a folder, the stores are kept there for the next run.
func BenchmarkPagesOfManyAlerts(b *testing.B) {
	for _, h := range []history{{"resolved", 90 * 24 * time.Hour, 1}, {"unresolved", 24 * time.Hour, 95}} {
		b.Run("mostly "+h.name, func(b *testing.B) {
			path := filepath.Join(cmp.Or(os.Getenv("ROUSE_BENCH_DATA"), b.TempDir()), h.name+".db")
			if _, err := os.Stat(path); err != nil {
				seedAlerts(b, path, h)
			}
			benchmarkPages(b, path, time.Now().Add(-h.over/2).UTC().Format(time.DateOnly))
		})
	}
}

func benchmarkPages(b *testing.B, path, midway string) {
	duty, clerk := access.User("duty"), access.User("clerk")
	for _, page := range []struct {
		name, path string
		as         access.Subject
	}{
		{"overview", "/", duty},
		{"overview of one application", "/", clerk},
		{"unresolved", "/alerts", duty},
		{"all of one application", "/alerts?state=all", clerk},
		{"by state", "/alerts?state=resolved", duty},
		{"by severity", "/alerts?state=all&severity=critical", duty},
		{"by team", "/alerts?state=all&team=db", duty},
		{"by a rare team", "/alerts?state=all&team=wages", duty},
		{"by a rare source", "/alerts?state=all&source=Payroll", duty},
		{"by date", "/alerts?state=all&since=" + midway + "&until=" + midway, duty},
		{"mine", "/alerts?state=all&mine=1", clerk},
		{"search by label", "/alerts?q=instance%3Dweb-7", duty},
		{"search by server", "/alerts?q=server%3Dweb-7", duty},
		{"search for a common word", "/alerts?q=filesystem", duty},
		{"search for a rare word", "/alerts?q=overtime", duty},
		{"search that decodes every alert", "/alerts?q=summary", duty},
		{"worst 100 by API", "/v1/alerts?order=worst", duty},
		{"count by API", "/v1/alerts/count", duty},
	} {
		b.Run(page.name, func(b *testing.B) {
			var gets, entries int64
			var cpu time.Duration
			for b.Loop() {
				b.StopTimer()
				s := openBenchSite(b, path)
				w, r := httptest.NewRecorder(), s.request(b, page.path, page.as)
				gets, cpu = gets-s.store.gets.Load(), cpu-cpuTime()
				b.StartTimer()
				s.handler.ServeHTTP(w, r)
				b.StopTimer()
				gets, entries, cpu = gets+s.store.gets.Load(), entries+s.store.entries.Load(), cpu+cpuTime()
				if err := s.store.Close(); err != nil || w.Code != http.StatusOK {
					b.Fatalf("%s answered %d (%v)", page.path, w.Code, err)
				}
				b.StartTimer()
			}
			b.ReportMetric(float64(gets)/float64(b.N), "gets/op")
			b.ReportMetric(float64(entries)/float64(b.N), "entries/op")
			b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}

func (s benchSite) request(b *testing.B, path string, as access.Subject) *http.Request {
	ctx := b.Context()
	r, token := httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil), sure(s.engine.Auth.CreateToken(ctx, s.admin, as))(b).Secret
	if strings.HasPrefix(path, "/v1/") {
		r.Header.Set("Authorization", "Bearer "+token)
	} else {
		r.AddCookie(&http.Cookie{Name: "__Host-rouse-session", Value: sure(s.engine.Auth.SignInWithToken(ctx, token))(b)})
	}
	return r
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for another argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// seedAlerts has the engine raise and answer 200 alerts, and stores copies of them with their
// timelines. An id says when its alert was raised, so only a copy can be old.
func seedAlerts(b *testing.B, path string, h history) {
	s, ctx := openBenchSite(b, path), b.Context()
	defer s.store.Close()
	sure(s.engine.Definitions.Apply(ctx, s.admin, []catalog.File{{Name: "bench.yaml", Content: benchDefinitions}}, catalog.Prune{}, false))(b)
	if err := migration.Wake(ctx, records.New(records.Config{Store: s.store, LongRunning: true, Alarm: timer.New(s.store, slog.New(slog.DiscardHandler))})); err != nil {
		b.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	models := make([][]store.Item, 200)
	for i := range models {
		models[i] = s.model(b, i, random, i%100 >= h.unresolved)
	}
	var writes []store.Write
	start := time.Now().Add(-h.over)
	for i := range storedAlerts {
		model := models[1+random.IntN(len(models)-1)]
		if i < 60 {
			model = models[0]
		}
		writes = append(writes, copyAlert(b, model, start.Add(h.over/storedAlerts*time.Duration(i)), i)...)
		if len(writes) > store.MaxCommitWrites-10 || i == storedAlerts-1 {
			if err := s.store.Commit(ctx, writes); err != nil {
				b.Fatal(err)
			}
			writes = nil
		}
	}
}

// model returns the items of an alert like one from Prometheus, which it takes out of the store again.
func (s benchSite) model(b *testing.B, i int, random *rand.Rand, resolved bool) []store.Item {
	ctx := b.Context()
	content := alert.Content{
		Type: catalog.SourceAdhoc, Source: "Prometheus", Key: fmt.Sprintf("%016x", random.Uint64()), Severity: catalog.Severities()[random.IntN(4)],
		Summary: "Filesystem has less than 5% of its space left", Details: strings.Repeat("At this rate /var/lib is full within four hours. ", 6),
		Labels: map[string]string{
			"alertname": "FilesystemAlmostFull", "team": []string{"db", "web", "net"}[i%3], "env": "production", "job": "node-exporter",
			"cluster": "eu-west-1", "mountpoint": "/var/lib", "device": "/dev/nvme0n1p2", "instance": "web-0",
		},
	}
	if i == 0 {
		content.Source, content.Summary, content.Labels = "Payroll", "Overtime is unpaid", map[string]string{}
	}
	id := sure(s.engine.Alerts.Raise(ctx, s.admin, content))(b).ID
	if i%4 == 1 {
		sure(s.engine.Alerts.Acknowledge(ctx, s.admin, id))(b)
	}
	if resolved {
		sure(s.engine.Alerts.Resolve(ctx, s.admin, id))(b)
	}
	items := sure(s.store.Query(ctx, lifecycle.AlertKey(id).Partition, store.Range{Limit: 10}))(b)
	for _, item := range items {
		if err := s.store.Commit(ctx, []store.Write{{Op: store.Delete, Item: item, Expected: store.Any}}); err != nil {
			b.Fatal(err)
		}
	}
	return items
}

func copyAlert(b *testing.B, model []store.Item, at time.Time, i int) (writes []store.Write) {
	id := ulid.MustNewDefault(at).String()
	for part, item := range model {
		item.Key.Partition, item.WakeAt, item.SendAt, item.ExpiresAt = lifecycle.AlertKey(id).Partition, time.Time{}, time.Time{}, time.Time{}
		if item.Key.Sort == lifecycle.AlertSort {
			a := sure(records.Decode[alert.Alert](item))(b)
			a.ID, a.RaisedAt, a.Server = id, at, fmt.Sprint("web-", i%2000)
			if len(a.Labels) > 0 {
				a.Labels["instance"] = a.Server
			}
			item.Value, item.Rank = records.Encode(a), alertrank.Of(a)
		} else if item.List != "" {
			listed := lifecycle.ListedTimelineItem(id, part, time.Time{})
			item.List, item.Rank = listed.List, listed.Rank
		}
		writes = append(writes, store.Write{Op: store.Put, Item: item})
	}
	return writes
}
