package editing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/duration"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/oncall"
)

// Foresee takes what a preview has found. Every page that previews a change shows it this way.
func (s *Feedback) Foresee(preview definitions.Revised) {
	s.Warnings, s.Routed, s.People = preview.Warnings, preview.Routed, preview.People
	for _, change := range preview.Changes {
		renamed := slices.ContainsFunc(preview.Renamed, func(r records.Rename) bool { return r.Old() == change.Ref })
		if change.Ref.Kind == catalog.KindUser && change.Action == catalog.Delete && !renamed {
			s.Warnings = append(s.Warnings, catalog.Problem{
				Ref: change.Ref, Message: "their sign-ins, tokens, calendar URL and own settings end for good. Bringing the user back does not bring those back.",
			})
		}
	}
}

// ForPeople says who would be on call, and who would be paged first, in place of whom.
func (s Feedback) ForPeople() (lines []string) {
	if s.People == nil {
		return nil
	}
	for _, shift := range s.People.Shifts {
		lines = append(lines, fmt.Sprintf("In %s, %s %s on call in the next 90 days.", shift.Schedule, shift.User, gainsAndLosses(shift.TimeChange)))
	}
	for _, paged := range s.People.FirstPaged {
		owner := "The source " + paged.Source
		if team, isTeam := strings.CutPrefix(paged.Source, catalog.TeamAddress); isTeam {
			owner = "The team " + team
		}
		lines = append(lines, fmt.Sprintf("%s would page %s first, in place of %s.", owner, orNobody(paged.After), orNobody(paged.Before)))
	}
	if s.People.Cut {
		lines = append(lines, "There was too much to examine, so this may not be all.")
	}
	return lines
}

func gainsAndLosses(change oncall.TimeChange) string {
	var effects []string
	for verb, length := range map[string]time.Duration{"gains ": change.Gains, "loses ": change.Loses} {
		if length > 0 {
			effects = append(effects, verb+duration.Exact(cmp.Or(length.Round(time.Minute), length)))
		}
	}
	slices.Sort(effects)
	return strings.Join(effects, " and ")
}

func orNobody(names []string) string { return cmp.Or(strings.Join(names, ", "), "nobody") }
