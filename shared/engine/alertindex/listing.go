package alertindex

import (
	"context"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
)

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
	if l, err = startListing(ctx, db, search); err != nil || l.Unfinished {
		return l, err
	}
	// The count goes on behind a first page, so that nothing is looked through twice.
	from, count := l.Next, len(l.Items)
	if search.After != "" {
		from, count = "", 0
	}
	if l.Next == "" && search.After == "" {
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

// Resume goes on from the search's After with a listing that was Unfinished, and that had found
// the alerts with some ids. It counts no total.
func Resume(ctx context.Context, db *records.DB, search Search, found []string) (l Listing, err error) {
	if len(found) >= search.Limit {
		return l, fault.New(fault.Invalid, "the search has found a whole page already")
	}
	earlier, err := ReadIDs(ctx, db, search.Filter, found)
	if err != nil {
		return l, err
	}
	search.Limit -= len(earlier)
	l, err = startListing(ctx, db, search)
	l.Items = append(earlier, l.Items...)
	return l, err
}

func startListing(ctx context.Context, db *records.DB, search Search) (Listing, error) {
	page, err := List(ctx, db, search)
	// A page of large alerts is full before its limit.
	endsOnAlert := len(page.Items) > 0 && strings.HasSuffix(page.Next, page.Items[len(page.Items)-1].ID)
	return Listing{Page: page, Unfinished: page.Next != "" && len(page.Items) < search.Limit && !endsOnAlert}, err
}
