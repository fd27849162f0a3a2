package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"rouse/shared/access"
	"rouse/shared/alertevent"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/engine/intake"
	"rouse/shared/fault"
	"rouse/shared/inbound"
	"rouse/shared/protocol"
)

// webhooksPath is left out by the guard. Its routes take a token in two ways, and
// count what they refuse.
const webhooksPath = "/v1/webhooks/"

// inboundRoutes take other products' formats. They authenticate their senders themselves.
type inboundRoutes struct {
	*server
	intake     *intake.Service
	heartbeats *heartbeats.Service
}

func (in inboundRoutes) register() {
	in.mux.HandleFunc("POST /v2/enqueue", in.enqueue)
	in.webhookRoute(http.MethodPost, "alertmanager", inbound.Alertmanager)
	in.webhookRoute(http.MethodPost, "grafana", inbound.Grafana)
	in.webhookRoute(http.MethodPut, "grafana", inbound.Grafana)
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		in.mux.HandleFunc(method+" /ping/{key}", in.ping)
		in.mux.HandleFunc(method+" /ping/{key}/{signal...}", in.ping)
	}
}

func (in inboundRoutes) webhookRoute(method, format string, parse func([]byte) ([]alertevent.Event, error)) {
	path := webhooksPath + format
	in.api.OpenAPI().AddOperation(&huma.Operation{
		Method: method, Path: path, OperationID: method + "-" + format + "-webhook", Summary: "Take a webhook of " + format,
		Description: "Needs the token of an AlertSource, as bearer or as the password of basic authentication.",
		Responses:   map[string]*huma.Response{"200": {Description: "Every alert of the body is stored"}},
	})
	in.mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		caller, taken, err := in.takeWebhook(w, r, parse)
		if err != nil {
			writeProblem(w, in.refuse(r, caller.Subject, format, err))
			return
		}
		writeJSON(w, http.StatusOK, struct {
			Events int `json:"events"`
		}{taken})
	})
}

func (in inboundRoutes) takeWebhook(w http.ResponseWriter, r *http.Request, parse func([]byte) ([]alertevent.Event, error)) (caller access.Caller, taken int, err error) {
	_, password, _ := r.BasicAuth()
	caller, err = in.sender(r.Context(), cmp.Or(bearerOf(r), strings.TrimSpace(password)), "send a source's token as bearer, or as the password of basic authentication")
	if err != nil {
		return caller, 0, err
	}
	body, err := readJSON(w, r)
	if err != nil {
		return caller, 0, err
	}
	events, err := parse(body)
	if err != nil {
		return caller, 0, err
	}
	return caller, len(events), in.take(r.Context(), caller, events...)
}

var tokenForm = regexp.MustCompile(`^[0-9a-f]{32}$`)

// sender returns the holder of a token, with an error unless that is a source.
func (in inboundRoutes) sender(ctx context.Context, secret, howToSend string) (access.Caller, error) {
	switch {
	case secret == "":
		return access.Caller{}, fault.New(fault.Unauthenticated, "%s", howToSend)
	case !tokenForm.MatchString(secret):
		return access.Caller{}, fault.New(fault.Unauthenticated, "the token is not one of Rouse's, which are 32 characters of 0-9 and a-f")
	}
	caller, err := in.auth.Authenticate(ctx, secret)
	if fault.Is(err, fault.Unauthenticated) {
		// By its id, the audit trail tells whose it was.
		return caller, fault.New(fault.Unauthenticated, "%v (its id is %s)", err, access.TokenID(secret))
	}
	if err != nil {
		return caller, err
	}
	return caller, intake.NeedSource(caller)
}

func (in inboundRoutes) take(ctx context.Context, caller access.Caller, events ...alertevent.Event) error {
	if err := in.intake.TakeEvents(ctx, caller, events); err != nil {
		return err
	}
	in.intake.Tally.Save(ctx)
	return nil
}

// refuse counts a refusal, and returns its answer.
func (in inboundRoutes) refuse(r *http.Request, sender access.Subject, format string, err error) *huma.ErrorModel {
	problem, ok := errors.AsType[*huma.ErrorModel](err)
	if !ok {
		problem = in.problem(r.Context(), err)
	}
	kind := intake.RefusalKind{Sender: sender, Format: format, Cause: intake.BadBody}
	switch problem.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		kind.Cause = intake.BadToken
	case http.StatusServiceUnavailable:
		kind.Cause = intake.Unavailable
	case http.StatusUnprocessableEntity:
		problem = newProblem(http.StatusBadRequest, problem.Detail)
	}
	from := r.RemoteAddr
	if host, _, err := net.SplitHostPort(from); err == nil {
		from = host
	}
	in.intake.Tally.Count(r.Context(), kind, from, problem.Detail)
	return problem
}

func readJSON(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	// These formats are read a part at a time, so any number of values will do.
	problem := bufferJSON(w, r, protocol.MaxBodyBytes)
	if problem != nil {
		return nil, problem
	}
	return io.ReadAll(r.Body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The caller has gone.
}
