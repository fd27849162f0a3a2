package client

import (
	"context"

	"rouse/shared/protocol"
)

// PageSomeone pages a person, a team or a chain by hand.
func (c *Client) PageSomeone(ctx context.Context, request protocol.PageRequest) (protocol.Alert, error) {
	return post[protocol.Alert](ctx, c, route("pages"), request)
}
