package health

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/notify"
)

// sendsSampled is how many pending notifications are looked at for a failing one.
const sendsSampled = 20

// Hazards are what would keep a page or a repair from coming. Unlike Doctor, they
// cost a few reads and call no other service.
type Hazards struct {
	// Standby says why this unit is not ONLINE, if it is not.
	Standby string
	// SendsFail says that a notification awaits a retry. FailingAlert is the id of
	// its alert, if the caller may view that.
	SendsFail    bool
	FailingAlert string
	// Overdue says that due work has been left lying, or that the sweep has stopped.
	Overdue bool
	// UnroutedChecks says that some check would tell nobody of a failure.
	UnroutedChecks bool
}

// Hazards returns those that stand now.
func (svc *Service) Hazards(ctx context.Context, caller access.Caller) (Hazards, error) {
	var h Hazards
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return h, err
	}
	t := svc.db.BeginStale(ctx)
	current, err := t.Catalog()
	if err != nil {
		return h, err
	}
	if err := t.NeedOnline(); fault.Is(err, fault.Standby) {
		h.Standby = err.Error()
	}
	h.UnroutedChecks = caller.ViewsAll() && len(current.UnroutedChecks()) > 0
	h.Overdue = svc.findOverdue(ctx) != nil ||
		slices.ContainsFunc(svc.examineSweep(ctx), func(f notify.Finding) bool { return f.Verdict == notify.Failing })
	return h, findFailingSend(t, caller, &h)
}

func findFailingSend(t *records.Tx, caller access.Caller, h *Hazards) error {
	failing, err := delivery.FailingSends(t, sendsSampled)
	h.SendsFail = len(failing) > 0
	for _, key := range failing {
		// The record has been read, so this cannot fail.
		if a, _ := lifecycle.LoadAlert(t, key); a != nil && caller.Has(catalog.AlertView, a.Application) {
			h.FailingAlert = a.ID
			break
		}
	}
	return err
}
