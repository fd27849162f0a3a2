package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"rouse/infra/sqlite"
	"rouse/shared/archive"
	"rouse/shared/engine"
	"rouse/shared/engine/backup"
	"rouse/shared/engine/records"
	"rouse/shared/protocol"
	"rouse/shared/store"
)

func (n *harness) BackUp(records store.Scan) *archive.Archive {
	n.Helper()
	synctest.Wait()
	var file bytes.Buffer
	sure(archive.Write(n.ctx, &file, records))(n)
	return sure(archive.Open(n.ctx, bytes.NewReader(file.Bytes())))(n)
}

// MoveOut starts afresh on a new store, in the serverless runtime or, given nil, the
// standalone.
func (n *harness) MoveOut(alarm *fakeServerless) {
	n.Stop()
	n.path, n.serverless = filepath.Join(n.TempDir(), "rouse.db"), alarm
	n.Start()
}

// Restore works beside the running engine, as it does on a deployed stack.
func (n *harness) Restore(saved *archive.Archive) error {
	return engine.New(engine.Config{Store: n.store}).Backup.Restore(n.ctx, sqlite.Snapshot(n.path), saved)
}

func (n *harness) MoveTo(alarm *fakeServerless, saved *archive.Archive) {
	n.Helper()
	n.MoveOut(alarm)
	expect(n, "the restore's error", n.Restore(saved), nil)
	if alarm == nil {
		n.Restart()
	}
}

func TestAlertEscalatesThroughAMoveAndBack(t *testing.T) {
	withEngine(t, func(n *harness) {
		open, answered := n.Page("disk full"), n.Page("fan")
		n.ExpectMail(duty, duty)
		n.Ack(answered)

		n.MoveTo(&fakeServerless{}, n.BackUp(sqlite.Snapshot(n.path)))
		expect(n, "the alert that a repeat meets", n.Page("disk full"), open)
		n.Pass(17 * time.Minute)
		n.ExpectMail(backupOperator)

		n.MoveTo(nil, n.BackUp(n.engine.Backup.ConsistentScan(sqlite.Snapshot(n.path))))
		n.Pass(time.Hour)
		n.ExpectMail(manager)
		n.ExpectState(answered, "ACKNOWLEDGED")
	}, threeStages)
}

func TestLeaseFromASweepingRuntimeEndsUnderATimer(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		ann := n.Worker("ann")
		n.MoveTo(nil, n.BackUp(sqlite.Snapshot(n.path)))
		state := func() string { return sure(n.Session(n.ctx, ann.session))(n).State }
		expect(n, "the session", state(), "ACTIVE")
		n.Pass(10 * time.Minute)
		expect(n, "the silent session", state(), "SUSPENDED")
	}, workshop)
}

func TestRestoreGivesAgentsALeaseToFindARunningStack(t *testing.T) {
	withEngine(t, func(n *harness) {
		db1 := n.Host("db1")
		saved := n.BackUp(sqlite.Snapshot(n.path))
		n.MoveOut(&fakeServerless{})
		n.Pass(time.Hour)
		expect(n, "the restore's error", n.Restore(saved), nil)
		n.Sweep()
		expect(n, "the session", sure(n.Session(n.ctx, db1.session))(n).State, "ACTIVE")
	}, workshop)
}

func TestRestoreTakesOnlyAnUnusedStore(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		saved := n.BackUp(sqlite.Snapshot(n.path))
		n.ExpectIn(fmt.Sprint(n.Restore(saved)), "has been put to use")

		n.MoveOut(&fakeServerless{})
		owner := n.With(sure(n.engine.Auth.CreateAdministratorToken(n.ctx))(n))
		sure(owner.SetSecret(n.ctx, "mine", "value"))(n)
		n.ExpectIn(fmt.Sprint(n.Restore(saved)), "has been put to use")
		sure(owner.Secrets(n.ctx, firstPage))(n)

		n.MoveOut(&fakeServerless{})
		owner = n.With(sure(n.engine.Auth.CreateAdministratorToken(n.ctx))(n))
		n.Sweep()
		expect(n, "the error on a bootstrapped store", n.Restore(saved), nil)
		sure(owner.Definition(n.ctx, "AlertSource", "Ops"))(n)
	}, threeStages)
}

// failsLate lets so many commits through.
type failsLate struct {
	store.Store
	commits int
}

func (f *failsLate) Commit(ctx context.Context, writes []store.Write) error {
	f.commits--
	if f.commits < 0 {
		return errors.New("the line is down")
	}
	return f.Store.Commit(ctx, writes)
}

