package sessions

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/store"
)

// News is what a sync tells a session.
type News struct {
	Session *session.Session
	// Activities are offered to or held by it.
	Activities []*process.Activity
	// Checks are those of its server, if it is a server's.
	Checks []catalog.Check
	// Secrets changes whenever a secret does.
	Secrets int
	// Standby says that this unit is not ONLINE.
	Standby    bool
	NextSyncIn time.Duration
	Now        time.Time

	longestHold time.Duration
	topics      []string
}

// Sync renews a session's lease and gathers its news. If the runtime can, it
// waits for news that is worth telling, and then asks for the next sync at once.
func (svc *Service) Sync(ctx context.Context, caller access.Caller, id string, wait time.Duration, worthTelling func(News) bool) (News, error) {
	news, err := svc.gather(ctx, caller, id, true)
	if err != nil || wait <= 0 || !svc.holdSyncs || news.Session.State == session.Terminated {
		return news, err
	}
	notified, stop := svc.db.Notifier.Listen(news.topics)
	defer stop()
	timeout := time.NewTimer(min(wait, news.longestHold))
	defer timeout.Stop()
	// The first gathering came before a commit could notify it, and is not relied on.
	for waited := false; ; {
		topics := news.topics
		if news, err = svc.gather(ctx, caller, id, false); err != nil {
			return news, err
		}
		if waited || news.Session.Probed() || worthTelling(news) || !slices.Equal(topics, news.topics) {
			news.NextSyncIn = syncAgainIn
			return news, nil
		}
		select {
		case <-notified:
		case <-timeout.C:
			waited = true
		case <-svc.db.Notifier.Closed():
			news.Now = svc.db.Now()
			return news, nil
		case <-ctx.Done():
			return news, ctx.Err()
		}
	}
}

// A held sync is followed by the next after syncAgainIn, and is never held past
// longestHold, which proxies allow.
const (
	syncAgainIn = 100 * time.Millisecond
	longestHold = 30 * time.Second
)

// gather is called all day, so its reads may be stale, and it seldom writes. A
// claim reads it all again. arriving says that the request has just come, and so shows
// that its client is alive, as one that is being held does not.
func (svc *Service) gather(ctx context.Context, caller access.Caller, id string, arriving bool) (News, error) {
	t := svc.db.BeginStale(ctx)
	current, err := t.Catalog()
	if err != nil {
		return News{}, err
	}
	if current.Admit(caller) != nil {
		// Its server may be too new to be seen.
		t = svc.db.Begin(ctx)
		if err := t.Admit(caller); err != nil {
			return News{}, err
		}
		current = t.Revision
	}
	lease := current.Settings().Lease()
	s, err := syncedSession(t, caller, id, lease)
	if err != nil {
		return News{}, err
	}
	if arriving && s.Probed() {
		if s, err = answerProbe(ctx, svc.db, caller, id); err != nil {
			return News{}, err
		}
	}
	news := News{
		Session: s, Standby: t.NeedOnline() != nil,
		NextSyncIn: jitter(min(svc.syncEvery, lease/3)), longestHold: jitter(min(longestHold, lease/3)),
		topics: []string{records.HeadKey().Partition, lifecycle.SessionKey(s.ID).Partition},
	}
	if server := current.Server(s.Owner.Name); server != nil && s.Owner.Kind == catalog.KindServer {
		h, err := t.Head()
		if err != nil {
			return News{}, err
		}
		news.Checks, news.Secrets = current.AgentChecks(server), h.Secrets
	}
	var places []catalog.Ref
	if s.State == session.Active && !news.Standby {
		if places, err = placesOf(t, caller); err != nil {
			return News{}, err
		}
	}
	for _, place := range places {
		news.topics = append(news.topics, lifecycle.WorkList(place))
	}
	news.Activities, err = workOf(t, caller, s, places)
	news.Now = svc.db.Now()
	return news, err
}

