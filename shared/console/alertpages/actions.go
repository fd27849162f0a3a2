package alertpages

import (
	"cmp"
	"slices"

	"rouse/shared/alert"
	"rouse/shared/catalog"
)

// Obstacles say why each action cannot be taken now. Each is empty if it can.
type Obstacles struct {
	Acknowledge, Snooze, Note, Assign, Unacknowledge, Escalate, Silence, Resolve string
}

// Obstacles returns those of the caller.
func (a View) Obstacles() Obstacles {
	over := cmp.Or(when(a.Group.LeftUnresolved, "The group has ended. Open one of its alerts."), when(a.State == alert.Resolved, "It is resolved."))
	drill := when(a.IsDrill(), "It is a drill, which ends by itself.")
	mayNotWork := a.lacks(catalog.AlertAcknowledge)
	mayNotReply := when(a.Question.Awaited, a.lacks(catalog.AlertReply))
	return Obstacles{
		Acknowledge:   cmp.Or(over, mayNotWork, when(a.State == alert.Acknowledged, a.AcknowledgedBy+" has acknowledged it.")),
		Snooze:        cmp.Or(over, mayNotWork, drill),
		Note:          cmp.Or(mayNotWork, drill),
		Assign:        cmp.Or(over, mayNotWork, drill),
		Unacknowledge: cmp.Or(over, mayNotWork, drill, when(a.State != alert.Acknowledged, "Nobody has acknowledged it.")),
		Escalate:      cmp.Or(over, a.lacks(catalog.AlertEscalate), a.whyNotEscalate()),
		Silence:       cmp.Or(over, a.lacks(catalog.SilenceAdd), when(a.State == alert.Silenced && a.HeldBy().Cause == "", "It is silenced already.")),
		Resolve:       cmp.Or(over, a.lacks(catalog.AlertResolve), mayNotReply),
	}
}

func (a View) whyNotEscalate() string {
	switch {
	case a.State == alert.Silenced && a.HeldBy().Cause == "":
		return "A silence holds it."
	case a.State == alert.Unrouted:
		return "It has no route. Assign it instead."
	case a.State == alert.Open && !a.Escalating():
		return "It is at its last stage."
	}
	return ""
}

func (a View) lacks(privilege catalog.Privilege) string {
	return when(!a.req.Caller.Has(privilege, a.Application), "You lack the privilege "+string(privilege)+".")
}

func when(holds bool, reason string) string {
	if holds {
		return reason
	}
	return ""
}

// MayAcknowledge reports whether the caller can acknowledge the alert now.
func (a View) MayAcknowledge() bool { return a.Obstacles().Acknowledge == "" }

// MayResolve reports whether the caller can resolve the alert now.
func (a View) MayResolve() bool { return a.Obstacles().Resolve == "" }

// A Reason is an obstacle, and the actions that it stops.
type Reason struct {
	Actions []string
	Text    string
}

// Reasons returns each obstacle once, for a screen that shows no tooltips.
func (o Obstacles) Reasons() (reasons []Reason) {
	for _, action := range []struct{ name, obstacle string }{
		{"Acknowledge", o.Acknowledge}, {"Snooze", o.Snooze}, {"Note", o.Note}, {"Assign", o.Assign},
		{"Unacknowledge", o.Unacknowledge}, {"Escalate", o.Escalate}, {"Silence", o.Silence}, {"Resolve", o.Resolve},
	} {
		if i := slices.IndexFunc(reasons, func(r Reason) bool { return r.Text == action.obstacle }); i >= 0 {
			reasons[i].Actions = append(reasons[i].Actions, action.name)
		} else if action.obstacle != "" {
			reasons = append(reasons, Reason{[]string{action.name}, action.obstacle})
		}
	}
	return reasons
}
