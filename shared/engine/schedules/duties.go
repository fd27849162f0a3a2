package schedules

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/oncall"
)

// OwnDuties returns the caller's current and coming shifts within oncall.Horizon, the earliest
// first. Like their calendar, it needs no privilege.
func (svc *Service) OwnDuties(ctx context.Context, caller access.Caller) ([]oncall.Duty, error) {
	t := svc.db.Begin(ctx)
	current, err := t.Catalog()
	if err != nil || caller.Kind != catalog.KindUser || current.User(caller.Name) == nil {
		return nil, err
	}
	overrides, err := AllOverrides(ctx, svc.db)
	if err != nil {
		return nil, err
	}
	return oncall.NewOutlook(current.Catalog, overrides, t.Now).Duties(caller.Name, 0), nil
}
