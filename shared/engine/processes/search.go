package processes

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/store"
)

// A search ends its page early after so many ranks, or so many records, to stay within a request.
const (
	maxRanksSearched   = 200_000
	maxRecordsSearched = 10_000
	ranksAtOnce        = 5000
)

// A Filter selects processes. An empty field selects all.
type Filter struct {
	Definition string
	// Server is the one that a process was started for, or that any of its activities went to.
	Server string
	// State is ACTIVE, COMPLETED or ABORTED. Like the names, it may be in any letter case.
	State string
}

// List lists processes, newest first.
func (svc *Service) List(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[*Run], error) {
	return svc.Search(ctx, caller, Filter{}, paging)
}

// Search lists the processes that match, newest first. A page is short only at the end of the
// list, or if it is very large, or after more than one request can look through.
func (svc *Service) Search(ctx context.Context, caller access.Caller, filter Filter, paging records.Paging) (page records.Page[*Run], err error) {
	if err := caller.NeedSomewhere(catalog.ProcessView); err != nil {
		return page, err
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return page, err
	}
	m, err := newMatcher(caller, filter, current.Catalog)
	if err != nil {
		return page, err
	}
	found, err := svc.find(ctx, m, paging)
	if err != nil {
		return page, err
	}
	size := 0
	for batch := range slices.Chunk(found.Items, records.ParallelReads) {
		if err := records.Each(ctx, batch, svc.complete); err != nil {
			return page, err
		}
		for _, run := range batch {
			if size >= records.MaxPageBytes {
				page.Next = page.Items[len(page.Items)-1].ID
				return page, nil
			}
			page.Items, size = append(page.Items, run), size+run.size
		}
	}
	page.Next = found.Next
	return page, nil
}

// find gives a page a Next only if another match follows it, or if it had to stop looking.
func (svc *Service) find(ctx context.Context, m matcher, paging records.Paging) (page records.Page[*Run], err error) {
	r := store.Range{After: paging.After, Limit: paging.Limit + 1, Descending: true}
	size, read, now := 0, 0, svc.db.Now()
	for searched := 0; searched < maxRanksSearched; searched, r.Limit = searched+r.Limit, ranksAtOnce {
		ranks, err := store.Ranks(ctx, svc.db.Store, lifecycle.ProcessList, r)
		if err != nil {
			return page, err
		}
		for batch := range slices.Chunk(m.candidates(ranks), min(paging.Limit+1, records.ParallelReads)) {
			items, err := svc.db.ReadAll(ctx, batch)
			if err != nil {
				return page, err
			}
			for _, item := range items {
				if item.List == "" || records.Expired(item, now) {
					continue
				}
				p, err := records.Decode[process.Process](item)
				if err != nil {
					return page, err
				}
				// The list lags, and may have one process under its old rank and its new.
				if !m.matches(p) || len(page.Items) > 0 && page.Items[len(page.Items)-1].ID == p.ID {
					continue
				}
				if len(page.Items) == paging.Limit || size >= records.MaxPageBytes {
					page.Next = page.Items[len(page.Items)-1].ID
					return page, nil
				}
				page.Items, size = append(page.Items, &Run{Process: p, size: len(item.Value)}), size+len(item.Value)
			}
			if read += len(batch); read >= maxRecordsSearched {
				page.Next = batch[len(batch)-1].Rank
				return page, nil
			}
		}
		if len(ranks) < r.Limit {
			return page, nil
		}
		r.After = lifecycle.ParseProcessRank(ranks[len(ranks)-1]).ID
	}
	page.Next = r.After
	return page, nil
}

// A matcher is a Filter for one caller, with its names spelt as the catalog has them.
type matcher struct {
	Filter
	caller access.Caller
	// placed are the definitions that name the server, which is all that is known of a process from
	// before storage format 5.
	placed []string
	// marks are those of the names above, and of the applications to which the caller is held.
	marks struct {
		definition, server string
		applications       []string
	}
}

func newMatcher(caller access.Caller, filter Filter, definitions *catalog.Catalog) (matcher, error) {
	m := matcher{caller: caller, Filter: Filter{
		Definition: spelt(filter.Definition, definitions.OfKind(catalog.KindProcess)),
		Server:     spelt(filter.Server, definitions.OfKind(catalog.KindServer)),
		State:      strings.ToUpper(strings.TrimSpace(filter.State)),
	}}
	if !slices.Contains([]process.State{"", process.Active, process.Completed, process.Aborted}, process.State(m.State)) {
		return m, fault.New(fault.Invalid, "state %.40q is not one of ACTIVE, COMPLETED and ABORTED", filter.State)
	}
	m.marks.definition, m.marks.server = lifecycle.NameMark(m.Definition), lifecycle.NameMark(m.Server)
	for _, application := range caller.Applications(catalog.ProcessView) {
		m.marks.applications = append(m.marks.applications, lifecycle.NameMark(application))
	}
	there := func(step *catalog.Activity) bool { return step.Server == m.Server }
	for _, definition := range definitions.OfKind(catalog.KindProcess) {
		if p := definition.(*catalog.Process); m.Server != "" && slices.ContainsFunc(p.Steps(), there) {
			m.placed = append(m.placed, p.Name)
		}
	}
	return m, nil
}

// spelt leaves a name that no definition has as it is, since processes outlast their definitions.
func spelt(typed string, definitions []catalog.Definition) string {
	typed = strings.TrimSpace(typed)
	name := typed
	for _, definition := range definitions {
		switch defined := definition.Head().Name; {
		case defined == typed:
			return typed
		case strings.EqualFold(defined, typed):
			name = defined
		}
	}
	return name
}

// candidates returns the processes that may match, each with its id as its rank.
func (m matcher) candidates(ranks []string) (members []store.Member) {
	for _, written := range ranks {
		if rank := lifecycle.ParseProcessRank(written); rank.State == "" || m.mayMatch(rank) {
			members = append(members, store.Member{Key: lifecycle.ProcessKey(rank.ID), Rank: rank.ID})
		}
	}
	return members
}

func (m matcher) mayMatch(rank lifecycle.ProcessRank) bool {
	return (m.State == "" || string(rank.State) == m.State) &&
		(m.Definition == "" || rank.Definition == m.marks.definition) &&
		(m.Server == "" || rank.MayHaveServer(m.marks.server)) &&
		(m.marks.applications == nil || slices.Contains(m.marks.applications, rank.Application))
}

func (m matcher) matches(p *process.Process) bool {
	return (m.State == "" || string(p.State) == m.State) &&
		(m.Definition == "" || p.Definition == m.Definition) &&
		(m.Server == "" || slices.Contains(p.Servers(), m.Server) || p.Visited == nil && slices.Contains(m.placed, p.Definition)) &&
		m.caller.Has(catalog.ProcessView, p.Application)
}
