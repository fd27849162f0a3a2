package alertindex

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const (
	// shortList is the length below which a list of unresolved alerts is read once, whole,
	// instead of band by band. Outside a storm they all are.
	shortList = 200

	// A run asks the index for what is wanted, and then for more each time, up to maxStride.
	maxStride    = 5000
	strideGrowth = 8
)

// A listReader reads one list for one request.
type listReader struct {
	list
	// probed says that it has been tried whether the list is short. If it is, whole has its ranks.
	probed, short bool
	whole         []string
}

// A ranked is an entry that has not been parsed yet.
type ranked struct {
	id, rank string
	list     *list
}

func (r ranked) entry() (e Entry) {
	e.Facts, e.known = alertrank.Parse(r.rank)
	e.list = *r.list
	return e
}

// A run is the ranks of one list that start alike, and so are in the order of their ids.
type run struct {
	reader *listReader
	// prefix is a band, alertrank.Unbanded, or empty for the resolved alerts.
	prefix string
	// ahead has been read and not taken, and head is its first id. ended says that no more follow it.
	ahead  []string
	head   string
	ended  bool
	stride int
}

func (r *run) hold(ranks []string) {
	r.ahead, r.head = ranks, ""
	if len(ranks) > 0 {
		r.head = alertrank.IDOf(ranks[0])
	}
}

func (r *run) needsRead() bool { return len(r.ahead) == 0 && !r.ended }

// A merger gives the entries of some bands of some lists, newest first.
type merger struct {
	db *records.DB
	// byList has the runs of each list. The unbanded one, whose alerts may be of any severity, is first.
	byList [][]*run
	// after is the id that was taken last.
	after string
}

func newMerger(db *records.DB, p pass, after string) *merger {
	m := &merger{db: db, after: after}
	if len(p.bands) == 0 {
		return m
	}
	for _, reader := range p.readers {
		prefixes := append([]string{alertrank.Unbanded}, p.bands...)
		if reader.State == alert.Resolved {
			prefixes = []string{""}
		}
		runs := make([]*run, len(prefixes))
		for i, prefix := range prefixes {
			runs[i] = &run{reader: reader, prefix: prefix}
		}
		m.byList = append(m.byList, runs)
	}
	return m
}

// dropUnbanded leaves out the rest of the unresolved alerts that have no band yet.
func (m *merger) dropUnbanded() {
	for _, runs := range m.byList {
		if first := runs[0]; first.prefix == alertrank.Unbanded {
			first.ahead, first.ended = nil, true
		}
	}
}

// take returns the next entries, in the room given. There are none only at the end. wanted is
// how many the caller expects to need.
func (m *merger) take(ctx context.Context, room []ranked, wanted int) ([]ranked, error) {
	for taken := room[:0]; ; {
		live, err := m.fill(ctx, wanted)
		if err != nil || len(live) == 0 {
			return nil, err
		}
		held := 0
		for _, r := range live {
			held += len(r.ahead)
		}
		taken = slices.Grow(taken, held)
		// What follows the last that a run has read may be newer than what the others hold.
		for runOut := false; !runOut; {
			newest := live[0]
			for _, r := range live[1:] {
				if r.head > newest.head {
					newest = r
				}
			}
			// An alert that moves while the lists are read can be seen twice.
			if newest.head != m.after {
				m.after, taken = newest.head, append(taken, ranked{newest.head, newest.ahead[0], &newest.reader.list})
			}
			newest.hold(newest.ahead[1:])
			runOut = len(newest.ahead) == 0
		}
		if len(taken) > 0 {
			return taken, nil
		}
	}
}

// fill reads on in each run that has run out, and returns those that have more.
func (m *merger) fill(ctx context.Context, wanted int) (live []*run, err error) {
	behind := slices.DeleteFunc(slices.Clone(m.byList), func(runs []*run) bool { return !slices.ContainsFunc(runs, (*run).needsRead) })
	err = records.Each(ctx, behind, func(ctx context.Context, runs []*run) error {
		// The bands are read again after the unbanded, so that an alert which the migration has moved meanwhile is not missed.
		again := runs[0].needsRead()
		for _, r := range runs {
			if !again && !r.needsRead() {
				continue
			}
			if err := m.read(ctx, r, wanted); err != nil {
				return fmt.Errorf("listing %s: %w", r.reader.name, err)
			}
		}
		return nil
	})
	return slices.DeleteFunc(slices.Concat(m.byList...), func(r *run) bool { return len(r.ahead) == 0 }), err
}

func (m *merger) read(ctx context.Context, r *run, wanted int) (err error) {
	reader := r.reader
	if reader.State != alert.Resolved && !reader.probed {
		if reader.whole, err = store.Ranks(ctx, m.db.Store, reader.name, store.Range{Limit: shortList, Descending: true}); err != nil {
			return err
		}
		reader.probed, reader.short = true, len(reader.whole) < shortList
	}
	r.stride = min(max(wanted+1, r.stride*strideGrowth), maxStride)
	within := store.Range{Prefix: r.prefix, Limit: r.stride, Descending: true}
	if m.after != "" {
		within.After = strings.TrimPrefix(r.prefix, alertrank.Unbanded) + m.after
	}
	if reader.short {
		r.ended = true
		r.hold(slices.DeleteFunc(slices.Clone(reader.whole), func(rank string) bool {
			return !strings.HasPrefix(rank, r.prefix) || within.After != "" && rank >= within.After
		}))
		return nil
	}
	ranks, err := store.Ranks(ctx, m.db.Store, reader.name, within)
	r.ended = len(ranks) < within.Limit
	r.hold(ranks)
	return err
}