// syncedSession stores a plain heartbeat from t's stale read, which is
// safe because the write is conditional. Any other change reads it all again.
func syncedSession(t *records.Tx, caller access.Caller, id string, lease time.Duration) (*session.Session, error) {
	s, err := lifecycle.OwnSession(t, caller, id)
	switch {
	case fault.Is(err, fault.NotFound) || fault.Is(err, fault.Conflict): // It, or its agent, may be too new to be seen.
	case err != nil:
		return nil, err
	case len(t.Changes()) > 0: // A STANDBY has overtaken it.
	case !s.NeedsRenewal(lease, t.Now):
		return s, nil
	case s.Connected():
		s.Renew(lease, t.Now)
		if err := lifecycle.SaveSession(t, s); err != nil {
			return nil, err
		}
		if err := t.Commit(); !errors.Is(err, store.ErrConflict) {
			return s, err
		}
	}
	return renew(t.Ctx, t.DB, caller, id, lease)
}

func renew(ctx context.Context, db *records.DB, caller access.Caller, id string, lease time.Duration) (*session.Session, error) {
	return records.Transact(ctx, db, func(t *records.Tx) (*session.Session, error) {
		s, err := lifecycle.OwnSession(t, caller, id)
		if err != nil || !s.NeedsRenewal(lease, t.Now) {
			return s, err
		}
		s.Renew(lease, t.Now)
		return s, lifecycle.SaveSession(t, s)
	})
}

// placesOf returns the places that offer work to the caller.
func placesOf(t *records.Tx, caller access.Caller) ([]catalog.Ref, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	h, err := t.Head()
	if err != nil {
		return nil, err
	}
	places := []catalog.Ref{{}}
	if caller.Kind == catalog.KindServer {
		places[0] = caller.Ref()
	}
	for _, queue := range current.QueuesOf(caller.Ref()) {
		if !slices.Contains(h.HeldQueues, queue) {
			places = append(places, catalog.Ref{Kind: catalog.KindQueue, Name: queue})
		}
	}
	return places, nil
}

// workOf reads each activity as last committed. The lists and the session may
// lag, so only an event tells a client that it has lost one.
func workOf(t *records.Tx, caller access.Caller, s *session.Session, places []catalog.Ref) ([]*process.Activity, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	ids := slices.Clone(s.Held)
	for _, place := range places {
		offered, err := processes.OffersTo(t.Ctx, t.DB, caller, place, current.Catalog)
		if err != nil {
			return nil, err
		}
		ids = append(ids, offered...)
	}
	slices.Sort(ids)
	fresh := t.DB.Begin(t.Ctx)
	var work []*process.Activity
	for _, id := range slices.Compact(ids) {
		activity, err := records.Load[process.Activity](fresh, lifecycle.ActivityKey(process.SplitActivityID(id)))
		switch {
		case err != nil:
			return nil, err
		case activity == nil:
		case activity.State == process.Ready && slices.Contains(places, activity.Place()) && session.MayTake(caller, activity, current.Catalog),
			activity.State == process.Active && activity.Holder.Session == s.ID && s.Keeps(activity.ID(), activity.Holder.SuspendAction == process.Retain):
			work = append(work, activity)
		}
	}
	return work, nil
}

// jitter spreads clients that started together, by a tenth either way.
func jitter(d time.Duration) time.Duration {
	return (d*9/10 + rand.N(d/5+1)).Truncate(time.Millisecond)
}

// ChecksIn is ForAgent for the server that a sync was answered for.
func (svc *Service) ChecksIn(ctx context.Context, news News) ([]checks.AgentCheck, error) {
	return checks.WithSecrets(svc.db.Begin(ctx), news.Checks, news.Session.Incarnation, true)
}

// Drain answers the syncs that are being held, and holds no more, so that the
// runtime can stop.
func (svc *Service) Drain() { svc.db.Notifier.Close() }
