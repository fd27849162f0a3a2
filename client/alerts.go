package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"rouse/shared/protocol"
)

// Raise raises an alert, or repeats the unresolved one with its source and key.
func (c *Client) Raise(ctx context.Context, request protocol.RaiseRequest) (protocol.Alert, error) {
	return postIdempotentIf[protocol.Alert](ctx, c, route("alerts"), request, request.Key != "")
}

// An AlertQuery selects alerts.
type AlertQuery struct {
	// State is empty for all, or a comma-separated list.
	State string
	// Grouped puts each group in place of its members or, with Members, beside them.
	Grouped, Members bool
	// Order is protocol.WorstFirst or, by default, protocol.NewestFirst.
	Order string
	// Team owns them. Mine picks those that are assigned to the caller, that the caller
	// acknowledged, that paged the caller, or that one of the caller's teams owns.
	Team string
	Mine bool
	// Labels are all on each alert.
	Labels map[string]string
	// Severity is empty for all, or a comma-separated list.
	Severity string
	// Since and Until leave out the alerts that were raised before the one, or not before the other.
	Since, Until time.Time
	// Source is the AlertSource that they came by.
	Source string
	// Search has words, phrases in double quotes and NAME=VALUE, or an id. With it a page may be
	// short or empty, and still have a Next.
	Search string
}

func (q AlertQuery) addTo(query url.Values) url.Values {
	if q.State != "" {
		query.Set("state", q.State)
	}
	if q.Grouped {
		query.Set("grouped", "true")
	}
	if q.Members {
		query.Set("members", "true")
	}
	if q.Order != "" {
		query.Set("order", q.Order)
	}
	if q.Team != "" {
		query.Set("team", q.Team)
	}
	if q.Mine {
		query.Set("mine", "true")
	}
	for name, value := range q.Labels {
		query.Add("label", name+"="+value)
	}
	if q.Severity != "" {
		query.Set("severity", q.Severity)
	}
	if q.Source != "" {
		query.Set("source", q.Source)
	}
	if q.Search != "" {
		query.Set("q", q.Search)
	}
	if !q.Until.IsZero() {
		query.Set("until", q.Until.UTC().Format(time.RFC3339Nano))
	}
	if !q.Since.IsZero() {
		query.Set("since", q.Since.UTC().Format(time.RFC3339Nano))
	}
	return query
}

// FindAlerts lists the alerts that a query selects.
func (c *Client) FindAlerts(ctx context.Context, query AlertQuery, paging Paging) (protocol.Page[protocol.Alert], error) {
	return get[protocol.Page[protocol.Alert]](ctx, c, route("alerts"), query.addTo(paging.query()))
}

// CountAlerts counts the alerts that a query selects.
func (c *Client) CountAlerts(ctx context.Context, query AlertQuery) (protocol.AlertCount, error) {
	return get[protocol.AlertCount](ctx, c, route("alerts", "count"), query.addTo(url.Values{}))
}

// Alerts lists alerts, newest first. state is empty for all, or a
// comma-separated list.
func (c *Client) Alerts(ctx context.Context, state string, paging Paging) (protocol.Page[protocol.Alert], error) {
	return c.FindAlerts(ctx, AlertQuery{State: state}, paging)
}

// GroupedAlerts is Alerts with each group in place of its members.
func (c *Client) GroupedAlerts(ctx context.Context, state string, paging Paging) (protocol.Page[protocol.Alert], error) {
	return c.FindAlerts(ctx, AlertQuery{State: state, Grouped: true}, paging)
}

// Alert returns an alert with its timeline. If that is long, passing the
// answer's Earlier as cursor returns the part before. Here and below, id may be a short one.
func (c *Client) Alert(ctx context.Context, id, cursor string) (protocol.Alert, error) {
	return get[protocol.Alert](ctx, c, route("alerts", id), Paging{Cursor: cursor}.query())
}

// Acknowledge stops an alert's escalation.
func (c *Client) Acknowledge(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "ack"))
}

// Unacknowledge takes an acknowledgement or a snooze back, so that the alert pages again.
func (c *Client) Unacknowledge(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "unack"))
}

// Snooze acknowledges an alert for a time, after which it pages again if it is unresolved.
func (c *Client) Snooze(ctx context.Context, id string, lasts time.Duration) (protocol.Alert, error) {
	return post[protocol.Alert](ctx, c, route("alerts", id, "snooze"), protocol.SnoozeRequest{For: protocol.InSeconds(lasts)})
}

// AddNote adds a note to an alert's timeline.
func (c *Client) AddNote(ctx context.Context, id, text string) (protocol.Alert, error) {
	return post[protocol.Alert](ctx, c, route("alerts", id, "notes"), protocol.NoteRequest{Text: text})
}

// Assign hands an alert to team:NAME, user:NAME or an escalation, which is paged.
func (c *Client) Assign(ctx context.Context, id, to string) (protocol.Alert, error) {
	return post[protocol.Alert](ctx, c, route("alerts", id, "assign"), protocol.AssignRequest{To: to})
}

// Resolve ends an alert.
func (c *Client) Resolve(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "resolve"))
}

// Escalate pages an alert's next stage now, even if it is acknowledged.
func (c *Client) Escalate(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "escalate"))
}

// Reply answers an alert with one of its replies.
func (c *Client) Reply(ctx context.Context, id, reply string) (protocol.Alert, error) {
	return post[protocol.Alert](ctx, c, route("alerts", id, "reply"), protocol.ReplyRequest{Reply: reply})
}
