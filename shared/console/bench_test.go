package console_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console"
	"rouse/shared/engine"
	"rouse/shared/store"
)

// countingStore counts the reads of single items, which are most of the bill on DynamoDB.
type countingStore struct {
	store.Store
	gets atomic.Int64
}

func (s *countingStore) Get(ctx context.Context, key store.Key) (store.Item, error) {
	s.gets.Add(1)
	return s.Store.Get(ctx, key)
}

func BenchmarkPagesWith50000Alerts(b *testing.B) {
	records := sure(sqlite.Open(filepath.Join(b.TempDir(), "rouse.db")))(b)
	defer records.Close()
	ctx, log, counted := b.Context(), slog.New(slog.DiscardHandler), &countingStore{Store: records}
	e := engine.New(engine.Config{Store: counted, Alarm: timer.New(records, log), Log: log, PublicURL: publicURL})
	admin, _ := access.BuiltIn(access.Administrator)
	sure(e.Definitions.Apply(ctx, admin, []catalog.File{{Name: "paging.yaml", Content: paging}}, catalog.Prune{}, false))(b)
	var raising errgroup.Group
	raising.SetLimit(64)
	for i := range 50_000 {
		raising.Go(func() error {
			_, err := e.Alerts.Raise(ctx, admin, alert.Content{Type: catalog.SourceAdhoc, Source: "Ops", Severity: catalog.Critical, Summary: fmt.Sprint("disk ", i)})
			return err
		})
	}
	if err := raising.Wait(); err != nil {
		b.Fatal(err)
	}
	secret := sure(e.Auth.SignInWithToken(ctx, sure(e.Auth.CreateAdministratorToken(ctx))(b)))(b)
	handler := console.New(console.Config{Engine: e, Log: log})

	for name, path := range map[string]string{"overview": "/", "list": "/alerts?state=all", "fruitless search": "/alerts?state=all&q=nothing"} {
		b.Run(name, func(b *testing.B) {
			show := func() {
				r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
				r.AddCookie(&http.Cookie{Name: "__Host-rouse-session", Value: secret})
				handler.ServeHTTP(w, r)
				if w.Code != http.StatusOK {
					b.Fatalf("%s answered %d", path, w.Code)
				}
			}
			show() // The first view parses its templates, and reads the week's alerts.
			counted.gets.Store(0)
			for b.Loop() {
				show()
			}
			b.ReportMetric(float64(counted.gets.Load())/float64(b.N), "gets/op")
		})
	}
}
