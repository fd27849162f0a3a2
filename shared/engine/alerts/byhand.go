package alerts

import (
	"cmp"
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
)

// Page raises an alert with no source, for team:NAME, user:NAME or an escalation.
func (svc *Service) Page(ctx context.Context, caller access.Caller, to string, content alert.Content) (*alert.Alert, error) {
	if err := cmp.Or(caller.NeedSomewhere(catalog.AlertRaise), caller.NeedSomewhere(catalog.AlertAcknowledge)); err != nil {
		return nil, err
	}
	severity, err := new(catalog.Source).SeverityOf(content.SeverityWord)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%.200v", err)
	}
	content = alert.Content{Summary: content.Summary, Details: content.Details, Severity: severity}.Cut()
	return svc.actOnAlert(ctx, caller, func(t *records.Tx) (*alert.Alert, error) {
		if err := t.Admit(caller); err != nil {
			return nil, err
		}
		world, err := lifecycle.LoadWorld(t, nil)
		if err != nil {
			return nil, err
		}
		a, err := alert.NewPage(t.DB.NewID(), content, to, caller, world, t.Now)
		if err != nil {
			return nil, err
		}
		return a, lifecycle.SaveAnswer(t, a, caller.String(), catalog.AlertRaise, "paged "+a.Assignee)
	})
}

// AssigneeWarning says who, of those whom Assign or Page has just paged, cannot work on the alert.
func (svc *Service) AssigneeWarning(ctx context.Context, a *alert.Alert) string {
	t := svc.db.Begin(ctx)
	world, err := lifecycle.LoadWorld(t, a)
	if err != nil {
		// The assignment has been made, and must not look as if it had failed.
		svc.db.Log.Warn("the roles of an assignee could not be looked at", "alert", a.ID, "error", err)
		return ""
	}
	return a.AssigneeWarning(world, t.Now)
}

// StillFails reports whether resolving an alert would only make way for another, since its check has not passed.
func (svc *Service) StillFails(ctx context.Context, a *alert.Alert) (bool, error) {
	return stillFails(svc.db.Begin(ctx), a)
}

// stillFails is false for a match in a log, which ends with its alert. A group is judged by its first member.
func stillFails(t *records.Tx, a *alert.Alert) (bool, error) {
	if a.Type != catalog.SourceCheck || a.State == alert.Resolved {
		return false, nil
	}
	if a.Group.Leads {
		members, _, err := lifecycle.GroupMembers(t, a)
		if len(members) == 0 {
			return false, err
		}
		if a, err = lifecycle.UnresolvedAlert(t, members[0].ID); a == nil {
			return false, err
		}
	}
	state, err := records.Load[check.State](t, checks.Key(a.Server, a.Check))
	return state != nil && state.Failure.Alert == a.ID && state.Status != check.Pass && !state.Failure.Latched, err
}
