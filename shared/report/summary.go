package report

import (
	"rouse/shared/alert"
	"rouse/shared/protocol"
)

// A Summary has all the figures of a period.
type Summary struct {
	// Period is what the figures of alerts cover. If there were too many to count, it is Cut, and starts later than was asked.
	Period
	Cut bool

	All            protocol.AlertFigures
	Teams, Sources []protocol.AlertFigures
	// Healed and Paged have the most frequent first.
	Healed []protocol.RepeatedRepair
	Paged  []protocol.PagingProblem

	Users []protocol.UserFigures
	// Night and Weekend are the hours that Users count apart.
	Night, Weekend string
	// Notes say what the figures leave out.
	Notes []string
}

// ProblemsCSV returns the rows of Paged and Healed, after a row of headings.
func (s Summary) ProblemsCSV() [][]string { return problemsCSV("paged", s.Paged, "healed", s.Healed) }

// A Counter makes a Summary in one pass over the alerts.
type Counter struct {
	all, teams, sources Table
	problems            *Problems
}

// NewCounter returns one that has counted nothing.
func NewCounter() *Counter { return &Counter{Table{}, Table{}, Table{}, NewProblems()} }

// Add counts an alert or a group.
func (c *Counter) Add(a *alert.Alert) {
	c.all.Add("", a)
	c.teams.Add(a.Team, a)
	c.sources.Add(a.Source, a)
	if a.Group.Leads {
		return
	}
	if a.Healed() {
		c.problems.addHealed(a)
	}
	if !a.PagedAt.IsZero() {
		c.problems.addPaged(a) // Whether or not it had a reaction.
	}
}

// Summary returns the figures of the alerts.
func (c *Counter) Summary() Summary {
	s := Summary{Teams: c.teams.Rows(), Sources: c.sources.Rows(), Healed: c.problems.healedAtLeast(1), Paged: c.problems.ToAutomate()}
	if all := c.all.Rows(); len(all) > 0 {
		s.All = all[0]
	}
	return s
}
