package alertindex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/alertrank"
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

// A Listing is a page of alerts for a person to look at.
type Listing struct {
	records.Page[*alert.Alert]
	// Total counts the alerts of all its pages, unless it is Unfinished.
	Total Total
	// Unfinished says that it reached its bounds before it was full, so Next goes on with the same page.
	Unfinished bool
}

// LookedBackTo is when the last alert was raised that an Unfinished listing looked at. It may be zero.
func (l Listing) LookedBackTo() time.Time {
	if len(l.Next) < ulid.EncodedSize {
		return time.Time{}
	}
	return alertrank.Facts{ID: alertrank.IDOf(l.Next)}.RaisedAt()
}

// ListAndCount is List with a total. Since that sees what follows the page, a Next leads to an
// empty page only if the total stopped at its bounds.
func ListAndCount(ctx context.Context, db *records.DB, search Search) (l Listing, err error) {
	if l.Page, err = List(ctx, db, search); err != nil {
		return l, err
	}
	// The count goes on behind a first page, so that nothing is looked through twice.
	from, count := l.Next, len(l.Items)
	if search.After != "" {
		from, count = "", 0
	}
	endsOnAlert := len(l.Items) > 0 && strings.HasSuffix(l.Next, l.Items[len(l.Items)-1].ID)
	switch {
	case l.Next != "" && len(l.Items) < search.Limit && !endsOnAlert:
		l.Unfinished = true
		return l, nil
	case l.Next == "" && search.After == "":
		l.Total = Shown(count)
		return l, nil
	}
	last := match{}
	complete, err := visitFrom(ctx, db, search.Filter, search.Order, from, func(m *match) bool {
		count++
		last.pass, last.ID = m.pass, m.ID
		return count <= MaxShown
	})
	l.Total = Shown(count)
	l.Total.AtLeast = l.Total.AtLeast || !complete
	if !l.Total.AtLeast && (last.ID == "" || last.cursor() == l.Next) {
		l.Next = ""
	}
	return l, err
}

// Read returns the alerts of some entries, but for those that no longer pass the filter.
func Read(ctx context.Context, db *records.DB, filter Filter, entries []Entry) (alerts []*alert.Alert, err error) {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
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
