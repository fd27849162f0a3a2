package alertindex

import (
	"context"
	"slices"

	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
)

// Criteria are what people pick alerts by. An alert must meet all that are set.
type Criteria struct {
	Severities []catalog.Severity
	Team       string
	Source     string
	Labels     map[string]string
	Mine       *Person
}

// A Person picks the alerts that are assigned to a user, that they acknowledged, that
// paged them, or that one of their teams owns.
type Person struct {
	terms map[string]bool
	marks map[alertrank.Mark]bool
	teams []alertrank.Tag
}

// NewPerson returns the Person of a user. If the filter lists the members of groups, it looks
// for the user's groups, whose members are theirs too.
func NewPerson(ctx context.Context, db *records.DB, filter Filter, name, email string, teams []string) (*Person, error) {
	p := &Person{terms: map[string]bool{}, marks: map[alertrank.Mark]bool{}}
	p.add(alertrank.UserTerm(name))
	p.add(alertrank.MailTerm(email))
	for _, team := range teams {
		p.teams = append(p.teams, alertrank.TagOf(team))
	}
	if filter.Grouping == Groups {
		return p, nil
	}
	// A member can be in another state than its group, but is not unresolved for long after it.
	groups := Filter{States: Unresolved(), Grouping: onlyGroups, Criteria: Criteria{Mine: p}}
	if slices.Contains(filter.States, alert.Resolved) {
		groups.States = alert.States()
	}
	if !filter.Since.IsZero() {
		groups.Since = filter.Since.Add(-alert.GroupOpenFor)
	}
	var ids []string
	_, err := Visit(ctx, db, groups, Newest, func(e Entry) bool {
		ids = append(ids, e.ID)
		return true
	})
	for _, id := range ids {
		p.add(alertrank.GroupTerm(id))
	}
	return p, err
}

func (p *Person) add(term string) { p.terms[term], p.marks[alertrank.MarkOf(term)] = true, true }

func (p *Person) owns(f *alertrank.Facts) bool { return slices.Contains(p.teams, f.Team) }

// Has reports whether an alert is the person's. If known is false, only the alert itself can tell.
func (p *Person) Has(f *alertrank.Facts) (has, known bool) {
	has = p.owns(f) || f.People.Any(func(mark alertrank.Mark) bool { return p.marks[mark] })
	return has, has || f.People.Known
}

// A sieve is Criteria in the terms of the index.
type sieve struct {
	Criteria
	team, source alertrank.Tag
	labels       []alertrank.Mark
}

func (c Criteria) sieve() *sieve {
	s := &sieve{Criteria: c, team: alertrank.TagOf(c.Team), source: alertrank.TagOf(c.Source)}
	for name, value := range c.Labels {
		s.labels = append(s.labels, alertrank.MarkOf(alertrank.LabelTerm(name, value)))
	}
	return s
}

// passes reports whether the facts meet the criteria, as far as they are known.
func (s *sieve) passes(f *alertrank.Facts) bool {
	switch {
	case len(s.Severities) > 0 && !slices.Contains(s.Severities, f.Severity), s.team != "" && f.Team != s.team, s.source != "" && f.Source != s.source:
		return false
	case f.Labels.Known && slices.ContainsFunc(s.labels, func(label alertrank.Mark) bool { return !f.Labels.Has(label) }):
		return false
	case s.Mine == nil:
		return true
	}
	has, known := s.Mine.Has(f)
	return has || !known
}

// needsAlert reports facts that pass only because they leave out what is asked.
func (s *sieve) needsAlert(f *alertrank.Facts) bool {
	lacks := len(s.labels) > 0 && !f.Labels.Known || s.Mine != nil && !f.People.Known && !s.Mine.owns(f)
	return lacks && s.passes(f)
}

// confirms asks of the alert itself, since two labels or people can have one mark.
func (s *sieve) confirms(a *alert.Alert, f *alertrank.Facts) bool {
	for name, wanted := range s.Labels {
		if value, has := a.Labels[name]; !has || value != wanted {
			return false
		}
	}
	isMine := s.Mine == nil || s.Mine.owns(f) || slices.ContainsFunc(alertrank.PeopleTerms(a), func(term string) bool { return s.Mine.terms[term] })
	return isMine && s.passes(f)
}
