package alerts

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// RefreshGroups brings the unresolved groups among some alerts up to date for showing, not for
// saving. Members come and go without a write to their group, so its stored size is old, and the
// member that it speaks of may have recovered.
func (svc *Service) RefreshGroups(ctx context.Context, caller access.Caller, alerts []*alert.Alert) error {
	groups := slices.DeleteFunc(slices.Clone(alerts), func(a *alert.Alert) bool { return !isLiveGroup(a) })
	return records.Each(ctx, groups, func(ctx context.Context, group *alert.Alert) (err error) {
		if group.Group.Size, err = countMembers(ctx, svc.db, group, store.Range{Limit: alertindex.MaxShown + 1}); err != nil {
			return err
		}
		t := svc.db.BeginStale(ctx)
		named, err := records.Load[lifecycle.Member](t, lifecycle.MemberKey(group.ID, group.Group.Representative))
		if err != nil || named != nil {
			return err
		}
		first, err := memberAlerts(t, group, store.Range{Prefix: lifecycle.MemberPrefix, Limit: 1})
		if len(first.Items) > 0 && caller.NeedUnless(access.Source(first.Items[0].Source), catalog.AlertView, first.Items[0].Application) == nil {
			group.SetRepresentative(first.Items[0])
		}
		return err
	})
}

// SizeOf returns the number of members of a group that has been through RefreshGroups, as those
// of every list have. It is zero for a resolved group, and for an alert that is not a group.
func SizeOf(a *alert.Alert) alertindex.Total {
	if !isLiveGroup(a) {
		return alertindex.Total{}
	}
	return alertindex.Shown(a.Group.Size)
}

func isLiveGroup(a *alert.Alert) bool { return a.Group.Leads && a.State != alert.Resolved }
