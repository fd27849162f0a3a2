package alert

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"

	"rouse/shared/text"
)

// GroupOpenFor is how long a group takes members, so that an old answer never
// hides a new outage.
const GroupOpenFor = 10 * time.Minute

// A Group gathers alerts into one escalation. It is an alert of its own, which
// pages on their behalf. This is the part that each of them keeps.
type Group struct {
	// Leads is set in the group itself. Closed says that it takes no more members, and
	// Emptied that it ended because none was left. MemberState is the state that is being
	// propagated to its members.
	Leads       bool   `json:"leads,omitzero"`
	Caption     string `json:"caption,omitzero"`
	Closed      bool   `json:"closed,omitzero"`
	Emptied     bool   `json:"emptied,omitzero"`
	MemberState State  `json:"told,omitzero"`
	// Representative is the member whose content the group pages with.
	Representative string `json:"face,omitzero"`
	// CountAt is when its members are next counted, since some have joined. Size is the last count.
	CountAt time.Time `json:"countAt,omitzero"`
	Size    int       `json:"size,omitzero"`
	// LeftUnresolved says that it ended without an all-clear. LateAnswer is for the members
	// that left it unresolved.
	LeftUnresolved bool       `json:"leftUnresolved,omitzero"`
	LateAnswer     LateAnswer `json:"lateAnswer,omitzero"`

	// ID is set in a member, to its newest group. In says that it is still counted.
	ID string `json:"id,omitzero"`
	In bool   `json:"in,omitzero"`
	// JoinedAt is when it joined.
	JoinedAt time.Time `json:"joinedAt,omitzero"`
	// Round is its group's Chain.Earlier when it joined, which changes if the group starts again.
	Round int `json:"round,omitzero"`
}

// A LateAnswer is an acknowledgement by the link of a group that has ended. Seen is when the
// link's page was shown.
type LateAnswer struct {
	By   string    `json:"by"`
	Seen time.Time `json:"seen"`
}

// A Placement is the group that an alert has just been routed to. Its Key is
// empty if the alert escalates by itself.
type Placement struct{ Key, Caption string }

