package alerts

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
)

// Work returns the processes that are under way for an alert, and that the caller may view.
func (svc *Service) Work(ctx context.Context, caller access.Caller, a *alert.Alert) ([]lifecycle.Work, error) {
	work, err := lifecycle.WorkFor(svc.db.Begin(ctx), a)
	return slices.DeleteFunc(work, func(w lifecycle.Work) bool { return !caller.Has(catalog.ProcessView, w.Activity.Application) }), err
}

// Running returns the first of those whose script has printed something, or nil.
func (svc *Service) Running(ctx context.Context, caller access.Caller, a *alert.Alert) (*lifecycle.RunningScript, error) {
	work, err := svc.Work(ctx, caller, a)
	for _, w := range work {
		if w.Output != nil {
			return &w.RunningScript, err
		}
	}
	return nil, err
}
