package sessions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// Status is the state of the units that share a store.
type Status struct {
	// Unit is the one that answers, and Online the one that is ONLINE, if any.
	Unit, Online string
	Units        []Unit
	// Unchanged says, after Standby or Online, that it was so already.
	Unchanged bool
}

// A Unit is one engine among those.
type Unit struct {
	Name        string
	LastSweepAt time.Time
}

// Status returns the state of the units.
func (svc *Service) Status(ctx context.Context, caller access.Caller) (Status, error) {
	if err := caller.NeedSomewhere(catalog.EngineView); err != nil {
		return Status{}, err
	}
	return LoadStatus(svc.db.Begin(ctx))
}

// LoadStatus knows a unit by its sweeps.
func LoadStatus(t *records.Tx) (Status, error) {
	h, err := t.Head()
	if err != nil {
		return Status{}, err
	}
	sweeps, err := records.Query[records.SweepRecord](t.Ctx, t.DB, records.EnginePartition, store.Range{Prefix: records.SweepPrefix, Limit: records.MaxUnits})
	status := Status{Unit: t.DB.Unit, Online: h.Online()}
	for _, sweep := range sweeps.Items {
		status.Units = append(status.Units, Unit{Name: sweep.Unit, LastSweepAt: sweep.Pulse.At})
	}
	for _, name := range []string{records.PrimaryUnit, status.Unit, status.Online} {
		if name != "" && !status.knows(name) {
			status.Units = append(status.Units, Unit{Name: name})
		}
	}
	return status, err
}

func (s Status) knows(unit string) bool {
	return slices.ContainsFunc(s.Units, func(u Unit) bool { return u.Name == unit })
}

// Standby suspends every session, and leaves no unit ONLINE. If unit is named
// and is in STANDBY already, nothing changes.
func (svc *Service) Standby(ctx context.Context, caller access.Caller, unit string) (Status, error) {
	return svc.switchUnits(ctx, caller, catalog.EngineStandby, unit, func(online string) string {
		if unit == "" || unit == online {
			return ""
		}
		return online
	})
}

// Online makes a unit the one that is ONLINE; by default, this one.
func (svc *Service) Online(ctx context.Context, caller access.Caller, unit string) (Status, error) {
	return svc.switchUnits(ctx, caller, catalog.EngineOnline, unit, func(string) string { return cmp.Or(unit, svc.db.Unit) })
}

func (svc *Service) switchUnits(ctx context.Context, caller access.Caller, privilege catalog.Privilege, named string, choose func(online string) string) (Status, error) {
	if err := caller.Need(privilege, access.Everywhere); err != nil {
		return Status{}, err
	}
	status, err := records.Transact(ctx, svc.db, func(t *records.Tx) (Status, error) {
		status, err := LoadStatus(t)
		if err != nil {
			return status, err
		}
		if named != "" && !status.knows(named) {
			return status, fault.New(fault.NotFound, "no unit %.64q has swept this store yet; see rouse engine status, or ask that unit at its own URL", named)
		}
		was := status.Online
		status.Online = choose(was)
		status.Unchanged = status.Online == was
		if status.Unchanged {
			return status, nil
		}
		h, err := t.Head()
		if err != nil {
			return status, err
		}
		h.Unit, h.Standby = status.Online, status.Online == ""
		if was != "" {
			h.Epoch++
		}
		t.SaveHead(h)
		return status, audit.Record(t, caller.String(), privilege, "unit "+cmp.Or(status.Online, was), "")
	})
	if err == nil {
		svc.db.WakeNow(ctx, records.HeadKey())
	}
	return status, err
}
