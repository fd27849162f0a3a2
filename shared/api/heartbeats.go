package api

import (
	"context"
	"io"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/heartbeat"
	"rouse/shared/protocol"
)

type heartbeatRoutes struct{ heartbeats *heartbeats.Service }

func (h heartbeatRoutes) register(s *server) {
	route(s, http.MethodGet, "/v1/heartbeats", "List the states of heartbeats",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Heartbeat], error) {
			page, err := h.heartbeats.List(ctx, caller, in.selected())
			return pageOf(page, heartbeatView), err
		})
	route(s, http.MethodPost, "/v1/heartbeats/{name}/rotate", "Replace the URL of a heartbeat",
		func(ctx context.Context, caller access.Caller, in *byName) (protocol.Heartbeat, error) {
			return viewed(heartbeatView)(h.heartbeats.Rotate(ctx, caller, in.Name))
		})
}

// ping answers in plain text, since its reader is a line of cron.
func (in inboundRoutes) ping(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	ctx, cancel := outliveClient(r.Context())
	defer cancel()
	sender, err := in.heartbeats.Ping(ctx, r.PathValue("key"), func() (heartbeat.Ping, error) {
		ping, err := heartbeat.ParsePing(r.PathValue("signal"))
		if err != nil {
			return ping, err
		}
		// A body that is too long or breaks off is only output, and the ping counts.
		body, _ := io.ReadAll(io.LimitReader(r.Body, protocol.MaxBodyBytes))
		return ping.With(body), nil
	})
	if err != nil {
		problem := in.refuse(r, sender, "ping", err)
		http.Error(w, problem.Detail, problem.Status)
		return
	}
	in.intake.Tally.Save(ctx)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "OK") // The caller has gone.
}

// outliveClient keeps only the deadline of a request's context, which net/http ends
// as soon as a body breaks off or is too slow.
func outliveClient(request context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := request.Deadline(); ok {
		return context.WithDeadline(context.WithoutCancel(request), deadline)
	}
	return context.WithCancel(context.WithoutCancel(request))
}

func heartbeatView(h heartbeats.Heartbeat) protocol.Heartbeat {
	view := protocol.Heartbeat{Name: h.Name, State: "UP", PingURL: h.URL, PingedAt: h.PingedAt, Deadline: h.Deadline, Alert: h.Alert}
	switch {
	case h.Alert != "":
		view.State = "DOWN"
	case !h.StartedAt.IsZero():
		view.State = "RUNNING"
	case h.PingedAt.IsZero():
		view.State = "NEW"
	}
	return view
}
