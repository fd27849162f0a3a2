package api

import (
	"context"
	"encoding/base64"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/delivery"
	"rouse/shared/notify"
	"rouse/shared/protocol"
)

type channelRoutes struct{ delivery *delivery.Service }

func (h channelRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/channels/{name}/test", "Test a channel",
		func(ctx context.Context, caller access.Caller, in *byName) (protocol.Diagnosis, error) {
			finding, err := h.delivery.TestChannel(ctx, caller, in.Name)
			return diagnosisView([]notify.Finding{finding}), err
		})
	route(s, http.MethodGet, "/v1/channels/{name}/key", "Read the signing key of a channel",
		func(ctx context.Context, caller access.Caller, in *byName) (protocol.ChannelKey, error) {
			key, err := h.delivery.ChannelKey(ctx, caller, in.Name)
			return protocol.ChannelKey{Key: "whsec_" + base64.StdEncoding.EncodeToString(key)}, err
		})
}
