package client

import (
	"context"
	"net/http"

	"rouse/shared/protocol"
)

// TestChannel posts a test notification, and returns the result.
func (c *Client) TestChannel(ctx context.Context, name string) (protocol.Diagnosis, error) {
	return call[protocol.Diagnosis](ctx, c, http.MethodPost, route("channels", name, "test"))
}

// ChannelKey returns the key that verifies what a webhook is sent.
func (c *Client) ChannelKey(ctx context.Context, name string) (protocol.ChannelKey, error) {
	return get[protocol.ChannelKey](ctx, c, route("channels", name, "key"), nil)
}