// findPlacement chooses the alert's group. A group is routed as only one of its
// members, so alerts are kept apart if they would page different people, or if
// different people may answer them.
func (a *Alert) findPlacement(r route, now time.Time) *Placement {
	// A question is for one process, so no other alert's answer may cover it. Nor may it cover
	// an alert that was assigned by itself.
	if r.source == nil || a.Group.Leads || a.Question.Step != "" || a.Assignee != "" && a.Assignment.Group == "" {
		return &Placement{}
	}
	variables := a.Variables(now)
	key, caption := r.path.Group(variables)
	if key == "" {
		return &Placement{}
	}
	addresses, _ := r.stage.Recipients(variables) // The group records what fails.
	parts := append([]string{key, a.Application, r.stage.Name}, addresses...)
	if a.Assignee != "" {
		parts = append(parts, a.Team, a.Assignment.Group, strconv.Itoa(a.Assignment.Count))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", parts))
	return &Placement{Key: fmt.Sprintf("%x", sum), Caption: caption}
}

// TakePlacement returns nil unless the alert was routed since it was loaded.
func (a *Alert) TakePlacement() *Placement {
	placement := a.placement
	a.placement = nil
	return placement
}

// NewGroup returns the group of its first member, already paging.
func NewGroup(id string, first *Alert, caption string, world World, now time.Time) *Alert {
	group := New(id, first.forGroup(), "its first member, alert "+first.ID, now)
	group.copyOwner(first)
	group.Repair = first.Repair.summary()
	group.Log.NewLines, group.Continues = first.Log.NewLines, first.Continues
	group.Group = Group{Leads: true, Caption: text.CutChars(caption, text.MaxSummaryChars), MemberState: Open, Representative: first.ID}
	group.Route(world, now)
	return group
}

func (a *Alert) forGroup() Content {
	content := a.Content
	content.ByName, content.MayExpire = false, false
	return content
}

// summary keeps only the fields that a notification shows.
func (r Repair) summary() Repair {
	s := Repair{Reaction: r.Reaction, Outcome: r.Outcome, Output: r.Output, Verdict: r.Verdict}
	if r.Failed {
		s.Weight++
	}
	if !r.StartedAt.IsZero() {
		s.Weight++
	}
	return s
}

// takeRepair has a group tell what was tried for a member, if that says more than what it has. In
// a storm, those whose budget was spent join first.
func (a *Alert) takeRepair(member *Alert) bool {
	tried := member.Repair.summary()
	if tried.Weight <= a.Repair.Weight {
		return false
	}
	a.Repair = tried
	return true
}

// TakesMembers reports whether a group is still open.
func (a *Alert) TakesMembers(now time.Time) bool {
	return a.State == Open && !a.Group.Closed && now.Sub(a.RaisedAt).Abs() < GroupOpenFor
}

// WouldHide reports that a member which pages again would reach nobody by returning to the
// group: it has run out its chain since the member joined, and would not start again.
func (a *Alert) WouldHide(member *Alert) bool {
	returns := member.Group.ID == a.ID && member.Group.Round == a.Chain.Earlier
	return returns && a.HasStoppedPaging() && !member.Severity.Above(a.Peak)
}

// Join makes the alert a member, and reports whether that changed the group. A higher
// severity routes it afresh, and the first to join after a count asks for the next.
func (a *Alert) Join(group *Alert, world World, now time.Time) bool {
	a.Group.ID, a.Group.In, a.Chain.Stage = group.ID, true, group.Chain.Stage
	a.Chain.Revision, a.Group.JoinedAt = group.Chain.Revision, now
	a.record(now, EntryGroup, "Joined group %s (%s), which pages for it", group.ID, group.Group.Caption)
	countPlanned := false
	if a.ID != group.Group.Representative {
		countPlanned = group.planCount(now)
	}
	risen := a.Severity.Above(group.Peak)
	if risen {
		group.SetRepresentative(a)
		group.Repeat(a.forGroup(), world, now)
	}
	a.Group.Round = group.Chain.Earlier
	tellsMore := group.takeRepair(a)
	return risen || countPlanned || tellsMore
}

// SetRepresentative makes a group page with a member's content. It keeps its own severity.
func (a *Alert) SetRepresentative(member *Alert) {
	content := member.forGroup()
	content.Severity = a.Severity
	a.Content, a.Message, a.Group.Representative = content, member.Message, member.ID
	if tried := member.Repair.summary(); tried.Weight > 0 || a.Repair.Weight == 0 {
		a.Repair = tried
	}
	a.Log.NewLines, a.Continues = member.Log.NewLines, member.Continues
}

// IsDueGroup reports a group that is about to page again.
func (a *Alert) IsDueGroup(now time.Time) bool {
	due := a.deadline()
	return a.Group.Leads && !due.IsZero() && !due.After(now)
}

// IsMemberOf reports whether the group still counts the alert.
func (a *Alert) IsMemberOf(group *Alert) bool { return a.Group.In && a.Group.ID == group.ID }

// FollowGroup gives a member its group's assignment and state, and reports whether that is a change.
func (a *Alert) FollowGroup(group *Alert, world World, now time.Time) bool {
	if !a.IsMemberOf(group) {
		return false
	}
	assigned := a.followAssignment(group, now)
	switch {
	case a.State == group.State:
		return assigned
	case group.State == Acknowledged:
		_, _ = a.Acknowledge(group.AcknowledgedBy, now) // A counted member is never resolved.
		// It may hear of the answer late, and what has begun since then is new trouble.
		a.AcknowledgedAt = group.AcknowledgedAt
	case group.State == Open:
		a.reopen(now)
		a.record(now, EntryGroup, "Its group is escalating again")
		a.applySilence(world, now)
	case group.State == Resolved && !group.Group.Emptied:
		a.ClosedFailing = group.ClosedFailing && len(a.Log.Kinds) == 0
		a.Resolve(group.ResolvedBy+", with its group", now)
	case a.State == Acknowledged:
		a.placement = &Placement{}
		a.record(now, EntryGroup, "Its group pages no more, and it stays acknowledged")
	default:
		// The group has stopped paging and this member is unresolved, so it is routed again.
		a.State = ""
		a.Route(world, now)
	}
	return true
}

// TakesLinkAnswer reports whether a link to many alerts acknowledges this one. One that is in
// a group would take the whole group with it, unless that is the link's own.
func (a *Alert) TakesLinkAnswer(ownGroup string) bool {
	if a.Group.LeftUnresolved {
		return a.Group.LateAnswer.By == ""
	}
	return a.State != Acknowledged && a.State != Resolved && (!a.Group.In || a.Group.ID == ownGroup)
}

// Empty ends a group that has no member left to page for. allClear is false if some
// members were silenced or left unresolved; then no resolution is sent.
func (a *Alert) Empty(allClear bool, now time.Time) bool {
	by := "its last member"
	switch {
	case !allClear:
		by, a.Expired, a.ClosedFailing = "its members leaving it, some of them unresolved", false, false
	case a.ClosedFailing:
		by = "its last member being resolved by hand"
	case a.Expired:
		by = "autoResolve, as its alerts expired"
	}
	changed := a.Resolve(by, now)
	if !changed {
		return false
	}
	a.Group.Emptied, a.Group.LeftUnresolved = true, !allClear
	if !allClear {
		for i := range a.Recipients {
			a.Recipients[i].Delivery.DueAt = time.Time{}
		}
	}
	return true
}
