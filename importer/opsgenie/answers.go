// Package opsgenie reads an Opsgenie account and translates it for package account.
package opsgenie

import (
	"cmp"
	"strings"
	"time"

	"rouse/importer/account"
)

// These are the parts of Opsgenie's answers that the import uses. A field with no tag is filled
// from another request.

// A reference is also how everything in a list begins.
type reference struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	Name     string `json:"name"`
	Username string `json:"username"`
}

// Key makes it an item of a list.
func (r reference) Key() string { return r.foreign().Key() }

func (r reference) foreign() account.Foreign {
	return account.Foreign{ID: r.ID, Name: cmp.Or(r.Name, r.Username)}
}

// An enabled is true unless the answer says otherwise.
type enabled struct {
	Enabled *bool `json:"enabled"`
}

func (e enabled) off() bool { return e.Enabled != nil && !*e.Enabled }

type user struct {
	reference
	FullName string    `json:"fullName"`
	Role     reference `json:"role"`
	TimeZone string    `json:"timeZone"`
	Blocked  bool      `json:"blocked"`

	contacts []contact
	rules    []notificationRule
}

type contact struct {
	reference
	Method string  `json:"method"`
	To     string  `json:"to"`
	Status enabled `json:"status"`
}

type notificationRule struct {
	reference
	enabled
	ActionType      string       `json:"actionType"`
	Order           int          `json:"order"`
	Criteria        criteria     `json:"criteria"`
	TimeRestriction *restriction `json:"timeRestriction"`
	Steps           []step       `json:"steps"`
	Repeat          struct {
		enabled
		LoopAfter int `json:"loopAfter"`
	} `json:"repeat"`
}

type step struct {
	reference
	enabled
	SendAfter length  `json:"sendAfter"`
	Contact   contact `json:"contact"`
}

type length struct {
	Amount int    `json:"timeAmount"`
	Unit   string `json:"timeUnit"`
}

func (l length) duration() time.Duration {
	const longest = 366 * 24 * time.Hour
	unit := map[string]time.Duration{
		"days": 24 * time.Hour, "hours": time.Hour, "seconds": time.Second, "millis": time.Millisecond, "miliseconds": time.Millisecond,
	}[strings.ToLower(l.Unit)]
	unit = cmp.Or(unit, time.Minute)
	return min(max(0, time.Duration(l.Amount)), longest/unit) * unit
}

type criteria struct {
	Type string `json:"type"`
	// MatchType is what an integration's actions call the type.
	MatchType  string      `json:"conditionMatchType"`
	Conditions []condition `json:"conditions"`
}

type condition struct {
	Field     string `json:"field"`
	Key       string `json:"key"`
	Not       bool   `json:"not"`
	Operation string `json:"operation"`
	Expected  string `json:"expectedValue"`
}

type restriction struct {
	Type   string `json:"type"`
	Daily  *span  `json:"restriction"`
	Weekly []span `json:"restrictions"`
}

type span struct {
	StartDay  string `json:"startDay"`
	StartHour int    `json:"startHour"`
	StartMin  int    `json:"startMin"`
	EndDay    string `json:"endDay"`
	EndHour   int    `json:"endHour"`
	EndMin    int    `json:"endMin"`
}

type team struct {
	reference
	Description string `json:"description"`
	Members     []struct {
		User reference `json:"user"`
		Role string    `json:"role"`
	} `json:"members"`

	rules                               []routingRule
	alertPolicies, notificationPolicies []policy
}

type routingRule struct {
	reference
	Order           int          `json:"order"`
	IsDefault       bool         `json:"isDefault"`
	Criteria        criteria     `json:"criteria"`
	Timezone        string       `json:"timezone"`
	TimeRestriction *restriction `json:"timeRestriction"`
	Notify          reference    `json:"notify"`
}

type escalation struct {
	reference
	Description string    `json:"description"`
	OwnerTeam   reference `json:"ownerTeam"`
	Rules       []struct {
		Condition  string    `json:"condition"`
		NotifyType string    `json:"notifyType"`
		Delay      length    `json:"delay"`
		Recipient  reference `json:"recipient"`
	} `json:"rules"`
	Repeat struct {
		WaitInterval         int  `json:"waitInterval"`
		Count                int  `json:"count"`
		ResetRecipientStates bool `json:"resetRecipientStates"`
		CloseAlertAfterAll   bool `json:"closeAlertAfterAll"`
	} `json:"repeat"`
}

