package alertevent

import (
	"time"

	"rouse/shared/alert"
	"rouse/shared/times"
)

// A Chance is the last failure of a key that had its chance at a reaction. It outlasts that
// failure's alert, so that the failure gets no second reaction under another.
type Chance struct {
	// Stamp is the latest of its reports. A late copy of an older report does not move it back.
	Stamp time.Time `json:"stamp,omitzero"`
	// Lasts says that its alert was resolved by hand, and that the sender has not resolved it since.
	Lasts bool `json:"lasts,omitzero"`
	// Alert is that alert's id, while it Lasts.
	Alert string `json:"alert,omitzero"`
}

// After is what is remembered once an alert of the key has been resolved.
func (c Chance) After(a *alert.Alert) Chance {
	if older(a.Stamp, c.Stamp) {
		return c
	}
	if !a.Repair.ChanceUsed {
		return Chance{Stamp: c.Stamp}
	}
	after := Chance{Stamp: times.Later(c.Stamp, a.Stamp), Lasts: !a.Recovered && !a.Expired && !a.Superseded}
	if after.Lasts {
		after.Alert = a.ID
	}
	return after
}

// Resolved is what is remembered after a resolve by the sender, which may be a late one.
func (c Chance) Resolved(stamp time.Time) Chance {
	c.Lasts = c.Lasts && older(stamp, c.Stamp)
	if !c.Lasts {
		c.Alert = ""
	}
	return c
}

// Covers reports a trigger of that same failure. stamp is the one that Decide has given it.
func (c Chance) Covers(trigger Event, stamp time.Time) bool {
	switch {
	case stamp.IsZero() || c.Stamp.IsZero():
	case !stamp.After(c.Stamp):
		return true
	case stamp.Equal(trigger.Stamp) && (trigger.Onset || trigger.Ordered || trigger.OnlyChanges):
		return false
	}
	return c.Lasts
}
