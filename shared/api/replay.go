package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/replays"
	"rouse/shared/protocol"
)

// ReplayPeriod holds the query parameters that a replay's routes share. It is exported only so that it
// can be embedded in an input.
type ReplayPeriod struct {
	From string `query:"from" maxLength:"100" doc:"A time, in UTC unless it says, or how long ago, such as 30d; by default, a week before the end"`
	To   string `query:"to" maxLength:"100" doc:"The first moment that is left out; by default, now"`
}

type replaySetupQuery struct {
	ReplayPeriod
	Cursor string `query:"cursor" maxLength:"200" doc:"The next of the previous page"`
}

type replayAlertsQuery struct {
	ReplayPeriod
	Paging
}

type replayRoutes struct{ replays *replays.Service }

func (h replayRoutes) register(s *server) {
	route(s, http.MethodGet, "/v1/replay/setup", "Read the definitions for a replay",
		func(ctx context.Context, caller access.Caller, in *replaySetupQuery) (protocol.ReplaySetup, error) {
			return h.replays.Setup(ctx, caller, in.From, in.To, in.Cursor)
		})
	route(s, http.MethodGet, "/v1/replay/alerts", "Read the alerts for a replay",
		func(ctx context.Context, caller access.Caller, in *replayAlertsQuery) (protocol.Page[protocol.PastAlert], error) {
			page, err := h.replays.Alerts(ctx, caller, in.From, in.To, in.selected())
			return protocol.Page[protocol.PastAlert]{Items: page.Items, Next: page.Next}, err
		})
}
