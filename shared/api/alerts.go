package api

import (
	"cmp"
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

type alertRoutes struct{ alerts *alerts.Service }

func (h alertRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/alerts", "Raise an alert", h.raise)
	route(s, http.MethodPost, "/v1/pages", "Page a person, a team or a chain", h.page)
	route(s, http.MethodGet, "/v1/alerts", "List alerts", h.listAlerts)
	route(s, http.MethodGet, "/v1/alerts/count", "Count alerts", h.countAlerts)
	route(s, http.MethodPost, "/v1/alerts/bulk/preview", "Count what an action on all matching alerts would take", h.previewBulk)
	route(s, http.MethodPost, "/v1/alerts/bulk", "Acknowledge or resolve all matching alerts", h.answerBulk)
	route(s, http.MethodGet, "/v1/alerts/{id}", "Read an alert", h.readAlert)
	route(s, http.MethodPost, "/v1/alerts/{id}/ack", "Acknowledge an alert",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Acknowledge(ctx, caller, in.ID))
		})
	route(s, http.MethodPost, "/v1/alerts/{id}/unack", "Unacknowledge an alert",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Unacknowledge(ctx, caller, in.ID))
		})
	route(s, http.MethodPost, "/v1/alerts/{id}/snooze", "Snooze an alert",
		func(ctx context.Context, caller access.Caller, in *bodyByID[protocol.SnoozeRequest]) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Snooze(ctx, caller, in.ID, in.Body.For.Duration()))
		})
	route(s, http.MethodPost, "/v1/alerts/{id}/notes", "Add a note to an alert",
		func(ctx context.Context, caller access.Caller, in *bodyByID[protocol.NoteRequest]) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Note(ctx, caller, in.ID, in.Body.Text))
		})
	route(s, http.MethodPost, "/v1/alerts/{id}/assign", "Assign an alert", h.assign)
	route(s, http.MethodPost, "/v1/alerts/{id}/resolve", "Resolve an alert",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Resolve(ctx, caller, in.ID))
		})
	route(s, http.MethodPost, "/v1/alerts/{id}/escalate", "Escalate an alert",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Escalate(ctx, caller, in.ID))
		})
	route(s, http.MethodPost, "/v1/alerts/{id}/reply", "Reply to an alert",
		func(ctx context.Context, caller access.Caller, in *bodyByID[protocol.ReplyRequest]) (protocol.Alert, error) {
			return viewed(alertView)(h.alerts.Reply(ctx, caller, in.ID, in.Body.Reply))
		})
}

func (h alertRoutes) raise(ctx context.Context, caller access.Caller, in *body[protocol.RaiseRequest]) (protocol.Alert, error) {
	return viewed(alertView)(h.alerts.Raise(ctx, caller, alert.Content{
		Type: catalog.SourceAdhoc, Source: in.Body.Source, Key: in.Body.Key, Summary: in.Body.Summary,
		Details: in.Body.Details, Data: in.Body.Data, SeverityWord: in.Body.Severity, Labels: in.Body.Labels,
	}))
}

func (h alertRoutes) countAlerts(ctx context.Context, caller access.Caller, in *AlertFilter) (protocol.AlertCount, error) {
	filter, err := h.filter(ctx, caller, *in)
	if err != nil {
		return protocol.AlertCount{}, err
	}
	total, err := h.alerts.Count(ctx, caller, filter)
	return protocol.AlertCount{Count: total.N, AtLeast: total.AtLeast}, err
}

type alertQuery struct {
	Paging
	AlertFilter
	Order string `query:"order" enum:"newest,worst" default:"newest" doc:"worst lists the unresolved alerts by severity and then the resolved ones, each newest first"`
}

func (h alertRoutes) listAlerts(ctx context.Context, caller access.Caller, in *alertQuery) (protocol.Page[protocol.Alert], error) {
	filter, err := h.filter(ctx, caller, in.AlertFilter)
	if err != nil {
		return protocol.Page[protocol.Alert]{}, err
	}
	search := alertindex.Search{Filter: filter, Paging: in.selected()}
	if in.Order == protocol.WorstFirst {
		search.Order = alertindex.Worst
	}
	page, err := h.alerts.List(ctx, caller, search)
	return pageOf(page, func(a *alert.Alert) protocol.Alert {
		view := alertView(a)
		view.Details, view.Data, view.Links = "", "", nil
		view.MemberCount = alerts.SizeOf(a).N
		return view
	}), err
}

