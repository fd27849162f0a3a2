package alertindex

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

const (
	// MaxEntries is how many entries of the index one count or one page goes through on AWS.
	MaxEntries = 100_000
	// localEntries is the same on one binary, which reads them a hundred times as fast.
	localEntries = 250_000
)

// An Order is one in which alerts are listed.
type Order int

// The orders.
const (
	// Newest is by id alone. Its cursor is an id.
	Newest Order = iota
	// Worst has the unresolved alerts by severity and then the resolved ones, each newest first.
	Worst
)

// A pass goes through some bands of some lists, newest first. An order is a run of passes.
type pass struct {
	// name starts the cursors that are within it.
	name    string
	readers []*listReader
	bands   []string
}

// resolvedPass is the name of the last pass of Worst. Its others are named for their bands.
const resolvedPass = "r"

// passes leaves out the bands of other severities, if some are given.
func (o Order) passes(lists []list, severities []catalog.Severity) (passes []pass) {
	var unresolved, resolved []*listReader
	for _, l := range lists {
		if l.State == alert.Resolved {
			resolved = append(resolved, &listReader{list: l})
		} else {
			unresolved = append(unresolved, &listReader{list: l})
		}
	}
	var bands []string
	for _, severity := range catalog.Severities() {
		p := pass{name: alertrank.Band(severity), readers: unresolved}
		if len(severities) == 0 || slices.Contains(severities, severity) {
			p.bands = []string{p.name}
		}
		bands, passes = append(bands, p.bands...), append(passes, p)
	}
	if o == Newest {
		return []pass{{readers: slices.Concat(unresolved, resolved), bands: bands}}
	}
	return append(passes, pass{name: resolvedPass, readers: resolved, bands: bands})
}

// A scanner gives the entries that pass a filter, in an order.
type scanner struct {
	db      *records.DB
	filter  Filter
	lists   []list
	visible func(*Entry) bool
	sieve   *sieve
	// Its ids are from oldest and below newest, either of which may be empty.
	oldest, newest string

	// passes are those that are left. In the first, after is the id that was looked at last,
	// ahead has the entries that follow it, and the merger has the rest.
	passes      []pass
	after       string
	ahead, room []ranked
	merger      *merger

	entriesLeft int
	// described has up to maxDescribed entries, whose alerts were read for their facts. One
	// that has left the lists is zero.
	described    map[string]Entry
	maxDescribed int
	// skips says that it passes over those that it cannot describe, instead of stopping.
	// skippedFrom is the newest of them.
	skips       bool
	skippedFrom string
}

// A match is an entry, with the cursor that goes on behind it.
type match struct {
	Entry
	pass string
}

func (m match) cursor() string { return m.pass + m.ID }

func newScanner(db *records.DB, filter Filter, order Order) *scanner {
	lists := filter.lists()
	s := &scanner{
		db: db, filter: filter, lists: lists, visible: filter.visibility(), sieve: filter.sieve(),
		passes: order.passes(lists, filter.Severities), entriesLeft: MaxEntries, described: map[string]Entry{}, maxDescribed: records.MaxPageReads,
	}
	s.oldest, s.newest = filter.ids()
	if db.LongRunning {
		s.entriesLeft = localEntries
	}
	return s
}

// seek starts the scanner behind a cursor.
func (s *scanner) seek(cursor string) error {
	if cursor == "" {
		return nil
	}
	for i, p := range s.passes {
		id, within := strings.CutPrefix(cursor, p.name)
		if within && (id == "" || id == records.CanonicalID(id)) {
			s.passes, s.after = s.passes[i:], id
			return nil
		}
	}
	return fault.New(fault.Invalid, "the cursor is not one of this list")
}

// done reports whether every entry has been looked at.
func (s *scanner) done() bool { return len(s.passes) == 0 }

// cursor goes on from where the scanner is. It is empty once that is done.
func (s *scanner) cursor() string {
	if s.done() {
		return ""
	}
	return s.passes[0].name + s.after
}

