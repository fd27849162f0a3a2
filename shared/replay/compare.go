package replay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/protocol"
	"rouse/shared/report"
	"rouse/shared/shift"
)

// A Recipient is a user or, if it reaches none, an address.
type Recipient struct{ User, Address string }

// An Outcome is what came of a script under one set of definitions.
type Outcome struct {
	// Pages are counted as a report does: a stage pages a person once, however many ways it takes,
	// and a digest is one page.
	Pages map[Recipient][]time.Time
	// Alerts counts the alerts and groups that each was paged for.
	Alerts map[Recipient]int
	// Unreached says why, by the id of each stored alert that reached nobody.
	Unreached map[string]string
	// Guessed counts the reactions that did not run in reality, and Unhealed the alerts that
	// a reaction healed in reality, and that got none or another.
	Guessed, Unhealed int
	// Unassigned counts the assignments that were refused.
	Unassigned int
}

// A Result compares the present definitions, which are "before", with the proposed ones.
type Result struct {
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Revision int       `json:"revision"`
	Changes  int       `json:"changes"`
	Alerts   int       `json:"alerts"`
	// LeftOut counts the alerts that could not be played, for want of the privileges to view their routes.
	LeftOut int    `json:"leftOut"`
	Night   string `json:"night"`
	// People has the greatest changes first.
	People []Person `json:"people"`
	// Unreached are the alerts that reach nobody after, with the new ones first. NewlyReached reach nobody before.
	Unreached    []Unreached `json:"unreached"`
	NewlyReached []Unreached `json:"newlyReached"`
	Assumptions  []string    `json:"assumptions"`
}

// A Person is a user or a plain address, with their pages.
type Person struct {
	// Address is a mail address, channel:NAME or, for a user with no mail address, user:NAME.
	Address     string `json:"address"`
	User        string `json:"user,omitempty"`
	Before      int    `json:"before"`
	After       int    `json:"after"`
	DayBefore   int    `json:"dayBefore"`
	DayAfter    int    `json:"dayAfter"`
	NightBefore int    `json:"nightBefore"`
	NightAfter  int    `json:"nightAfter"`
	// AlertsBefore and AlertsAfter count each alert of a digest, and none twice.
	AlertsBefore int `json:"alertsBefore"`
	AlertsAfter  int `json:"alertsAfter"`
	// Recorded is how many pages a user really got. Those to plain addresses are not recorded.
	Recorded *int `json:"recorded,omitempty"`
}

// An Unreached is a stored alert for which nobody is paged.
type Unreached struct {
	ID       string    `json:"id"`
	RaisedAt time.Time `json:"raisedAt"`
	Source   string    `json:"source"`
	Summary  string    `json:"summary"`
	Reason   string    `json:"reason"`
	// New says that it reaches someone before, and nobody after.
	New bool `json:"new,omitempty"`
}

// Compare sums up the outcomes of a script on the two sides.
func Compare(history protocol.ReplayHistory, sides Sides, script *Script, before, after Outcome, off report.OffHours) Result {
	r := Result{
		From: script.From, To: script.To, Revision: history.Revision, Changes: sides.Changes, Alerts: len(script.Alerts), LeftOut: script.OutOfView, Night: off.Night.String(),
		People: comparePeople(history, sides, script, before, after, off), Unreached: []Unreached{}, NewlyReached: []Unreached{},
		Assumptions: assumptions(history, script, before, after),
	}
	var still []Unreached
	for _, a := range script.Alerts {
		was, is := before.Unreached[a.ID], after.Unreached[a.ID]
		u := Unreached{ID: a.ID, RaisedAt: a.RaisedAt, Source: a.Source, Summary: a.Summary, Reason: cmp.Or(is, was), New: was == ""}
		switch {
		case is != "" && was != "":
			still = append(still, u)
		case is != "":
			r.Unreached = append(r.Unreached, u)
		case was != "":
			r.NewlyReached = append(r.NewlyReached, u)
		}
	}
	r.Unreached = append(r.Unreached, still...)
	return r
}

