package alerts

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
)

// Acknowledge stops an alert's escalation.
func (svc *Service) Acknowledge(ctx context.Context, caller access.Caller, id string) (*alert.Alert, error) {
	return svc.actOnAlert(ctx, caller, func(t *records.Tx) (*alert.Alert, error) { return acknowledgeAs(t, caller, id) })
}

func acknowledgeAs(t *records.Tx, caller access.Caller, id string) (*alert.Alert, error) {
	a, err := alertFor(t, caller, catalog.AlertAcknowledge, id)
	if err != nil {
		return nil, err
	}
	if _, err := pagingFor(t, caller, catalog.AlertAcknowledge, a); err != nil {
		return nil, err
	}
	return a, lifecycle.Acknowledge(t, a, caller.String())
}

// Resolve ends an alert by hand.
func (svc *Service) Resolve(ctx context.Context, caller access.Caller, id string) (*alert.Alert, error) {
	return svc.actOnAlert(ctx, caller, func(t *records.Tx) (*alert.Alert, error) { return resolveAs(t, caller, id) })
}

func resolveAs(t *records.Tx, caller access.Caller, id string) (*alert.Alert, error) {
	a, err := alertFor(t, caller, catalog.AlertResolve, id)
	if err != nil {
		return nil, err
	}
	// Resolving a question sends its process down onAbort.
	if a.Question.Awaited {
		if err := caller.Need(catalog.AlertReply, a.Application); err != nil {
			return nil, err
		}
	}
	if a.State == alert.Resolved {
		return a, nil
	}
	if a.ClosedFailing, err = stillFails(t, a); err != nil {
		return nil, err
	}
	a.Resolve(caller.String(), t.Now)
	a.Recovered = caller.Kind == catalog.KindSource && a.Type == catalog.SourceAdhoc
	return a, lifecycle.SaveAnswer(t, a, caller.String(), catalog.AlertResolve, "")
}

// Escalate pages an alert's next stage now, even if it is acknowledged. That of a member is its group's.
func (svc *Service) Escalate(ctx context.Context, caller access.Caller, id string) (*alert.Alert, error) {
	return svc.actOnAlert(ctx, caller, func(t *records.Tx) (*alert.Alert, error) {
		named, paging, err := pagingAlertFor(t, caller, catalog.AlertEscalate, id)
		if err != nil {
			return nil, err
		}
		if err := EscalateBy(t, paging, caller.String()); err != nil {
			return nil, err
		}
		return paging, lifecycle.FollowGroup(t, named.ID)
	})
}

// EscalateBy escalates and saves an alert that pages for itself or for its members. It checks no privilege.
func EscalateBy(t *records.Tx, a *alert.Alert, by string) error {
	world, err := readyToPage(t, a)
	if err != nil {
		return err
	}
	if err := a.Escalate(by, world, t.Now); err != nil {
		return err
	}
	if err := lifecycle.SaveAnswer(t, a, by, catalog.AlertEscalate, a.Chain.Stage); err != nil {
		return err
	}
	return stopGroupWaiting(t, a)
}

// stopGroupWaiting is for an alert that someone has asked to page, and that has just joined a group.
func stopGroupWaiting(t *records.Tx, a *alert.Alert) error {
	if !a.Group.In {
		return nil
	}
	return lifecycle.ChangeAlert(t, lifecycle.AlertKey(a.Group.ID), func(group *alert.Alert, world alert.World, now time.Time) bool {
		group.StopWaiting(world, now)
		return group.HasNewEntries()
	})
}

// readyToPage returns the world of an alert that someone asks to page, and has a group speak of
// a member that is still down.
func readyToPage(t *records.Tx, a *alert.Alert) (alert.World, error) {
	world, err := lifecycle.LoadWorld(t, a)
	if err != nil || !a.Group.Leads || a.State == alert.Resolved {
		return world, err
	}
	allSilenced, err := chooseRepresentative(t, a, world)
	if allSilenced && a.State == alert.Acknowledged {
		err = fault.New(fault.Conflict, "silences cover every alert of group %s, so it cannot page; end them first, which rouse silence list shows", a.ID)
	}
	return world, err
}

// Reply answers an alert with one of its replies, and runs or continues the
// process that goes with it. If that is refused, so is the reply.
func (svc *Service) Reply(ctx context.Context, caller access.Caller, id, reply string) (*alert.Alert, error) {
	return svc.actOnAlert(ctx, caller, func(t *records.Tx) (*alert.Alert, error) {
		named, paging, err := pagingAlertFor(t, caller, catalog.AlertReply, id)
		if err != nil {
			return nil, err
		}
		news, err := named.Reply(reply, caller.String(), t.Now)
		if !news {
			return named, err
		}
		if err := shareReply(t, named, paging); err != nil {
			return nil, err
		}
		if named.Question.Step == "" {
			if err := runReply(t, caller, named); err != nil {
				return nil, err
			}
		}
		return named, lifecycle.SaveAnswer(t, named, caller.String(), catalog.AlertReply, named.Question.Reply)
	})
}

