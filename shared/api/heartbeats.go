package api

import (
	"context"
	"io"
	"net/http"
	"time"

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
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if isPreview(r) {
		_, _ = io.WriteString(w, "Not counted as a ping, because this looks like a link preview. A POST always counts.") // The caller has gone.
		return
	}
	ctx, cancel := OutliveClient(r.Context(), 0)
	defer cancel()
	sender, err := in.heartbeats.Ping(ctx, r.PathValue("key"), func() (heartbeat.Ping, error) { return readPing(w, r) })
	if err != nil {
		sub := in.newSubmission(w, r, formatPing)
		// Only the URL's secret makes a ping's sender known.
		sub.caller.Subject, sub.severity, sub.inspected = sender.Subject, sender.Severity, true
		problem := sub.refuse(err)
		http.Error(w, problem.Detail, problem.Status)
		return
	}
	in.intake.Tally.Save(ctx)
	_, _ = io.WriteString(w, "OK") // The caller has gone.
}

// isPreview is true of OPTIONS too, by which browsers and office programs ask about a URL.
func isPreview(r *http.Request) bool {
	fetch := heartbeat.Fetch{
		UserAgent: r.UserAgent(), IsHead: r.Method == http.MethodHead,
		Purpose: r.Header.Get("Sec-Purpose") + r.Header.Get("Purpose") + r.Header.Get("X-Purpose") + r.Header.Get("X-Moz"),
	}
	return r.Method == http.MethodOptions || r.Method != http.MethodPost && fetch.IsPreview()
}

func readPing(w http.ResponseWriter, r *http.Request) (heartbeat.Ping, error) {
	tellConnection(r.Context(), Connection.Authenticated)
	if r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, HEAD, POST")
		return heartbeat.Ping{}, newProblem(http.StatusMethodNotAllowed, "a ping is a GET, HEAD or POST request")
	}
	ping, err := heartbeat.ParsePing(r.PathValue("signal"))
	if err != nil {
		return ping, err
	}
	// A body that is too long or breaks off is only output, and the ping counts.
	body, _ := io.ReadAll(io.LimitReader(r.Body, protocol.MaxBodyBytes))
	return ping.With(body), nil
}

// OutliveClient keeps only the deadline of a request's context, which net/http ends
// as soon as a body breaks off or is too slow. The deadline is put off by grace.
func OutliveClient(request context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := request.Deadline(); ok {
		return context.WithDeadline(context.WithoutCancel(request), deadline.Add(grace))
	}
	return context.WithCancel(context.WithoutCancel(request))
}

func heartbeatView(h heartbeats.Heartbeat) protocol.Heartbeat {
	return protocol.Heartbeat{Name: h.Name, State: h.Status(), PingURL: h.URL, PingedAt: h.PingedAt, Deadline: h.Deadline, Alert: h.Alert}
}
