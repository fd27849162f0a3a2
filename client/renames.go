package client

import (
	"context"

	"rouse/shared/protocol"
)

// Rename gives a definition a new name. The warnings say what cannot follow.
func (c *Client) Rename(ctx context.Context, request protocol.RenameRequest) (protocol.Revised, error) {
	return post[protocol.Revised](ctx, c, route("catalog", "rename"), request)
}

// Undelete brings back one deleted definition.
func (c *Client) Undelete(ctx context.Context, request protocol.UndeleteRequest) (protocol.Revised, error) {
	return post[protocol.Revised](ctx, c, route("catalog", "undelete"), request)
}
