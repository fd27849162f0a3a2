// Package pagerduty reads a PagerDuty account and translates it for package account.
package pagerduty

import (
	"cmp"
	"time"

	"rouse/importer/account"
)

// These are the parts of PagerDuty's answers that the import uses. A field with no tag is filled
// from another request.

// A reference is also how everything in a list begins.
type reference struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// Key makes it an item of a list.
func (r reference) Key() string { return r.foreign().Key() }

func (r reference) foreign() account.Foreign {
	return account.Foreign{ID: r.ID, Name: cmp.Or(r.Name, r.Summary)}
}

type user struct {
	reference
	Email    string             `json:"email"`
	TimeZone string             `json:"time_zone"`
	Role     string             `json:"role"`
	Teams    []reference        `json:"teams"`
	Contacts []contact          `json:"contact_methods"`
	Rules    []notificationRule `json:"notification_rules"`
}

type contact struct {
	reference
	Address     string `json:"address"`
	CountryCode int    `json:"country_code"`
}

type notificationRule struct {
	reference
	Delay   int     `json:"start_delay_in_minutes"`
	Urgency string  `json:"urgency"`
	Contact contact `json:"contact_method"`
}

type team struct {
	reference
	Description string `json:"description"`

	members []teamMember
}

type teamMember struct {
	User reference `json:"user"`
}

// Key makes it an item of a list.
func (m teamMember) Key() string { return m.User.ID }

// A schedule has either Layers or, if it is shift-based, Rotations.
type schedule struct {
	reference
	Description string      `json:"description"`
	TimeZone    string      `json:"time_zone"`
	Teams       []reference `json:"teams"`
	Layers      []layer     `json:"schedule_layers"`
	Rotations   []struct {
		ID     string  `json:"id"`
		Events []event `json:"events"`
	} `json:"rotations"`
	Final struct {
		Entries     *[]entry `json:"rendered_schedule_entries"`
		Assignments *[]shift `json:"computed_shift_assignments"`
	} `json:"final_schedule"`

	shiftBased                   bool
	overrides                    []entry
	shiftOverrides, customShifts []shift
}

type layer struct {
	Start        time.Time `json:"start"`
	End          time.Time `json:"end"`
	VirtualStart time.Time `json:"rotation_virtual_start"`
	TurnSeconds  int       `json:"rotation_turn_length_seconds"`
	Users        []struct {
		User reference `json:"user"`
	} `json:"users"`
	Restrictions []struct {
		Type      string `json:"type"`
		StartTime string `json:"start_time_of_day"`
		StartDay  int    `json:"start_day_of_week"`
		Seconds   int    `json:"duration_seconds"`
	} `json:"restrictions"`
}

// An entry is an override, or part of a final schedule.
type entry struct {
	ID    string    `json:"id"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	User  reference `json:"user"`
}

// Key makes it an item of a list.
func (e entry) Key() string { return e.ID }

type event struct {
	Start      zonedTime `json:"start_time"`
	End        zonedTime `json:"end_time"`
	Since      time.Time `json:"effective_since"`
	Until      time.Time `json:"effective_until"`
	Recurrence []string  `json:"recurrence"`
	Strategy   struct {
		Type            string   `json:"type"`
		ShiftsPerMember int      `json:"shifts_per_member"`
		Members         []member `json:"members"`
	} `json:"assignment_strategy"`
}

type zonedTime struct {
	At   time.Time `json:"date_time"`
	Zone string    `json:"time_zone"`
}

type member struct {
	Type   string `json:"type"`
	UserID string `json:"user_id"`
}

// A shift of a shift-based schedule is an override, a custom shift, or part of the final schedule.
type shift struct {
	ID            string    `json:"id"`
	Start         time.Time `json:"start_time"`
	End           time.Time `json:"end_time"`
	Member        member    `json:"member"`
	RotationID    string    `json:"rotation_id"`
	CustomShiftID string    `json:"custom_shift_id"`
	Overridden    member    `json:"overridden_member"`
	Overriding    member    `json:"overriding_member"`
	Assignments   []struct {
		Member member `json:"member"`
	} `json:"assignments"`
}

// Key makes it an item of a list.
func (s shift) Key() string { return s.ID }

type policy struct {
	reference
	Description string      `json:"description"`
	Teams       []reference `json:"teams"`
	Loops       int         `json:"num_loops"`
	Rules       []struct {
		Delay    int       `json:"escalation_delay_in_minutes"`
		Targets  []user    `json:"targets"`
		Strategy reference `json:"escalation_rule_assignment_strategy"`
	} `json:"escalation_rules"`
}

type service struct {
	reference
	Description  string        `json:"description"`
	Status       string        `json:"status"`
	Teams        []reference   `json:"teams"`
	Policy       reference     `json:"escalation_policy"`
	Integrations []integration `json:"integrations"`
	AckTimeout   int           `json:"acknowledgement_timeout"`
	AutoResolve  int           `json:"auto_resolve_timeout"`
	Urgency      struct {
		urgency
		During  urgency `json:"during_support_hours"`
		Outside urgency `json:"outside_support_hours"`
	} `json:"incident_urgency_rule"`
	SupportHours struct {
		TimeZone string `json:"time_zone"`
		Start    string `json:"start_time"`
		End      string `json:"end_time"`
		Days     []int  `json:"days_of_week"`
	} `json:"support_hours"`
	ScheduledActions []struct{} `json:"scheduled_actions"`
	Grouping         reference  `json:"alert_grouping_parameters"`
	AutoPause        struct {
		Enabled bool `json:"enabled"`
	} `json:"auto_pause_notifications_parameters"`

	orchestration orchestration
}

type urgency struct {
	Type    string `json:"type"`
	Urgency string `json:"urgency"`
}

type integration struct {
	reference
	RoutingKey string    `json:"integration_key"`
	Email      string    `json:"integration_email"`
	Vendor     reference `json:"vendor"`
}

type orchestration struct {
	Sets []struct {
		Rules []struct{} `json:"rules"`
	} `json:"sets"`
}

type window struct {
	reference
	Description string      `json:"description"`
	Start       time.Time   `json:"start_time"`
	End         time.Time   `json:"end_time"`
	Services    []reference `json:"services"`
}
