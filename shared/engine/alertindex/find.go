package alertindex

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
	"rouse/shared/text"
	"rouse/shared/times"
)

const (
	// maxListedParts is more than the timelines of a few alerts have in a list of short ids.
	maxListedParts     = 2000
	candidateNameChars = 60
	// listedAtLeast allows for a retention that was shorter when an alert was raised.
	listedAtLeast = 24 * time.Hour
)

// lookalikes are the letters that ids leave out, because they are mistaken for digits.
var lookalikes = strings.NewReplacer("O", "0", "I", "1", "L", "1")

// Find returns the alert with an id, or with one that ends in it. A short id is looked for only
// among the alerts that the caller may view or has the privilege on, so it gives no other away.
// The caller of Find still has to check the privilege.
func Find(t *records.Tx, caller access.Caller, privilege catalog.Privilege, typed string) (*alert.Alert, error) {
	typed = strings.TrimSpace(typed)
	end := lookalikes.Replace(strings.ToUpper(typed))
	shortest := len(alert.ShortID(ulid.Zero.String()))
	switch {
	case len(end) >= ulid.EncodedSize || strings.Trim(end, ulid.Encoding) != "":
		return lifecycle.NeedAlert(t, typed)
	case len(end) < shortest:
		return nil, fault.New(fault.NotFound, "there is no alert %q; give its id, or at least the last %d characters of it", typed, shortest)
	}
	ids, err := idsEndingIn(t, end)
	if err != nil {
		return nil, err
	}
	var candidates []*alert.Alert
	for _, id := range ids {
		a, err := lifecycle.LoadAlert(t, lifecycle.AlertKey(id))
		if err != nil {
			return nil, err
		}
		if a != nil && (Filter{Viewer: &caller}.mayView(a) || caller.Has(privilege, a.Application)) {
			candidates = append(candidates, a)
		}
	}
	switch len(candidates) {
	case 0:
		return nil, fault.New(fault.NotFound, "there is no alert %q that you may view", typed)
	case 1:
		return candidates[0], nil
	}
	return nil, ambiguous(caller, typed, candidates)
}

func ambiguous(caller access.Caller, typed string, candidates []*alert.Alert) error {
	lines := make([]string, len(candidates))
	for i, a := range candidates {
		shown := lifecycle.ShownTo(caller, a)
		lines[i] = strings.TrimSpace(fmt.Sprintf("%s %s %s", shown.ID, shown.State, text.CutChars(text.OneLine(shown.Summary), candidateNameChars)))
	}
	return fault.New(fault.Conflict, "%q is the end of the ids of %d alerts; give one in full:\n%s", typed, len(candidates), strings.Join(lines, "\n"))
}

func idsEndingIn(t *records.Tx, end string) ([]string, error) {
	ids, err := listedIDs(t.Ctx, t.DB, end)
	if err != nil || len(ids) > 0 {
		return ids, err
	}
	migrated, err := records.Migrated(t, Step)
	if err != nil {
		return nil, err
	}
	if !migrated {
		return scanIDs(t.Ctx, t.DB, alert.States(), "", end)
	}
	// An alert that stays unresolved can outlive the first part of its timeline.
	expiry, err := t.Expiry()
	if err != nil {
		return nil, err
	}
	var oldEnough ulid.ULID
	if err := oldEnough.SetTime(ulid.Timestamp(t.Now.Add(-min(expiry.Sub(t.Now), listedAtLeast)))); err != nil {
		return nil, err
	}
	return scanIDs(t.Ctx, t.DB, Unresolved(), oldEnough.String(), end)
}

// listedIDs reads the list of a short id.
func listedIDs(ctx context.Context, db *records.DB, end string) (ids []string, err error) {
	name := lifecycle.ShortIDList(alert.ShortID(end))
	parts, err := db.Store.List(ctx, name, store.Range{Limit: maxListedParts})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", name, err)
	}
	for _, part := range parts {
		if id := records.IDOf(part.Key); strings.HasSuffix(id, end) {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids), nil
}

// scanIDs goes through the index of some states, below an id if one is given. It reads no alert.
func scanIDs(ctx context.Context, db *records.DB, states []alert.State, below, end string) (ids []string, err error) {
	all := newMerger(db, Newest.passes(Filter{States: states, Grouping: GroupsAndMembers}.lists(), nil)[0], below)
	var entries []ranked
	for seen := 0; seen < MaxEntries; seen += len(entries) {
		if entries, err = all.take(ctx, entries, maxStride); len(entries) == 0 {
			return ids, err
		}
		for _, e := range entries {
			if strings.HasSuffix(e.id, end) {
				ids = append(ids, e.id)
			}
		}
	}
	return ids, nil
}

// WithID narrows a filter to the alert or group whose id is the filter's one word, or ends in it,
// so that no other is read. It leaves the filter as it is unless there is just one.
func (f Filter) WithID(ctx context.Context, db *records.DB) (Filter, error) {
	end := lookalikes.Replace(strings.ToUpper(f.Words.OnlyWord()))
	if len(end) < len(alert.ShortID(ulid.Zero.String())) || len(end) > ulid.EncodedSize || strings.Trim(end, ulid.Encoding) != "" {
		return f, nil
	}
	ids, err := listedIDs(ctx, db, end)
	if err != nil {
		return f, err
	}
	if len(end) == ulid.EncodedSize {
		ids = []string{end}
	}
	if len(ids) != 1 {
		return f, nil
	}
	a, err := lifecycle.LoadAlert(db.Begin(ctx), lifecycle.AlertKey(ids[0]))
	if a == nil || !f.mayView(a) {
		return f, err
	}
	made := alertrank.Facts{ID: a.ID}.RaisedAt()
	f.Grouping, f.Since, f.Until = GroupsAndMembers, times.Later(f.Since, made), times.Earlier(f.Until, made.Add(time.Millisecond))
	f.Words, err = alertquery.Parse(a.ID)
	return f, err
}
