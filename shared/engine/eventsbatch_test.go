package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rouse/shared/engine"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const (
	callLatency = 30 * time.Millisecond
	// answerWithin is what a function has of API Gateway's 29 s.
	answerWithin = 26 * time.Second
)

// A slowStore is the real store, made to behave like DynamoDB. Each call takes time, a
// large commit takes longer, and one that shares an item with a commit in flight is
// rejected and retried, as the adapter does.
type slowStore struct {
	store.Store
	// failEvery fails some commits, unless it is zero.
	failEvery, commits atomic.Int64

	mu    sync.Mutex
	inUse map[store.Key]bool
}

func (s *slowStore) Get(ctx context.Context, key store.Key) (store.Item, error) {
	time.Sleep(callLatency)
	return s.Store.Get(ctx, key)
}

func (s *slowStore) Query(ctx context.Context, partition string, r store.Range) ([]store.Item, error) {
	time.Sleep(callLatency)
	return s.Store.Query(ctx, partition, r)
}

func (s *slowStore) Commit(ctx context.Context, writes []store.Write) error {
	if err := store.Validate(writes); err != nil {
		return err
	}
	failing := false
	if every := s.failEvery.Load(); every > 0 {
		failing = s.commits.Add(1)%every == 0
	}
	if failing {
		return errors.New("throttled")
	}
	for attempt := 1; !s.use(writes, true); attempt++ {
		if attempt == 10 {
			return errors.New("the transaction kept conflicting")
		}
		time.Sleep(callLatency + rand.N(min(25*time.Millisecond<<attempt, time.Second)))
	}
	defer s.use(writes, false)
	time.Sleep(callLatency + time.Duration(len(writes))*time.Millisecond)
	return s.Store.Commit(ctx, writes)
}

func (s *slowStore) use(writes []store.Write, using bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if using && slices.ContainsFunc(writes, func(w store.Write) bool { return s.inUse[w.Item.Key] }) {
		return false
	}
	for _, w := range writes {
		s.inUse[w.Item.Key] = using
	}
	return true
}

// A slowAlarm takes as long as starting an execution. It notes the alerts that get one, and
// counts those for services.
type slowAlarm struct {
	alerts   sync.Map
	services atomic.Int64
}

func (a *slowAlarm) timedAlerts() (count int64) {
	for range a.alerts.Range {
		count++
	}
	return count
}

func (a *slowAlarm) Set(_ context.Context, wakeup records.Wakeup) error {
	if wakeup.Generation != 0 {
		time.Sleep(callLatency)
		if wakeup.Service == "" {
			a.alerts.Store(wakeup.Alert, true)
		} else {
			a.services.Add(1)
		}
	}
	return nil
}

// useSlowEngine serves requests from an engine with a slow store and timer, and returns those.
func (n *harness) useSlowEngine() (*slowStore, *slowAlarm) {
	records, alarm := &slowStore{Store: n.store, inUse: map[store.Key]bool{}}, &slowAlarm{}
	log := slog.New(slog.NewTextHandler(n.Output(), nil))
	n.serverless.sweepIsOff.Store(true)
	n.handler = newAPI(engine.New(engine.Config{Store: records, Alarm: alarm, Log: log}), log)
	return records, alarm
}

// stormOf has alerts on many hosts, with every seventh in the same rack.
func stormOf(size int, alertOn func(host string) string) []string {
	alerts := make([]string, size)
	for i := range alerts {
		alerts[i] = strings.Replace(alertOn(fmt.Sprint("web", i)), `"host"`, fmt.Sprintf(`"rack": "r%d", "host"`, i%7), 1)
	}
	return alerts
}

func groupedBy(names string) string {
	return "{kind: AlertSource, name: Ops, escalation: Only, groupBy: [" + names + "]}\n---\n{kind: AlertEscalation, name: Only, delay: 2h, next: Only, address: " + duty + "}"
}

func TestTwoThousandAlertsAreStoredWithinTheGatewaysLimit(t *testing.T) {
	t.Parallel()
	const size = 2000
	for groupBy, pagers := range map[string]int64{"": size, "summary": 1, "labels.rack": 7, "labels.host": size} {
		t.Run("groupBy="+groupBy, func(t *testing.T) {
			withEngineOn(t, &fakeServerless{}, func(n *harness) {
				m, since := n.Monitor(), stampAt(-time.Minute)
				_, alarm := n.useSlowEngine()
				send := func(what string, alertOn func(host string) string) {
					began := time.Now()
					m.Webhook(stormOf(size, alertOn)...)
					n.Logf("%s took %s", what, time.Since(began))
					if time.Since(began) > answerWithin {
						n.Errorf("%s took too long", what)
					}
				}
				for _, what := range []string{"firing", "repeating"} {
					send(what, func(host string) string { return firingOn(host, since) })
					expect(n, "the alerts with an execution", alarm.timedAlerts(), pagers)
					// None of these runs, so one is started every few seconds.
					expect(n, "whether mail has only a few executions", alarm.services.Load() <= 3, true)
					n.Pass(time.Minute)
				}
				m.ExpectListed("OPEN", size)
				send("resolving", func(host string) string { return resolvedOn(host, since, stampAt(0)) })
				m.ExpectListed("OPEN", 0)
				expect(n, "the open groups", len(sure(n.store.List(n.ctx, "groups/OPEN", store.Range{Limit: size}))(n)), 0)
			}, groupedBy(groupBy))
		})
	}
}

// ExpectListed counts the alerts in a state without reading them. Groups are left out.
func (m monitor) ExpectListed(state string, want int) {
	m.Helper()
	listed := 0
	for _, list := range []string{"alerts/", "members/"} {
		listed += len(sure(m.store.List(m.ctx, list+state, store.Range{Limit: 10_000}))(m))
	}
	expect(m, "the number of "+state+" alerts", listed, want)
}

func TestABodyThatIsPartlyStoredCanBeSentAgain(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		m := n.Monitor()
		records, alarm := n.useSlowEngine()
		storm := stormOf(90, func(host string) string { return firingOn(host, stampAt(-time.Minute)) })
		records.failEvery.Store(3)
		status, _ := n.Send(http.MethodPost, alertmanagerRoute, m.key, webhookOf(storm...))
		expect(n, "the status", status, http.StatusServiceUnavailable)
		m.ExpectListed("OPEN", 63) // Each batch has nine alerts, and three of the ten fail.
		records.failEvery.Store(0)
		m.Webhook(storm...)
		m.ExpectListed("OPEN", 90)
		expect(n, "the alerts with an execution", alarm.timedAlerts(), 90)
	}, groupedBy(""))
}

func TestABatchThatOutgrowsACommitIsSplit(t *testing.T) {
	withEngine(t, func(n *harness) {
		m := n.Monitor()
		m.Webhook(stormOf(20, func(host string) string { return firingOn(host, stampAt(-time.Minute)) })...)
		n.Ack(m.ExpectAlerts("OPEN", 20)[0].ID)
		n.Pass(time.Hour)
		// Each of these ends one alert and begins another.
		m.Webhook(stormOf(20, func(host string) string { return firingOn(host, stampAt(-time.Minute)) })...)
		m.ExpectListed("OPEN", 20)
		m.ExpectListed("RESOLVED", 20)
	}, groupedBy("summary"))
}
