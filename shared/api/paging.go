package api

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

func (h alertRoutes) page(ctx context.Context, caller access.Caller, in *body[protocol.PageRequest]) (protocol.Alert, error) {
	a, err := h.alerts.Page(ctx, caller, in.Body.To, alert.Content{Summary: in.Body.Summary, Details: in.Body.Details, SeverityWord: in.Body.Severity})
	if err != nil {
		return protocol.Alert{}, err
	}
	return h.assignedView(ctx, a), nil
}

func (h alertRoutes) assign(ctx context.Context, caller access.Caller, in *bodyByID[protocol.AssignRequest]) (protocol.Alert, error) {
	a, err := h.alerts.Assign(ctx, caller, in.ID, in.Body.To)
	if err != nil {
		return protocol.Alert{}, err
	}
	return h.assignedView(ctx, a), nil
}

func (h alertRoutes) assignedView(ctx context.Context, a *alert.Alert) protocol.Alert {
	view := alertView(a)
	view.Warning = h.alerts.AssigneeWarning(ctx, a)
	return view
}

// addBackground gives the view of a single alert whom it pages next, and what went before it.
func (h alertRoutes) addBackground(ctx context.Context, caller access.Caller, a *alert.Alert, view *protocol.Alert) error {
	view.Repeats, view.Continues, view.ContinuedBy, view.ClosedFailing = a.Repeats, a.Continues, a.ContinuedBy, a.ClosedFailing
	paging, err := h.alerts.Paging(ctx, a)
	if err != nil {
		return err
	}
	if next := paging.Next; next != nil {
		view.PagesNext, view.PagesNextAt = next.Names, next.At.UTC()
	}
	history, err := h.alerts.History(ctx, caller, a)
	view.History = mapped(history, func(e alerts.Earlier) protocol.EarlierAlert {
		return protocol.EarlierAlert{
			ID: e.Alert.ID, Headline: text.OneLine(e.Alert.Headline()), RaisedAt: e.Alert.RaisedAt, ResolvedAt: e.Alert.ResolvedAt, ResolvedBy: e.Alert.ResolvedBy,
			Notes: mapped(e.Notes, func(n *lifecycle.Note) protocol.AlertNote {
				return protocol.AlertNote{At: n.At, By: n.By, Text: n.Text}
			}),
		}
	})
	return err
}
