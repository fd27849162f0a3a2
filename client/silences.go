package client

import (
	"context"
	"net/http"
	"time"

	"rouse/shared/protocol"
)

// AddSilence adds a silence.
func (c *Client) AddSilence(ctx context.Context, request protocol.SilenceRequest) (protocol.Silence, error) {
	return post[protocol.Silence](ctx, c, route("silences"), request)
}

// Silences lists the silences in force or planned, newest first.
func (c *Client) Silences(ctx context.Context, paging Paging) (protocol.Page[protocol.Silence], error) {
	return get[protocol.Page[protocol.Silence]](ctx, c, route("silences"), paging.query())
}

// Silence returns a silence, with the worst of the alerts that it holds.
func (c *Client) Silence(ctx context.Context, id string) (protocol.Silence, error) {
	return call[protocol.Silence](ctx, c, http.MethodGet, route("silences", id))
}

// ExtendSilence puts off the end of a silence.
func (c *Client) ExtendSilence(ctx context.Context, id string, by time.Duration) (protocol.Silence, error) {
	return post[protocol.Silence](ctx, c, route("silences", id, "extend"), protocol.ExtendRequest{By: protocol.InSeconds(by)})
}

// EndSilence ends a silence now, or cancels one that is planned.
func (c *Client) EndSilence(ctx context.Context, id string) (protocol.Silence, error) {
	return call[protocol.Silence](ctx, c, http.MethodPost, route("silences", id, "end"))
}
