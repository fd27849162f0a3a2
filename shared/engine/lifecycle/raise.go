package lifecycle

import (
	"fmt"
	"time"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// KeepEnded writes an identity that has no unresolved alert.
func KeepEnded(t *records.Tx, key store.Key, ended *alertevent.Identity, keptFor time.Duration) {
	records.Put(t, store.Item{Key: key, ExpiresAt: t.Now.Add(keptFor)}, ended)
}

// A Report is one account of a problem, and where it comes from.
type Report struct {
	alert.Content
	By string
	// Application is the alert's unless its source has one.
	Application string
	// HadReaction, if set, says whether a new alert would be for a failure that has had its chance.
	HadReaction func(last alertevent.Chance) bool
	// Turn is set if the report is one of many that are stored side by side.
	Turn *BudgetTurn
}

// Raise is TakeReport for a problem that ends with its alert.
func Raise(t *records.Tx, content alert.Content, by, application string) (*alert.Alert, error) {
	return TakeReport(t, Report{Content: content, By: by, Application: application})
}

// TakeReport raises an alert, or repeats the unresolved one that has the report's key.
func TakeReport(t *records.Tx, report Report) (*alert.Alert, error) {
	content := report.Content
	known := &alertevent.Identity{}
	key, identified := IdentityKey(content)
	if identified {
		var err error
		if known, err = records.LoadOrZero[alertevent.Identity](t, key); err != nil {
			return nil, err
		}
	}
	a, err := CurrentAlert(t, known.ID)
	if err != nil {
		return nil, err
	}
	world, err := LoadWorld(t, a)
	if err != nil {
		return nil, err
	}
	if a != nil {
		changed := a.Repeat(content, world, t.Now)
		if !changed {
			return a, nil
		}
	} else {
		a = alert.New(t.DB.NewID(), content, report.By, t.Now)
		a.Application = report.Application
		a.Repair.ChanceUsed = report.HadReaction != nil && report.HadReaction(known.Chance)
		if a.Repair.ChanceUsed {
			if err := Continue(t, a, known.Chance.Alert); err != nil {
				return nil, err
			}
		}
		a.ReactOrRoute(world, t.Now)
		if identified {
			records.Put(t, store.Item{Key: key}, &alertevent.Identity{ID: a.ID, Chance: known.Chance})
		}
	}
	if err := startAwaitedReaction(t, a, report.Turn); err != nil {
		return nil, err
	}
	return a, SaveAlert(t, a)
}

// raiseConfigErrors reports the faults in the definitions that an alert has run into. A system
// alert pages the fallback address instead, or this could go on for ever.
func raiseConfigErrors(t *records.Tx, a *alert.Alert) error {
	for _, miss := range a.TakeMisses() {
		if a.Type == catalog.SourceSystem {
			world, err := LoadWorld(t, a)
			if err != nil {
				return err
			}
			if !a.HasPaged(alert.Target{Address: world.Fallback}) {
				a.PageFallback("Its own chain is faulty", world, t.Now)
			}
			continue
		}
		m := Missed{
			Cause: miss.Cause, Severity: a.Severity, Summary: miss.Summary, Application: a.Application,
			Details: fmt.Sprintf("One of them is alert %s: %s", a.ID, a.Headline()),
		}
		if miss.Mistake != "" {
			m.Details += "\nIts error is: " + miss.Mistake
		}
		example := ""
		if miss.Unrouted {
			example = a.ID
			m.Details += "\nTo see them all, run rouse alert list --state UNROUTED. When you apply a route, those reported in the last day take it."
		}
		if err := reportMissed(t, m, example); err != nil {
			return err
		}
	}
	return nil
}

// releaseIdentity lets the next report of a resolved alert's key be a new alert.
func releaseIdentity(t *records.Tx, a *alert.Alert) error {
	if a.State != alert.Resolved {
		return nil
	}
	key, identified := IdentityKey(a.Content)
	if !identified {
		return nil
	}
	known, err := records.Load[alertevent.Identity](t, key)
	if known == nil || known.ID != a.ID {
		return err
	}
	ended := alertevent.Identity{Ended: a.Stamp, Chance: known.Chance.After(a)}
	if ended == (alertevent.Identity{}) {
		t.Remove(key)
	} else {
		KeepEnded(t, key, &ended, alertevent.EndedKeptFor)
	}
	return nil
}
