//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"rouse/infra/memory"
	"rouse/infra/sqlite"
	"rouse/shared/access"
	alerting "rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/notify"
	"rouse/shared/store"
	"rouse/shared/times"
)

// A month is the real engine on a virtual clock, which leaves the records of a month of alerts.
type month struct {
	*memory.Store
	engine *engine.Engine
	now    time.Time

	mu      sync.Mutex
	written map[store.Key]bool
}

func (m *month) Commit(ctx context.Context, writes []store.Write) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, write := range writes {
		m.written[write.Item.Key] = true
	}
	return m.Store.Commit(ctx, writes)
}

func (*month) Set(context.Context, records.Wakeup) error          { return nil }
func (*month) Send(context.Context, notify.Mail) error            { return nil }
func (*month) Examine(context.Context, []string) []notify.Finding { return nil }

// An act is something that a sender or a person does.
type act struct {
	at time.Time
	do func() (*alerting.Alert, error)
}

// storeMonth writes a database, and returns its administrator's token.
func storeMonth(ctx context.Context, path, definitions string, alerts int) (token string, err error) {
	m := &month{Store: memory.New(), now: time.Now().Add(-29 * 24 * time.Hour), written: map[store.Key]bool{}}
	m.engine = engine.New(engine.Config{
		Store: m, Alarm: m, Mailer: m, Now: func() time.Time { return m.now }, LongRunning: true, Pulse: 365 * 24 * time.Hour,
		PublicURL: "https://rouse.example.com", Fallback: "fallback@example.com", Log: slog.New(slog.DiscardHandler),
	})
	admin, _ := access.BuiltIn(access.Administrator)
	if _, err := m.engine.Definitions.Apply(ctx, admin, []catalog.File{{Name: "replay.yaml", Content: definitions}}, catalog.Prune{}, false); err != nil {
		return "", err
	}
	for _, next := range m.plan(ctx, admin, alerts) {
		if err := m.passUntil(ctx, next.at); err != nil {
			return "", err
		}
		if _, err := next.do(); err != nil && !fault.Is(err, fault.Conflict) {
			return "", err
		}
	}
	if err := m.passUntil(ctx, time.Now()); err != nil {
		return "", err
	}
	if token, err = m.engine.Auth.CreateAdministratorToken(ctx); err != nil {
		return "", err
	}
	return token, m.save(ctx, path)
}

// plan has each alert resolved within 40 minutes, and two in three acknowledged first.
func (m *month) plan(ctx context.Context, admin access.Caller, alerts int) (acts []act) {
	random := rand.New(rand.NewPCG(1, 2))
	within := func(d time.Duration) time.Duration { return time.Second + time.Duration(random.Int64N(int64(d))) }
	sender, _ := access.BuiltIn(access.Source("Prometheus"))
	for i := range alerts {
		name := []string{"Slow", "Slow", "Errors", "Errors", "Errors", "DiskFilling", "DiskFilling", "Restarting", "Restarting", "SiteDown"}[random.IntN(10)]
		content := alerting.Content{
			Type: catalog.SourceAdhoc, Source: sender.Name, Key: fmt.Sprint(i), Summary: fmt.Sprintf("%s on host%d", name, i%500), SeverityWord: "critical",
			Details: "The value has been over its threshold for five minutes. The runbook says what to look at first.",
			Labels:  map[string]string{"alertname": name, "team": []string{"web", "web", "db"}[i%3], "site": fmt.Sprint("site", i%7), "instance": fmt.Sprint("host", i%500)},
		}
		var raised *alerting.Alert
		at, lasts := m.now.Add(within(28*24*time.Hour)), within(40*time.Minute)
		acts = append(acts, act{at, func() (_ *alerting.Alert, err error) {
			raised, err = m.engine.Alerts.Raise(ctx, sender, content)
			return raised, err
		}})
		if random.IntN(3) > 0 {
			acts = append(acts, act{at.Add(within(lasts)), func() (*alerting.Alert, error) { return m.engine.Alerts.Acknowledge(ctx, admin, raised.ID) }})
		}
		acts = append(acts, act{at.Add(lasts), func() (*alerting.Alert, error) { return m.engine.Alerts.Resolve(ctx, sender, raised.ID) }})
	}
	slices.SortStableFunc(acts, func(a, b act) int { return a.at.Compare(b.at) })
	return acts
}

func (m *month) passUntil(ctx context.Context, until time.Time) error {
	for ctx.Err() == nil {
		next := times.Earlier(until, m.engine.Delivery.SendDue(ctx, func(delivery.Carried) {}))
		var first []store.Due
		for _, queue := range []store.Queue{store.Sends, store.Wakes} {
			due, err := m.Due(ctx, queue, next, store.Due{}, 1)
			if err != nil {
				return err
			}
			if len(due) > 0 {
				first, next = due, due[0].At
			}
		}
		m.now = times.Later(m.now, next)
		if first == nil && next.Equal(until) {
			return nil
		}
		for _, due := range first {
			if err := m.engine.Scheduler.Wake(ctx, due.Key); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (m *month) save(ctx context.Context, path string) (err error) {
	file, err := sqlite.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var writes []store.Write
	for key := range m.written {
		if item, err := m.Get(ctx, key); err == nil {
			writes = append(writes, store.Write{Op: store.Put, Item: item, Expected: store.Any})
		}
	}
	slices.SortFunc(writes, func(a, b store.Write) int { return strings.Compare(a.Item.Key.Partition, b.Item.Key.Partition) })
	return records.Each(ctx, slices.Collect(slices.Chunk(writes, store.MaxCommitWrites)), file.Commit)
}
