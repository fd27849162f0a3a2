package client

import (
	"context"
	"net/http"

	"rouse/shared/protocol"
)

// Whoami returns whom the client's token stands for. Every token may ask.
func (c *Client) Whoami(ctx context.Context) (protocol.Subject, error) {
	return get[protocol.Subject](ctx, c, route("whoami"), nil)
}

// CreateToken makes a token. The answer is the only place that holds its secret.
func (c *Client) CreateToken(ctx context.Context, subject protocol.Subject) (protocol.Token, error) {
	return post[protocol.Token](ctx, c, route("tokens"), subject)
}

// AdoptKey makes a key that senders already hold a token of the source. The answer has no secret.
func (c *Client) AdoptKey(ctx context.Context, source, key string) (protocol.Token, error) {
	return post[protocol.Token](ctx, c, route("tokens"), protocol.TokenRequest{Subject: protocol.Subject{Source: source}, Key: &key})
}

// Tokens lists the tokens, newest first.
func (c *Client) Tokens(ctx context.Context, paging Paging) (protocol.Page[protocol.Token], error) {
	return get[protocol.Page[protocol.Token]](ctx, c, route("tokens"), paging.query())
}

// RevokeToken revokes the token with the id.
func (c *Client) RevokeToken(ctx context.Context, id string) (protocol.Token, error) {
	return call[protocol.Token](ctx, c, http.MethodDelete, route("tokens", id))
}

// Doctor asks whether a page would arrive.
func (c *Client) Doctor(ctx context.Context, request protocol.DoctorRequest) (protocol.Diagnosis, error) {
	return post[protocol.Diagnosis](ctx, c, route("doctor"), request)
}
