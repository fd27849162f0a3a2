package client

import (
	"context"

	"rouse/shared/protocol"
)

// PreviewPromotion has the engine ask a remote system what a promotion would change there.
func (c *Client) PreviewPromotion(ctx context.Context, request protocol.PromoteRequest) (protocol.PromotionPreview, error) {
	return postIdempotentIf[protocol.PromotionPreview](ctx, c, route("promotions", "preview"), request, true)
}

// Promote starts a promotion.
func (c *Client) Promote(ctx context.Context, request protocol.PromoteRequest) (protocol.Promotion, error) {
	return post[protocol.Promotion](ctx, c, route("promotions"), request)
}

// Promotion returns a promotion, with its difference and history.
func (c *Client) Promotion(ctx context.Context, id string) (protocol.Promotion, error) {
	return get[protocol.Promotion](ctx, c, route("promotions", id), nil)
}

// Promotions lists the promotions, sent and received, newest first.
func (c *Client) Promotions(ctx context.Context, paging Paging) (protocol.Page[protocol.Promotion], error) {
	return get[protocol.Page[protocol.Promotion]](ctx, c, route("promotions"), paging.query())
}