func TestHalfARestoreStopsTheEngineUntilItIsFinished(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(noDigests)
		const alerts = 40
		for i := range alerts {
			n.Page(fmt.Sprint("fire ", i))
		}
		n.ExpectMail(slices.Repeat([]string{duty}, alerts)...)
		saved, other := n.BackUp(sqlite.Snapshot(n.path)), n.BackUp(sqlite.Snapshot(n.path))

		n.MoveOut(&fakeServerless{})
		err := engine.New(engine.Config{Store: &failsLate{n.store, 2}}).Backup.Restore(n.ctx, sqlite.Snapshot(n.path), saved)
		n.ExpectIn(fmt.Sprint(err), "has not finished", "the line is down")
		n.Pass(17 * time.Minute)
		n.ExpectNoMail()
		status, body := n.Send(http.MethodPost, "/v1/alerts", n.token, `{"source": "Ops", "summary": "new"}`)
		expect(n, "the status of a raise ("+body+")", status, http.StatusServiceUnavailable)
		n.ExpectIn(body, "a restore has begun")
		expect(n, "a backup's error", errors.Is(backup.RefuseHalfRestored(sqlite.Snapshot(n.path))(n.ctx, func(store.Item) error { return nil }), records.ErrHalfRestored), true)
		n.ExpectIn(fmt.Sprint(n.Restore(other)), "another backup")

		expect(n, "the second try's error", n.Restore(saved), nil)
		n.Sweep()
		n.ExpectMail(slices.Repeat([]string{backupOperator}, alerts)...)
	}, threeStages)
}

// tornScan reads some records before a change and the others after it.
func (n *harness) tornScan(early func(store.Key) bool, change func()) store.Scan {
	return func(ctx context.Context, visit func(store.Item) error) error {
		part := func(wanted bool) error {
			synctest.Wait()
			return sqlite.Snapshot(n.path)(ctx, func(item store.Item) error {
				if early(item.Key) != wanted {
					return nil
				}
				return visit(item)
			})
		}
		err := part(true)
		change()
		return errors.Join(err, part(false))
	}
}

func TestBackupOfABusyTableGoesOn(t *testing.T) {
	for _, early := range []string{"catalog head", "revision/", " alert", " process", "activity/", "process/", "session/"} {
		t.Run(early, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				id, ann := n.Page("disk full"), n.Worker("ann")
				var chore string
				n.MoveTo(nil, n.BackUp(n.engine.Backup.ConsistentScan(n.tornScan(func(key store.Key) bool { return strings.Contains(key.String(), early) }, func() {
					n.Define("{kind: User, name: cy}")
					n.Ack(id)
					chore = n.Launch("Chore")
					ann.Take("")
				}))))

				n.Define("{kind: User, name: di}")
				sure(n.Definition(n.ctx, "User", "cy"))(n)
				sure(n.Resolve(n.ctx, id))(n)
				n.Pass(10 * time.Minute)
				sure(n.TerminateSessions(n.ctx, sessionsOf(ann)))(n)
				n.ExpectProgress(chore, "ABORTED: Do ABORTED")
			}, workshop)
		})
	}
}

func TestBackupOfABusyTableStillMissesAnAgent(t *testing.T) {
	withEngine(t, func(n *harness) {
		connect := func() {
			sure(n.As(protocol.Subject{Server: "db1"}).OpenSession(n.ctx, protocol.OpenRequest{Name: "db1"}))(n)
		}
		n.MoveTo(nil, n.BackUp(n.engine.Backup.ConsistentScan(n.tornScan(func(key store.Key) bool { return key.Sort == "presence" }, connect))))
		for range 2 {
			n.Pass(5 * time.Minute)
			if open := sure(n.Alerts(n.ctx, "OPEN", firstPage))(n).Items; len(open) != 1 || !strings.HasSuffix(open[0].Summary, "is lost") {
				n.Fatalf("the open alerts are %+v", open)
			}
			connect()
		}
	}, "{kind: ProcessServer, name: db1}")
}

func TestRetentionGivesBackTheSpaceOfResolvedAlerts(t *testing.T) {
	withEngine(t, func(n *harness) {
		open := n.Page("still burning")
		measure := func() (records int, size int64) {
			synctest.Wait()
			sure(n.store.Store.(*sqlite.Store).Purge(n.ctx, time.Now()))(n)
			return n.BackUp(sqlite.Snapshot(n.path)).Records, sure(os.Stat(n.path))(n).Size()
		}
		few, small := measure()
		for i := range 100 {
			raised := sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "fire", Key: fmt.Sprint(i), Details: strings.Repeat("x", 10_000)}))(n)
			sure(n.Resolve(n.ctx, raised.ID))(n)
		}
		n.Pass(50 * time.Minute)
		_, full := measure()
		n.Pass(time.Hour)
		if left, size := measure(); full < small+1e6 || left > few || size > small+full/20 {
			n.Errorf("%d records in %d bytes grew to %d bytes, and then left %d in %d", few, small, full, left, size)
		}
		n.ExpectState(open, "OPEN")
	}, threeStages, "{kind: Settings, name: default, retention: 1h}")
}