type schedule struct {
	reference
	enabled
	Description string     `json:"description"`
	Timezone    string     `json:"timezone"`
	OwnerTeam   reference  `json:"ownerTeam"`
	Rotations   []rotation `json:"rotations"`

	overrides []override
	timeline  *timeline
}

type rotation struct {
	reference
	StartDate       time.Time    `json:"startDate"`
	EndDate         time.Time    `json:"endDate"`
	Length          int          `json:"length"`
	Participants    []reference  `json:"participants"`
	TimeRestriction *restriction `json:"timeRestriction"`
}

type override struct {
	Alias     string      `json:"alias"`
	User      reference   `json:"user"`
	StartDate time.Time   `json:"startDate"`
	EndDate   time.Time   `json:"endDate"`
	Rotations []reference `json:"rotations"`
}

// Key makes it an item of a list.
func (o override) Key() string { return o.Alias }

type timeline struct {
	StartDate time.Time `json:"startDate"`
	EndDate   time.Time `json:"endDate"`
	Final     *struct {
		Rotations []struct {
			Periods []struct {
				StartDate time.Time `json:"startDate"`
				EndDate   time.Time `json:"endDate"`
				Recipient reference `json:"recipient"`
			} `json:"periods"`
		} `json:"rotations"`
	} `json:"finalTimeline"`
}

type forwarding struct {
	reference
	FromUser  reference `json:"fromUser"`
	ToUser    reference `json:"toUser"`
	StartDate time.Time `json:"startDate"`
	EndDate   time.Time `json:"endDate"`
}

type heartbeat struct {
	reference
	enabled
	Description   string    `json:"description"`
	Interval      int       `json:"interval"`
	IntervalUnit  string    `json:"intervalUnit"`
	OwnerTeam     reference `json:"ownerTeam"`
	AlertPriority string    `json:"alertPriority"`
	AlertMessage  string    `json:"alertMessage"`
	AlertTags     []string  `json:"alertTags"`
}

type integration struct {
	reference
	enabled
	TeamID                string      `json:"teamId"`
	OwnerTeam             reference   `json:"ownerTeam"`
	AssignedTeam          reference   `json:"assignedTeam"`
	Responders            []reference `json:"responders"`
	IgnoresResponders     bool        `json:"ignoreRespondersFromPayload"`
	SuppressNotifications bool        `json:"suppressNotifications"`
	APIKey                string      `json:"apiKey"`

	actions actions
}

type actions struct {
	Ignore      []action `json:"ignore"`
	Create      []action `json:"create"`
	Close       []action `json:"close"`
	Acknowledge []action `json:"acknowledge"`
}

type action struct {
	Order             int         `json:"order"`
	Filter            criteria    `json:"filter"`
	Priority          string      `json:"priority"`
	Responders        []reference `json:"responders"`
	IgnoresResponders bool        `json:"ignoreRespondersFromPayload"`
	Message           string      `json:"message"`
	Alias             string      `json:"alias"`
	Tags              []string    `json:"tags"`
}

type policy struct {
	reference
	enabled
	Order            int          `json:"order"`
	Filter           criteria     `json:"filter"`
	TimeRestrictions *restriction `json:"timeRestrictions"`
	Continue         bool         `json:"continue"`
	Priority         string       `json:"priority"`
	Responders       []reference  `json:"responders"`
	Replaces         bool         `json:"ignoreOriginalResponders"`
	Message          string       `json:"message"`
	Alias            string       `json:"alias"`
	Tags             []string     `json:"tags"`
	Suppress         bool         `json:"suppress"`
	AutoRestart      *struct{}    `json:"autoRestartAction"`
}

type maintenance struct {
	reference
	Description string `json:"description"`
	Status      string `json:"status"`
	Time        struct {
		StartDate time.Time `json:"startDate"`
		EndDate   time.Time `json:"endDate"`
	} `json:"time"`
	Rules []struct {
		State  string    `json:"state"`
		Entity reference `json:"entity"`
	} `json:"rules"`
}

func (m maintenance) over() bool { return m.Status == "past" || m.Status == "cancelled" }
