package silencing

import (
	"context"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silences"
	"rouse/shared/fault"
)

// Extend puts off the end of a silence that is in force or planned.
func (svc *Service) Extend(ctx context.Context, caller access.Caller, id string, by time.Duration) (Listed, error) {
	if err := caller.NeedSomewhere(catalog.SilenceAdd); err != nil {
		return Listed{}, err
	}
	if _, isWindow := alert.WindowOf(id); isWindow {
		return Listed{}, fault.New(fault.Conflict, "a maintenance window is a definition, and cannot be extended as a silence can; change its during, or add a silence")
	}
	var longer alert.Silence
	err := svc.db.Update(ctx, func(t *records.Tx) error {
		return silences.Change(t, func(record *silences.Record) (err error) {
			i := slices.IndexFunc(record.Silences, func(s alert.Silence) bool { return strings.EqualFold(s.ID, id) && s.To.After(t.Now) })
			if i < 0 {
				return fault.New(fault.NotFound, "no silence %.40q is in force or planned; one that has ended must be added again", id)
			}
			if !MayExtend(caller, record.Silences[i]) {
				return fault.New(fault.Forbidden, "%s lacks the privilege %s in some of the applications that the silence reaches", caller.Subject, catalog.SilenceAdd)
			}
			if longer, err = record.Silences[i].Longer(by); err != nil {
				return err
			}
			record.Silences[i] = longer
			record.ReviewAt(t.Now)
			return audit.Record(t, caller.String(), catalog.SilenceAdd, "silence "+longer.ID, "extended by "+catalog.Duration(by).String())
		})
	})
	if err != nil {
		return Listed{}, err
	}
	svc.db.WakeNow(ctx, silences.Key())
	if counted, err := svc.Get(ctx, caller, longer.ID); err == nil {
		return counted, nil
	}
	// It has been extended, though the caller may not view it or it could not be counted.
	return Listed{Silence: longer, Effect: alert.Effect{AtLeast: true}}, nil
}

// MayExtend reports whether the caller could have added the silence.
func MayExtend(caller access.Caller, silence alert.Silence) bool {
	return silence.Window == "" && hasThroughout(caller, catalog.SilenceAdd, silence)
}