func comparePeople(history protocol.ReplayHistory, sides Sides, script *Script, before, after Outcome, off report.OffHours) []Person {
	rows, owners := map[Recipient]*Person{}, []map[string]string{OwnersOfAddresses(sides.Present), OwnersOfAddresses(sides.Proposed)}
	row := func(to Recipient) *Person {
		// An address that is a user's on one side only is the same person on both.
		if user := cmp.Or(to.User, owners[0][to.Address], owners[1][to.Address]); user != "" {
			to = Recipient{User: user}
		}
		if rows[to] == nil {
			rows[to] = &Person{Address: cmp.Or(to.Address, addressOf(to.User, sides)), User: to.User}
		}
		return rows[to]
	}
	nights := newNightCounter(history, sides.Present, sides.Present, script, off)
	for to, pages := range before.Pages {
		p := row(to)
		p.Before, p.NightBefore, p.AlertsBefore = p.Before+len(pages), p.NightBefore+nights.count(p.User, pages), p.AlertsBefore+before.Alerts[to]
	}
	nights = newNightCounter(history, sides.Present, sides.Proposed, script, off)
	for to, pages := range after.Pages {
		p := row(to)
		p.After, p.NightAfter, p.AlertsAfter = p.After+len(pages), p.NightAfter+nights.count(p.User, pages), p.AlertsAfter+after.Alerts[to]
	}
	for _, figures := range history.Recorded {
		if figures.Pages > 0 {
			row(Recipient{User: figures.User}).Recorded = &figures.Pages
		}
	}
	people := []Person{}
	for _, p := range rows {
		p.DayBefore, p.DayAfter = p.Before-p.NightBefore, p.After-p.NightAfter
		if p.Recorded == nil && sides.Present.User(p.User) != nil {
			p.Recorded = new(0)
		}
		people = append(people, *p)
	}
	slices.SortFunc(people, func(a, b Person) int {
		return cmp.Or(cmp.Compare(b.change(), a.change()), cmp.Compare(b.After, a.After), cmp.Compare(a.Address, b.Address), cmp.Compare(a.User, b.User))
	})
	return people
}

func (p Person) change() int {
	day, night := p.DayAfter-p.DayBefore, p.NightAfter-p.NightBefore
	return max(day, -day) + max(night, -night)
}

// OwnersOfAddresses gives the user of each mail address, in lower case, that only one has.
func OwnersOfAddresses(definitions *catalog.Catalog) map[string]string {
	owners := map[string]string{}
	for _, definition := range definitions.OfKind(catalog.KindUser) {
		address, name := strings.ToLower(definition.(*catalog.User).Email), definition.Head().Name
		if _, shared := owners[address]; shared || address == "" {
			name = ""
		}
		owners[address] = name
	}
	return owners
}

func addressOf(name string, sides Sides) string {
	for _, user := range []*catalog.User{sides.Present.User(name), sides.Proposed.User(name)} {
		if user != nil && user.Email != "" {
			return user.Email
		}
	}
	return catalog.UserAddress + name
}

// A nightCounter knows the zones and the shifts of one side's people.
type nightCounter struct {
	present, played *catalog.Catalog
	zones           map[string][]report.ZoneChange
	stints          map[string][]shift.Stint
	period          report.Period
	off             report.OffHours
}

func newNightCounter(history protocol.ReplayHistory, present, played *catalog.Catalog, script *Script, off report.OffHours) nightCounter {
	c := nightCounter{present, played, map[string][]report.ZoneChange{}, map[string][]shift.Stint{}, report.Period{From: script.From, To: script.To.Add(time.Millisecond)}, off}
	for _, change := range history.Zones {
		c.zones[change.User] = append(c.zones[change.User], report.ZoneChange{At: change.At, Zone: change.Zone})
	}
	for _, definition := range played.OfKind(catalog.KindSchedule) {
		schedule := definition.(*catalog.Schedule)
		for _, on := range oncall.Shifts(schedule, oncall.Effective(script.Overrides[schedule.Name], played), script.Start(), c.period.To) {
			for _, user := range on.Users {
				c.stints[user] = append(c.stints[user], shift.Stint{User: user, From: on.From, To: on.To, Zone: shift.ZoneIn(schedule, user)})
			}
		}
	}
	return c
}

// count goes by the zones that a person really had, unless the definitions played give them another.
func (c nightCounter) count(name string, pages []time.Time) int {
	person := report.Person{Pages: pages, Stints: c.stints[name], Zones: c.zones[name]}
	if is, was := c.played.User(name), c.present.User(name); is != nil && (was == nil || was.Timezone != is.Timezone || person.Zones == nil) {
		person.Zones = []report.ZoneChange{{Zone: is.Timezone}}
	}
	return person.Figures(c.period, c.off).NightPages
}
