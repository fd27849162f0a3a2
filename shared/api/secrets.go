package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/secrets"
	"rouse/shared/protocol"
)

type secretCall struct {
	Name string `path:"name"`
	Body protocol.SecretRequest
}

type secretRoutes struct{ secrets *secrets.Service }

func (h secretRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/secrets/{name}", "Set a secret",
		func(ctx context.Context, caller access.Caller, in *secretCall) (protocol.Secret, error) {
			secret, err := h.secrets.Set(ctx, caller, in.Name, in.Body.Value)
			return protocol.Secret(secret), err
		})
	route(s, http.MethodDelete, "/v1/secrets/{name}", "Delete a secret",
		func(ctx context.Context, caller access.Caller, in *byName) (protocol.Secret, error) {
			secret, err := h.secrets.Delete(ctx, caller, in.Name)
			return protocol.Secret(secret), err
		})
	route(s, http.MethodGet, "/v1/secrets", "List secrets",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Secret], error) {
			page, err := h.secrets.List(ctx, caller, in.selected())
			return pageOf(page, func(secret *secrets.Secret) protocol.Secret { return protocol.Secret(*secret) }), err
		})
}
