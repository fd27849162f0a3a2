package alertrank

import (
	"slices"
	"strings"

	"rouse/shared/alert"
)

// markSize gives a mark 30 bits, so that about 30 labels and people fit in a rank.
const markSize = 5

// A Mark stands for one label or person. Two can have the same one, about once in a billion.
type Mark string

// MarkOf returns the mark of a term.
func MarkOf(term string) Mark { return Mark(TagOf(term)[:markSize]) }

// Marks are a set, which is not Known if the rank had no room for it or is of an earlier format.
type Marks struct {
	Known  bool
	joined string
}

func marksOf(terms []string) Marks {
	marks := make([]string, len(terms))
	for i, term := range terms {
		marks[i] = string(MarkOf(term))
	}
	slices.Sort(marks)
	return Marks{Known: true, joined: strings.Join(slices.Compact(marks), "")}
}

// Any reports whether wanted is true of one of the marks.
func (m Marks) Any(wanted func(Mark) bool) bool {
	for rest := m.joined; len(rest) >= markSize; rest = rest[markSize:] {
		if wanted(Mark(rest[:markSize])) {
			return true
		}
	}
	return false
}

// Has reports whether the mark is in the set.
func (m Marks) Has(mark Mark) bool { return m.Any(func(other Mark) bool { return other == mark }) }

// LabelTerm is the term of a label.
func LabelTerm(name, value string) string { return name + "\x00" + value }

// UserTerm is the term of a User.
func UserTerm(name string) string { return "user:" + name }

// MailTerm is the term of a mailbox that was paged by its address, and not as a User's.
func MailTerm(address string) string { return "mail:" + strings.ToLower(address) }

// GroupTerm is the term of the group that pages for a member.
func GroupTerm(id string) string { return "group:" + id }

func labelTerms(a *alert.Alert) (terms []string) {
	for name, value := range a.Labels {
		terms = append(terms, LabelTerm(name, value))
	}
	return terms
}

// PeopleTerms returns those of whoever is assigned the alert, has acknowledged it or was paged
// for it. Only a member's group knows whom it paged, so that stands for them.
func PeopleTerms(a *alert.Alert) (terms []string) {
	if user := a.AssignedUser(); user != "" {
		terms = append(terms, UserTerm(user))
	}
	if a.AcknowledgedBy != "" {
		terms = append(terms, UserTerm(a.Acknowledger()))
	}
	for _, r := range a.Recipients {
		if r.User != "" {
			terms = append(terms, UserTerm(r.User))
		} else if strings.Contains(r.Address, "@") {
			terms = append(terms, MailTerm(r.Address))
		}
	}
	if a.Group.In || a.Group.ID != "" && a.State == alert.Resolved {
		terms = append(terms, GroupTerm(a.Group.ID))
	}
	return terms
}
