package check

import (
	"slices"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
)

// A SharedRun is the newest run of one reaction for one server. Other checks
// that name the reaction and fail meanwhile join it, so that a service with
// three checks is restarted once.
type SharedRun struct {
	// Alert started the run.
	Alert  string        `json:"alert"`
	Settle time.Duration `json:"settle"`
	// Checks have had their turn: if one fails anew after the run has ended, that
	// is a new failure.
	Checks []string `json:"checks"`
}

// Takes reports whether a failure of the check can join the run. leader is the repair
// of the alert that started it.
func (s *SharedRun) Takes(check *catalog.Check, leader alert.Repair, now time.Time) bool {
	hadItsTurn := slices.Contains(s.Checks, check.Name) && !leader.EndedAt.IsZero()
	return !hadItsTurn && leader.Joinable(max(check.SettleTime(), s.Settle), now)
}

// Join makes an alert wait on the run, in place of the repair that it would have had.
func (s *SharedRun) Join(a, leader *alert.Alert, repair alert.Repair, world alert.World, now time.Time) {
	if !slices.Contains(s.Checks, a.Check) {
		s.Checks = append(s.Checks, a.Check)
	}
	repair.Settle = max(repair.Settle, s.Settle)
	repair.Process, repair.Leader = leader.Repair.Process, leader.ID
	a.BeginRepair(repair, world, now)
	a.FollowRepair(leader, now)
}
