package client

import (
	"context"
	"net/http"
	"net/url"

	"rouse/shared/protocol"
)

// Raise raises an alert, or repeats the unresolved one with its source and key.
func (c *Client) Raise(ctx context.Context, request protocol.RaiseRequest) (protocol.Alert, error) {
	return postIdempotentIf[protocol.Alert](ctx, c, route("alerts"), request, request.Key != "")
}

// Alerts lists alerts, newest first. state is empty for all, or a
// comma-separated list.
func (c *Client) Alerts(ctx context.Context, state string, paging Paging) (protocol.Page[protocol.Alert], error) {
	return c.alerts(ctx, state, paging.query())
}

// GroupedAlerts is Alerts with each group in place of its members.
func (c *Client) GroupedAlerts(ctx context.Context, state string, paging Paging) (protocol.Page[protocol.Alert], error) {
	query := paging.query()
	query.Set("grouped", "true")
	return c.alerts(ctx, state, query)
}

func (c *Client) alerts(ctx context.Context, state string, query url.Values) (protocol.Page[protocol.Alert], error) {
	if state != "" {
		query.Set("state", state)
	}
	return get[protocol.Page[protocol.Alert]](ctx, c, route("alerts"), query)
}

// Alert returns an alert with its timeline. If that is long, passing the
// answer's Earlier as cursor returns the part before.
func (c *Client) Alert(ctx context.Context, id, cursor string) (protocol.Alert, error) {
	return get[protocol.Alert](ctx, c, route("alerts", id), Paging{Cursor: cursor}.query())
}

// Acknowledge stops an alert's escalation.
func (c *Client) Acknowledge(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "ack"))
}

// Resolve ends an alert.
func (c *Client) Resolve(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "resolve"))
}

// Escalate moves an alert to its next stage now.
func (c *Client) Escalate(ctx context.Context, id string) (protocol.Alert, error) {
	return call[protocol.Alert](ctx, c, http.MethodPost, route("alerts", id, "escalate"))
}

// Reply answers an alert with one of its replies.
func (c *Client) Reply(ctx context.Context, id, reply string) (protocol.Alert, error) {
	return post[protocol.Alert](ctx, c, route("alerts", id, "reply"), protocol.ReplyRequest{Reply: reply})
}
