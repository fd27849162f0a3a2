package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/engine/silences"
	"rouse/shared/protocol"
)

type silenceRoutes struct{ silences *silences.Service }

func (h silenceRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/silences", "Add a silence",
		func(ctx context.Context, caller access.Caller, in *body[protocol.SilenceRequest]) (protocol.Silence, error) {
			asked := alert.Silence{Match: in.Body.Match, From: in.Body.From, Comment: in.Body.Comment}
			return viewed(silenceView)(h.silences.Add(ctx, caller, asked, in.Body.For.Duration()))
		})
	route(s, http.MethodGet, "/v1/silences", "List silences",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Silence], error) {
			page, err := h.silences.List(ctx, caller, in.selected())
			return pageOf(page, silenceView), err
		})
	route(s, http.MethodPost, "/v1/silences/{id}/end", "End a silence",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Silence, error) {
			return viewed(silenceView)(h.silences.End(ctx, caller, in.ID))
		})
}

func silenceView(silence alert.Silence) protocol.Silence { return protocol.Silence(silence) }
