package silences

import (
	"context"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
	"rouse/shared/text"
)

// Key is where the Record is.
func Key() store.Key { return store.Key{Partition: records.EnginePartition, Sort: "silences"} }

const (
	maxSilences     = 150
	maxCommentBytes = 300
	// secondReview is for the alerts that a lagging list hid from the first.
	secondReview = time.Minute
)

// A Record holds the silences that are in force or planned.
type Record struct {
	Silences []alert.Silence `json:"silences"`
	// Reviews are the times at which alerts that exist are held against them.
	Reviews []time.Time `json:"looks,omitzero"`
}

// Add silences from its From, or from now if that is zero, for a time.
func (svc *Service) Add(ctx context.Context, caller access.Caller, silence alert.Silence, lasts time.Duration) (alert.Silence, error) {
	err := caller.NeedSomewhere(catalog.SilenceAdd)
	if err == nil {
		silence.Match, err = alert.ParseMatch(silence.Match)
	}
	if err != nil {
		return silence, err
	}
	silence.ID, silence.By, silence.Applications = svc.db.NewID(), caller.String(), caller.Applications(catalog.SilenceAdd)
	silence.Comment = text.Cut(text.OneLine(silence.Comment), maxCommentBytes)
	return svc.changeSilences(ctx, caller, catalog.SilenceAdd, func(t *records.Tx, record *Record) (alert.Silence, error) {
		added, err := silence.Lasting(lasts, t.Now)
		if err != nil {
			return added, err
		}
		if len(record.Silences) >= maxSilences {
			return added, fault.New(fault.Conflict, "%d silences are in force or planned, which is the limit; one glob can match many servers", maxSilences)
		}
		record.Silences = append(record.Silences, added)
		record.reviewAt(added.From, t.Now)
		return added, nil
	})
}

// End ends a silence now, or cancels one that is planned.
func (svc *Service) End(ctx context.Context, caller access.Caller, id string) (alert.Silence, error) {
	if err := caller.NeedSomewhere(catalog.SilenceEnd); err != nil {
		return alert.Silence{}, err
	}
	return svc.changeSilences(ctx, caller, catalog.SilenceEnd, func(t *records.Tx, record *Record) (alert.Silence, error) {
		i := slices.IndexFunc(record.Silences, func(s alert.Silence) bool { return strings.EqualFold(s.ID, id) })
		if i < 0 {
			return alert.Silence{}, fault.New(fault.NotFound, "no silence %.40q is in force or planned", id)
		}
		ended := record.Silences[i]
		for _, application := range reachOf(ended) {
			if err := caller.Need(catalog.SilenceEnd, application); err != nil {
				return ended, err
			}
		}
		record.Silences, ended.To = slices.Delete(record.Silences, i, i+1), t.Now
		record.reviewAt(t.Now, t.Now)
		return ended, nil
	})
}

func reachOf(silence alert.Silence) []string {
	if len(silence.Applications) == 0 {
		return []string{access.Everywhere}
	}
	return silence.Applications
}

// List lists those in force or planned that may concern the caller, newest first.
func (svc *Service) List(ctx context.Context, caller access.Caller, paging records.Paging) (page records.Page[alert.Silence], err error) {
	if err := caller.NeedSomewhere(catalog.SilenceView); err != nil {
		return page, err
	}
	mayView := func(application string) bool { return caller.Has(catalog.SilenceView, application) }
	t := svc.db.Begin(ctx)
	silences, err := Load(t)
	for _, s := range slices.SortedFunc(slices.Values(silences), func(a, b alert.Silence) int { return strings.Compare(b.ID, a.ID) }) {
		switch {
		case !s.To.After(t.Now), paging.After != "" && s.ID >= paging.After:
		case len(s.Applications) > 0 && !slices.ContainsFunc(s.Applications, mayView):
		case len(page.Items) == paging.Limit:
			page.Next = page.Items[paging.Limit-1].ID
		default:
			page.Items = append(page.Items, s)
		}
	}
	return page, err
}

// Load costs a read only while there are any.
func Load(t *records.Tx) ([]alert.Silence, error) {
	h, err := t.Head()
	if err != nil || !h.SilencedUntil.After(t.Now) {
		return nil, err
	}
	record, err := records.LoadOrZero[Record](t, Key())
	if err != nil {
		return nil, err
	}
	return record.Silences, nil
}

func (svc *Service) changeSilences(ctx context.Context, caller access.Caller, action catalog.Privilege, change func(*records.Tx, *Record) (alert.Silence, error)) (alert.Silence, error) {
	silence, err := records.Transact(ctx, svc.db, func(t *records.Tx) (silence alert.Silence, _ error) {
		h, err := t.Head()
		if err != nil {
			return silence, err
		}
		record, err := records.LoadOrZero[Record](t, Key())
		if err != nil {
			return silence, err
		}
		record.Silences = slices.DeleteFunc(record.Silences, func(s alert.Silence) bool { return !s.To.After(t.Now) })
		if silence, err = change(t, record); err != nil {
			return silence, err
		}
		h.SilencedUntil = time.Time{}
		for _, s := range record.Silences {
			if s.To.After(h.SilencedUntil) {
				h.SilencedUntil = s.To
			}
		}
		t.SaveHead(h)
		Save(t, record)
		return silence, audit.Record(t, caller.String(), action, "silence "+silence.ID, silence.Terms())
	})
	if err == nil {
		svc.db.WakeNow(ctx, Key())
	}
	return silence, err
}

func (b *Record) reviewAt(at, now time.Time) {
	if at.Before(now) {
		at = now
	}
	b.Reviews = append(b.Reviews, at, at.Add(secondReview))
	slices.SortFunc(b.Reviews, time.Time.Compare)
	// Those of cancelled plans must not pile up; a stage checks for itself anyway.
	b.Reviews = b.Reviews[:min(len(b.Reviews), 4*maxSilences)]
}

// Save writes the Record, due at its next review.
func Save(t *records.Tx, record *Record) {
	item := store.Item{Key: Key()}
	if len(record.Reviews) > 0 {
		item.WakeAt = record.Reviews[0]
	}
	records.Put(t, item, record)
}
