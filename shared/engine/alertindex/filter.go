// Package alertindex lists and counts alerts by the index of their lists, whose ranks hold
// what the filters need. It reads an alert itself only to return it, to look for words in it, or if its rank lacks what
// is asked, as one of an earlier format does. All of its work is bounded.
package alertindex

import (
	"slices"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
)

// An Entry is an alert as the index knows it, which may lag.
type Entry struct {
	alertrank.Facts
	list
	// known is false while the facts hold only the id.
	known bool
}

// A list holds the alerts in one state that are groups, or members, or neither.
type list struct {
	name              string
	State             alert.State
	IsGroup, IsMember bool
}

// A Grouping says how the alerts that are in groups are listed.
type Grouping int

// The groupings.
const (
	Members Grouping = iota
	Groups
	GroupsAndMembers
	onlyGroups
)

// GroupsIf returns Groups if grouped, and otherwise Members.
func GroupsIf(grouped bool) Grouping {
	if grouped {
		return Groups
	}
	return Members
}

// A Filter selects alerts.
type Filter struct {
	States   []alert.State
	Grouping Grouping
	// Since and Until, if set, leave out the alerts that were raised before the one, or not before the other.
	Since, Until time.Time
	// Before, if set, is an id. It leaves out the alerts whose ids were made later.
	Before string
	Criteria
	// Words are looked for in each alert that passes the rest of the filter.
	Words alertquery.Query
	// Viewer, if set, leaves out the alerts that it may not view.
	Viewer *access.Caller
	// Keep, if set, picks among the rest.
	Keep func(Entry) bool
}

// Unresolved returns every state but RESOLVED.
func Unresolved() []alert.State {
	return slices.DeleteFunc(alert.States(), func(state alert.State) bool { return state == alert.Resolved })
}

func (f Filter) lists() (lists []list) {
	for _, state := range alert.States() {
		if !slices.Contains(f.States, state) {
			continue
		}
		if f.Grouping != onlyGroups {
			lists = append(lists, list{name: lifecycle.AlertList(state), State: state})
		}
		if f.Grouping == Members || f.Grouping == GroupsAndMembers {
			lists = append(lists, list{name: lifecycle.MemberList(state), State: state, IsMember: true})
		}
		if f.Grouping != Members {
			lists = append(lists, list{name: lifecycle.GroupList(state), State: state, IsGroup: true})
		}
	}
	return lists
}

// ids returns the lowest id that passes, and the lowest above those that do. Either may be empty.
func (f Filter) ids() (from, below string) {
	return firstIDAt(f.Since), lower(firstIDAt(f.Until), f.Before)
}

func firstIDAt(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	var id ulid.ULID
	_ = id.SetTime(min(uint64(max(t.UnixMilli(), 0)), ulid.MaxTime())) // It refuses only a later time.
	return id.String()
}

// lower returns the lower of two upper bounds, where an empty one is no bound.
func lower(a, b string) string {
	if a == "" || b != "" && b < a {
		return b
	}
	return a
}

// mayView is the rule for an alert that has been read. visibility is the same for an entry.
func (f Filter) mayView(a *alert.Alert) bool {
	return f.Viewer == nil || f.Viewer.Subject == access.Source(a.Source) || f.Viewer.Has(catalog.AlertView, a.Application)
}

func (f Filter) visibility() func(*Entry) bool {
	switch {
	case f.Viewer == nil || f.Viewer.Has(catalog.AlertView, access.Everywhere):
		return func(*Entry) bool { return true }
	case f.Viewer.Kind == catalog.KindSource:
		own := alertrank.TagOf(f.Viewer.Name)
		return func(e *Entry) bool { return e.Source == own }
	}
	applications := map[alertrank.Tag]bool{}
	for _, application := range f.Viewer.Applications(catalog.AlertView) {
		applications[alertrank.TagOf(application)] = true
	}
	return func(e *Entry) bool { return applications[e.Application] }
}
