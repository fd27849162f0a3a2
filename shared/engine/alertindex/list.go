package alertindex

import (
	"cmp"
	"context"
	"slices"

	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/engine/records"
)

// lookAhead is how many entries a full page looks through, to learn whether it is the last.
const lookAhead = 1000

// A Search selects a page of alerts.
type Search struct {
	Filter
	Order Order
	records.Paging
	// Match, if set, picks by what only the alert itself says.
	Match func(*alert.Alert) bool
	// Reach is how many entries of the index it may go through, if that is fewer than usual.
	Reach int
}

// List returns a page of alerts. One that is not full and has a Next has reached its bounds.
func List(ctx context.Context, db *records.DB, search Search) (page records.Page[*alert.Alert], err error) {
	s := newFinder(db, search.Filter, search.Order)
	s.entriesLeft = cmp.Or(search.Reach, s.entriesLeft)
	if err := s.seek(search.After); err != nil {
		return page, err
	}
	bytes, last := 0, search.After
	full := func() bool { return len(page.Items) == search.Limit || bytes >= records.MaxPageBytes }
	for reads := 0; !full() && reads < records.MaxPageReads; {
		wanted := min(search.Limit-len(page.Items), records.MaxPageReads-reads)
		if search.Match != nil {
			wanted = min(max(wanted, records.ParallelReads), records.MaxPageReads-reads)
		}
		matches, err := collect(ctx, s.each, wanted)
		if err != nil {
			return page, err
		}
		for batch := range slices.Chunk(matches, records.ParallelReads) {
			read, err := readAlerts(ctx, db, s.lists, idsOf(batch))
			if err != nil {
				return page, err
			}
			for i, stored := range read {
				if full() {
					page.Next = last
					return page, nil
				}
				if search.keeps(stored) {
					page.Items, bytes = append(page.Items, stored.alert), bytes+stored.bytes
				}
				last = batch[i].cursor()
			}
		}
		if len(matches) < wanted {
			page.Next = s.cursor()
			return page, nil
		}
		reads += wanted
	}
	s.entriesLeft, s.readsLeft = min(s.entriesLeft, lookAhead), min(s.readsLeft, records.ParallelReads)
	following, err := collect(ctx, s.each, 1)
	if err != nil {
		return page, err
	}
	if len(following) > 0 || !s.done() {
		page.Next = last
	}
	return page, nil
}

// Read returns the alerts of some entries, but for those that no longer pass the filter.
func Read(ctx context.Context, db *records.DB, filter Filter, entries []Entry) (alerts []*alert.Alert, err error) {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ReadIDs(ctx, db, filter, ids)
}

// ReadIDs is Read for full ids, which may be malformed.
func ReadIDs(ctx context.Context, db *records.DB, filter Filter, typed []string) (alerts []*alert.Alert, err error) {
	ids := make([]string, len(typed))
	for i, id := range typed {
		ids[i] = records.CanonicalID(id)
	}
	read, err := readAlerts(ctx, db, filter.lists(), ids)
	for _, stored := range read {
		if filter.keeps(stored) {
			alerts = append(alerts, stored.alert)
		}
	}
	return alerts, err
}

// keeps asks again of the alert itself, since the index may lag.
func (f Filter) keeps(stored storedAlert) bool {
	return stored.alert != nil && f.mayView(stored.alert) && f.sieve().confirms(stored.alert, &stored.entry.Facts) &&
		(f.Keep == nil || f.Keep(stored.entry)) && f.Words.Matches(alertquery.FieldsOf(stored.alert))
}

func (s Search) keeps(stored storedAlert) bool {
	return s.Filter.keeps(stored) && (s.Match == nil || s.Match(stored.alert))
}

func idsOf(matches []match) []string {
	ids := make([]string, len(matches))
	for i, m := range matches {
		ids[i] = m.ID
	}
	return ids
}
