package alerts

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

const (
	// A step starts on no more alerts after answerFor. Finding them can take as long again, and
	// what follows from the last can take records.WakeNowTimeout, all within a request on AWS.
	answerFor = 5 * time.Second
	// MaxAnswered is how many alerts one step takes on AWS.
	MaxAnswered = 250
	// maxGroupsSized is how many groups a preview counts the members of, with a query for each.
	maxGroupsSized = 2000
)

// A Look is the moment at which a person saw a list of alerts.
type Look struct {
	// id sorts after that of every alert so far.
	id string
	at time.Time
}

// Look returns this moment. It is taken before the list is read.
func (svc *Service) Look() Look { return Look{svc.db.NewID(), svc.db.Now()} }

// At is its time.
func (l Look) At() time.Time { return l.at }

func (l Look) String() string { return fmt.Sprint(l.id, ".", l.at.UnixMilli()) }

// ParseLook reads what String wrote.
func ParseLook(s string) (Look, error) {
	id, at, _ := strings.Cut(s, ".")
	milliseconds, err := strconv.ParseInt(at, 10, 64)
	if err != nil || id != records.CanonicalID(id) {
		return Look{}, fault.New(fault.Invalid, "asOf %.60q does not say when the alerts were looked at; take it from a preview", s)
	}
	return Look{id, time.UnixMilli(milliseconds)}, nil
}

// A Matching is an action on all the alerts that passed a filter when a person looked.
type Matching struct {
	Action alert.Action
	Filter alertindex.Filter
	Look   Look
}

// prepare returns the filter of those that the action would change, and which of them the caller may answer.
func (m Matching) prepare(caller access.Caller) (filter alertindex.Filter, privilege catalog.Privilege, may func(alertindex.Entry) bool, err error) {
	if privilege, err = privilegeFor(caller, m.Action); err != nil {
		return filter, "", nil, err
	}
	filter = m.Filter
	filter.Viewer, filter.Before = &caller, m.Look.id
	filter.States = slices.DeleteFunc(slices.Clone(filter.States), func(state alert.State) bool {
		return state == alert.Resolved || state == alert.Acknowledged && m.Action == alert.AcknowledgeAction
	})
	everywhere, applications := caller.Has(privilege, access.Everywhere), map[alertrank.Tag]bool{}
	for _, application := range caller.Applications(privilege) {
		applications[alertrank.TagOf(application)] = true
	}
	may = func(e alertindex.Entry) bool { return everywhere || applications[e.Application] }
	return filter, privilege, may, caller.NeedSomewhere(catalog.AlertView)
}

// PreviewMatching counts what AnswerMatching would take.
func (svc *Service) PreviewMatching(ctx context.Context, caller access.Caller, m Matching) (reach alert.Reach, err error) {
	filter, _, may, err := m.prepare(caller)
	if err != nil {
		return reach, err
	}
	var groups []string
	complete, err := alertindex.Visit(ctx, svc.db, filter, alertindex.Newest, func(e alertindex.Entry) bool {
		switch {
		case !may(e):
			reach.Barred++
		case e.IsGroup:
			groups = append(groups, e.ID)
		case e.IsMember:
			reach.Alerts, reach.Members = reach.Alerts+1, reach.Members+1
		default:
			reach.Alerts++
		}
		return true
	})
	if err != nil {
		return reach, err
	}
	sizes := make([]int, min(len(groups), maxGroupsSized))
	err = records.EachIndex(ctx, len(sizes), func(ctx context.Context, i int) (err error) {
		sizes[i], err = countMembersOf(ctx, svc.db, groups[i], store.Range{Limit: maxGroupCounted})
		return err
	})
	for _, size := range sizes {
		reach.InGroups += size
	}
	reach.Groups, reach.AtLeast = len(sizes), !complete || len(sizes) < len(groups)
	return reach, err
}

// AnswerMatching does one step of the action, newest alert first. It starts at the cursor "", and
// is done when next is "". A step may be done twice. The tally is true even if there is an error.
func (svc *Service) AnswerMatching(ctx context.Context, caller access.Caller, m Matching, cursor string) (tally alert.Tally, next string, err error) {
	filter, privilege, may, err := m.prepare(caller)
	if err != nil {
		return tally, cursor, err
	}
	filter.Keep = may
	work, until := answering{svc: svc, caller: caller, privilege: privilege, look: &m.Look}, svc.db.Now().Add(answerFor)
	for {
		page, err := alertindex.List(ctx, svc.db, alertindex.Search{Filter: filter, Paging: records.Paging{Limit: MaxAnswered, After: cursor}})
		if err != nil {
			return tally, cursor, err
		}
		ids := make([]string, len(page.Items))
		for i, a := range page.Items {
			ids[i] = a.ID
		}
		for len(ids) > 0 {
			batch := ids[:min(len(ids), records.ParallelReads)]
			part, err := work.each(ctx, batch)
			tally.Add(part)
			if err != nil {
				return tally, cursor, err
			}
			cursor, ids = batch[len(batch)-1], ids[len(batch):]
			if len(ids) > 0 && svc.db.Now().After(until) {
				return tally, cursor, nil
			}
		}
		cursor = page.Next
		if cursor == "" || !svc.db.LongRunning || svc.db.Now().After(until) {
			return tally, cursor, nil
		}
	}
}