// each gives the next matches to visit, which must not keep them, until that returns false or
// the scanner is done or has reached its bounds. wanted is how many visit expects to need.
func (s *scanner) each(ctx context.Context, wanted int, visit func(*match) bool) (err error) {
	for m := new(match); !s.done(); {
		if len(s.ahead) == 0 {
			if err := s.advance(ctx, wanted); err != nil {
				return err
			}
			continue
		}
		id := s.ahead[0].id
		if id < s.oldest {
			s.endPass()
			continue
		}
		if s.entriesLeft == 0 {
			return nil
		}
		m.Entry, m.pass = s.ahead[0].entry(), s.passes[0].name
		if s.lacksFacts(&m.Entry) {
			switch _, described := s.described[id]; {
			case described || len(s.described) < s.maxDescribed:
				if m.Entry, err = s.describe(ctx); err != nil {
					return err
				}
			case s.skips:
				s.skippedFrom, m.Entry = max(s.skippedFrom, id), Entry{}
			default:
				return nil
			}
		}
		s.after, s.ahead, s.entriesLeft = id, s.ahead[1:], s.entriesLeft-1
		if s.keeps(&m.Entry) && !visit(m) {
			return nil
		}
	}
	return nil
}

func (s *scanner) keeps(e *Entry) bool {
	return e.known && s.visible(e) && s.sieve.passes(&e.Facts) && slices.Contains(s.passes[0].bands, alertrank.Band(e.Severity)) &&
		(s.filter.Keep == nil || s.filter.Keep(*e))
}

// lacksFacts reports an entry whose alert must be read, to learn whether it passes.
func (s *scanner) lacksFacts(e *Entry) bool {
	return !e.known || s.sieve.needsAlert(&e.Facts) && s.visible(e)
}

// advance reads on in this pass, or goes to the next.
func (s *scanner) advance(ctx context.Context, wanted int) (err error) {
	if s.merger == nil {
		s.merger = newMerger(s.db, s.passes[0], lower(s.after, s.newest))
	}
	if s.after != "" && s.after <= s.skippedFrom {
		s.merger.dropUnbanded()
	}
	if s.ahead, err = s.merger.take(ctx, s.room, min(wanted, s.entriesLeft)); err != nil {
		return err
	}
	if len(s.ahead) == 0 {
		s.endPass()
	} else {
		s.room = s.ahead
	}
	return nil
}

func (s *scanner) endPass() { s.passes, s.after, s.ahead, s.merger = s.passes[1:], "", nil, nil }

// describe returns the next entry with the facts that its rank lacks. It reads those of the
// entries behind it at the same time.
func (s *scanner) describe(ctx context.Context) (Entry, error) {
	id := s.ahead[0].id
	if e, described := s.described[id]; described {
		return e, nil
	}
	var ids []string
	for _, r := range s.ahead[:min(len(s.ahead), records.ParallelReads, s.maxDescribed-len(s.described))] {
		if _, described := s.described[r.id]; !described && s.lacksFacts(new(r.entry())) {
			ids = append(ids, r.id)
		}
	}
	read, err := readAlerts(ctx, s.db, s.lists, ids)
	for i, stored := range read {
		s.described[ids[i]] = stored.entry
	}
	return s.described[id], err
}

// A storedAlert is an alert as it was read. It is zero if the alert has left the lists.
type storedAlert struct {
	alert *alert.Alert
	entry Entry
	bytes int
}

func readAlerts(ctx context.Context, db *records.DB, lists []list, ids []string) ([]storedAlert, error) {
	members := make([]store.Member, len(ids))
	for i, id := range ids {
		members[i].Key = lifecycle.AlertKey(id)
	}
	items, err := db.ReadAll(ctx, members)
	if err != nil {
		return nil, err
	}
	read, now := make([]storedAlert, len(items)), db.Now()
	for i, item := range items {
		in := slices.IndexFunc(lists, func(l list) bool { return l.name == item.List })
		if in < 0 || records.Expired(item, now) {
			continue
		}
		a, err := records.Decode[alert.Alert](item)
		if err != nil {
			return nil, err
		}
		read[i] = storedAlert{alert: a, entry: Entry{Facts: alertrank.FactsOf(a), list: lists[in], known: true}, bytes: len(item.Value)}
	}
	return read, nil
}
