package alertindex

import (
	"context"
	"strconv"

	"rouse/shared/engine/records"
)

const (
	// MaxUnmigrated is how many alerts a count reads because their ranks lack the facts that it needs.
	MaxUnmigrated = 10_000
	// MaxShown is where a total stops that is only shown beside a list.
	MaxShown = 10_000
)

// A Total is a number of alerts.
type Total struct {
	N int
	// AtLeast says that the count stopped at its bounds, so there may be more.
	AtLeast bool
}

func (t Total) String() string {
	if t.AtLeast {
		return strconv.Itoa(t.N) + "+"
	}
	return strconv.Itoa(t.N)
}

// Shown returns a number as a total that stops at MaxShown.
func Shown(n int) Total { return Total{N: min(n, MaxShown), AtLeast: n > MaxShown} }

// Visit gives the entries that pass the filter to visit, until that returns false. complete
// is false if it stopped at its bounds instead.
func Visit(ctx context.Context, db *records.DB, filter Filter, order Order, visit func(Entry) bool) (complete bool, err error) {
	return visitFrom(ctx, db, filter, order, "", func(m *match) bool { return visit(m.Entry) })
}

func visitFrom(ctx context.Context, db *records.DB, filter Filter, order Order, cursor string, visit func(*match) bool) (complete bool, err error) {
	f := newFinder(db, filter, order)
	// To stop in the first severity would leave out all of the others.
	f.maxDescribed, f.skips = MaxUnmigrated, order == Worst
	if err := f.seek(cursor); err != nil {
		return false, err
	}
	more := true
	err = f.each(ctx, shortList, func(m *match) bool {
		more = visit(m)
		return more
	})
	return err == nil && (!more || f.done() && f.skippedFrom == ""), err
}

// Count counts the alerts that pass the filter.
func Count(ctx context.Context, db *records.DB, filter Filter) (Total, error) {
	counts, complete, err := CountBy(ctx, db, filter, func(Entry) struct{} { return struct{}{} })
	return Total{N: counts[struct{}{}], AtLeast: !complete}, err
}

// CountBy counts them for each key.
func CountBy[Key comparable](ctx context.Context, db *records.DB, filter Filter, key func(Entry) Key) (counts map[Key]int, complete bool, err error) {
	counts = map[Key]int{}
	complete, err = Visit(ctx, db, filter, Worst, func(e Entry) bool {
		counts[key(e)]++
		return true
	})
	return counts, complete, err
}