type timelineQuery struct {
	ID     string `path:"id"`
	Cursor string `query:"cursor" maxLength:"200" pattern:"^[\\w./-]*$" doc:"The earlier of the previous answer"`
}

func (h alertRoutes) readAlert(ctx context.Context, caller access.Caller, in *timelineQuery) (protocol.Alert, error) {
	a, timeline, err := h.alerts.Get(ctx, caller, in.ID, in.Cursor)
	if err != nil {
		return protocol.Alert{}, err
	}
	view := alertView(a)
	members, count, err := h.alerts.Members(ctx, a)
	if err != nil {
		return protocol.Alert{}, err
	}
	view.Members, view.MemberCount = mapped(members, func(m *lifecycle.Member) protocol.Member { return protocol.Member(*m) }), count
	if view.Waiting, err = h.alerts.Waits(ctx, a); err != nil {
		return protocol.Alert{}, err
	}
	inhibition, err := h.alerts.Inhibition(ctx, caller, a)
	if err != nil {
		return protocol.Alert{}, err
	}
	view.InhibitRule, view.Holds = inhibition.Rule, inhibition.Holds.N
	if cause := inhibition.Cause; cause != nil {
		view.HeldBy = &protocol.Member{ID: cause.ID, Headline: text.OneLine(cause.Headline())}
	}
	script, err := h.alerts.Running(ctx, caller, a)
	if err != nil {
		return protocol.Alert{}, err
	}
	if script != nil {
		view.Running = &protocol.RunningScript{Process: script.Activity.Process, Activity: script.Activity.Name, Output: script.Output.Text, At: script.Output.At}
	}
	if err := h.addBackground(ctx, caller, a, &view); err != nil {
		return protocol.Alert{}, err
	}
	view.Earlier = timeline.Next
	view.Timeline = mapped(timeline.Items, func(e alert.Entry) protocol.TimelineEntry {
		return protocol.TimelineEntry{At: e.At, Type: string(e.Type), Text: e.Text, Output: e.Output}
	})
	return view, nil
}

func alertView(a *alert.Alert) protocol.Alert {
	view := protocol.Alert{
		Group: a.Group.ID, GroupOf: a.Group.Caption, PagedByGroup: a.PagedByGroup(), ResumeAt: a.ResumeAt,
		LeftGroup: a.Group.ID != "" && !a.Group.In && a.State != alert.Resolved, FirstAcknowledgedAt: a.FirstAcknowledgedAt,
		Team: a.Team, Assignee: a.Assignee, SnoozedUntil: a.SnoozedUntil, Expired: a.Expired,
		ID: a.ID, Source: a.Source, Key: a.Key, Summary: a.Summary, Severity: string(a.Severity),
		State: string(a.State), Escalation: a.Chain.Stage, Reason: a.Reason, Message: a.Message,
		Details: a.Details, Data: a.Data, Labels: a.Labels, Server: a.Server, Check: a.Check, Process: cmp.Or(a.Repair.Process, a.Process),
		Reaction: a.Repair.Reaction, Healed: a.Healed(), Observed: a.Repair.Observed, PagedAt: a.PagedAt,
		Replies: a.Question.Replies, Reply: a.Question.Reply, RepliedBy: a.Question.RepliedBy, Outcome: a.Outcome.Text, OutcomeAt: a.Outcome.At,
		NextEscalation: a.Chain.Next, NextAt: a.Chain.NextAt, RaisedAt: a.RaisedAt, LastSeenAt: a.LastSeenAt,
		AcknowledgedAt: a.AcknowledgedAt, AcknowledgedBy: a.AcknowledgedBy, ResolvedAt: a.ResolvedAt, ResolvedBy: a.ResolvedBy,
	}
	view.Links = mapped(a.Links, func(link alert.Link) protocol.AlertLink { return protocol.AlertLink(link) })
	if a.State == alert.Silenced {
		view.Silence, view.ResumeAt = a.Silencing.Silence, a.Silencing.Until
	}
	return view
}
