package definitions

import (
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/oncall"
)

// gapWarnings names the hours with nobody on call that a change brings about, as far as the caller may view them.
func gapWarnings(caller access.Caller, p access.Proposal, now time.Time) (warnings catalog.Problems) {
	if !changesPaging(p.Changes) {
		return nil
	}
	for _, gap := range oncall.NewGapWarnings(p.Before, p.After, now, caller.MayView) {
		warnings = append(warnings, catalog.Problem{Message: gap})
	}
	return warnings
}

// withOwnPhones returns a proposal for asking whom it reaches, which counts the phones in profiles.
func withOwnPhones(t *records.Tx, p access.Proposal) access.Proposal {
	if changesPaging(p.Changes) {
		p.Before, p.After = profiles.AllReachable(t, p.Before), profiles.AllReachable(t, p.After)
	}
	return p
}

// changesPaging reports whether the changes can alter who is paged.
func changesPaging(changes []catalog.Change) bool {
	paging := []catalog.Kind{catalog.KindSource, catalog.KindEscalation, catalog.KindSchedule, catalog.KindUser, catalog.KindTeam, catalog.KindSettings, catalog.KindPhoneProvider, catalog.KindSlackApp}
	return slices.ContainsFunc(changes, func(c catalog.Change) bool { return slices.Contains(paging, c.Ref.Kind) })
}
