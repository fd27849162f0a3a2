// Package api serves the engine over HTTP, the same in every runtime.
package api

import (
	"log/slog"
	"net/http"

	"rouse/shared/engine"
	"rouse/shared/engine/auth"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/intake"
	"rouse/shared/engine/processes"
)

// New returns the handler of every route. Each group of routes gets the services that it calls.
func New(e *engine.Engine, metrics Metrics, log *slog.Logger) Routes {
	s := newServer(e.Auth, e.Intake, log)
	alertRoutes{e.Alerts}.register(s)
	silenceRoutes{e.Silences}.register(s)
	onCallRoutes{e.Schedules}.register(s)
	reportRoutes{e.Shifts}.register(s)
	replayRoutes{e.Replays}.register(s)
	channelRoutes{e.Delivery}.register(s)
	checkRoutes{e.Checks}.register(s)
	definitionRoutes{e.Definitions, e.Heartbeats}.register(s)
	graphRoutes{e.Definitions}.register(s)
	processRoutes{e.Processes}.register(s)
	sessionRoutes{e.Sessions}.register(s)
	heartbeatRoutes{e.Heartbeats}.register(s)
	tokenRoutes{e.Auth}.register(s)
	identityRoutes{e.Auth}.register(s)
	profileRoutes{e.Profiles}.register(s)
	secretRoutes{e.Secrets}.register(s)
	promotionRoutes{e.Promotions}.register(s)
	controlRoutes{e.Sessions, e.Processes, e.Audit}.register(s)
	healthRoutes{e.Health, metrics}.register(s)
	drillRoutes{e.Drills}.register(s)
	linkRoutes{e.Links}.register(s)
	slackRoutes{e.Slack}.register(s)
	twilioRoutes{e.Phones}.register(s)
	inboundRoutes{s, e.Heartbeats}.register()
	s.mux.HandleFunc("GET /openapi.json", s.describe())
	s.mux.HandleFunc(noRoutePattern, s.noRoute)
	return s.mux.Behind(s.guard(s.mux))
}

// CheckResults returns the handler of POST /v1/checks/results alone.
func CheckResults(auth *auth.Service, intake *intake.Service, checks *checks.Service, log *slog.Logger) http.Handler {
	s := newServer(auth, intake, log)
	checkRoutes{checks}.registerResults(s)
	return s.guard(s.mux)
}

// Reactions returns the handler of POST /v1/reactions/{name} alone.
func Reactions(auth *auth.Service, intake *intake.Service, processes *processes.Service, log *slog.Logger) http.Handler {
	s := newServer(auth, intake, log)
	processRoutes{processes}.registerReactions(s)
	return s.guard(s.mux)
}