// shareReply keeps a group and its members in step, so that no member's process runs twice. A
// reply on a member is also the group's first, and one on the group is its representative's.
func shareReply(t *records.Tx, named, paging *alert.Alert) (err error) {
	other, given := paging, named.Question
	if named.Group.Leads {
		if other, err = lifecycle.UnresolvedAlert(t, named.Group.Representative); other == nil || !other.IsMemberOf(named) {
			return err
		}
	}
	switch {
	case other == named:
		return nil
	case other.Question.Reply == "":
		_, err = other.Reply(given.Reply, given.RepliedBy, t.Now)
	default:
		_, err = other.Acknowledge(given.RepliedBy, t.Now)
	}
	if err != nil {
		return err
	}
	return lifecycle.SaveAlert(t, other)
}

// BarredReplies returns the replies of an alert that would run a process which the caller may not run.
func (svc *Service) BarredReplies(ctx context.Context, caller access.Caller, a *alert.Alert) (barred []string, err error) {
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil || a.Question.Step != "" || current.Source(a.Source) == nil {
		return nil, err
	}
	for _, reply := range current.Source(a.Source).Replies {
		application := current.ApplicationOf(catalog.Ref{Kind: catalog.KindProcess, Name: reply.Run})
		if reply.Run != "" && slices.Contains(a.Question.Replies, reply.Name) && !caller.Has(catalog.ProcessRun, application) {
			barred = append(barred, reply.Name)
		}
	}
	return barred, nil
}

// runReply runs the process of an alert's reply.
func runReply(t *records.Tx, caller access.Caller, a *alert.Alert) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	var replies []catalog.Reply
	if source := current.Source(a.Source); source != nil {
		replies = source.Replies
	}
	i := slices.IndexFunc(replies, func(reply catalog.Reply) bool { return reply.Name == a.Question.Reply })
	if i < 0 {
		return fault.New(fault.Conflict, "AlertSource %s no longer has the reply %s", a.Source, a.Question.Reply)
	}
	if replies[i].Run == "" {
		return nil
	}
	given := map[string]string{catalog.ParamMessage: process.Passable(a.Headline()), catalog.ParamData: process.Passable(a.Data)}
	if user := current.User(caller.Name); user != nil {
		given[catalog.ParamAddress] = user.Email
	}
	p, definition, err := processes.PrepareRun(t, caller, replies[i].Run, a.Server, given)
	if err != nil {
		return err
	}
	p.Reply = process.Reply{Alert: a.ID, Name: a.Question.Reply}
	a.NoteStarted(p.ID)
	a.Note(alert.EntryReplied, fmt.Sprintf("The reply started %s (process %s)", definition.Name, p.ID), t.Now)
	return processes.StartFor(t, caller, p, definition)
}

// actOnAlert is Transact for a use case that answers with its alert.
func (svc *Service) actOnAlert(ctx context.Context, caller access.Caller, work func(*records.Tx) (*alert.Alert, error)) (*alert.Alert, error) {
	a, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*alert.Alert, error) {
		if svc.guard != nil {
			if err := svc.guard(t); err != nil {
				return nil, err
			}
		}
		return work(t)
	})
	return lifecycle.ShownTo(caller, a), err
}

// alertFor returns an alert to a caller that has the privilege or is its source.
func alertFor(t *records.Tx, caller access.Caller, privilege catalog.Privilege, id string) (*alert.Alert, error) {
	if caller.Kind != catalog.KindSource {
		if err := caller.NeedSomewhere(privilege); err != nil {
			return nil, err
		}
	}
	a, err := alertindex.Find(t, caller, privilege, id)
	if err != nil {
		return nil, err
	}
	return a, caller.NeedUnless(access.Source(a.Source), privilege, a.Application)
}

// pagingAlertFor returns an alert and the one that pages for it, to a user who has the privilege.
func pagingAlertFor(t *records.Tx, caller access.Caller, privilege catalog.Privilege, id string) (named, paging *alert.Alert, err error) {
	if err := caller.NeedSomewhere(privilege); err != nil {
		return nil, nil, err
	}
	if named, err = alertFor(t, caller, privilege, id); err != nil {
		return nil, nil, err
	}
	paging, err = pagingFor(t, caller, privilege, named)
	return named, paging, err
}

// pagingFor brings a member up to date, and returns its group. It checks the privilege again,
// because the group may have been assigned to another team since the member last followed it.
func pagingFor(t *records.Tx, caller access.Caller, privilege catalog.Privilege, named *alert.Alert) (*alert.Alert, error) {
	if err := lifecycle.FollowGroup(t, named.ID); err != nil {
		return nil, err
	}
	paging, err := lifecycle.PagingAlert(t, named)
	if err != nil {
		return nil, err
	}
	return paging, caller.NeedUnless(access.Source(named.Source), privilege, paging.Application)
}
