package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/engine/intake"
	"rouse/shared/fault"
	"rouse/shared/inbound"
	"rouse/shared/protocol"
)

const (
	opsgenieAlertsPath     = "/v2/alerts"
	opsgenieHeartbeatsPath = "/v2/heartbeats"
)

var (
	outcomePath = regexp.MustCompile(`^/*requests/+([\w-]+)[/ ]*$`)
	pingPath    = regexp.MustCompile(`^/*(.+?)/+ping[/ ]*$`)
	// pagingPath matches the requests that Rouse does not serve, and that would have paged someone.
	pagingPath = regexp.MustCompile(`/(assign|escalate|teams|responders)[/ ]*$`)
)

type (
	// An opsgenieAnswer is any answer of Opsgenie's API.
	opsgenieAnswer[Data any] struct {
		Result    string            `json:"result,omitempty"`
		Data      *Data             `json:"data,omitempty"`
		Message   string            `json:"message,omitempty"`
		Errors    map[string]string `json:"errors,omitempty"`
		Took      float64           `json:"took"`
		RequestID string            `json:"requestId"`
	}
	plainOpsgenieAnswer = opsgenieAnswer[struct{}]

	opsgenieOutcome struct {
		Success       bool      `json:"success"`
		IsSuccess     bool      `json:"isSuccess"`
		Action        string    `json:"action"`
		Status        string    `json:"status"`
		AlertID       string    `json:"alertId"`
		Alias         string    `json:"alias"`
		ProcessedAt   time.Time `json:"processedAt"`
		IntegrationID string    `json:"integrationId"`
	}
)

// An opsgenieCall is one request to Opsgenie's API.
type opsgenieCall struct {
	*submission
	began time.Time
	// rest is what follows the resource in the path.
	rest string
}

func (in inboundRoutes) registerOpsgenie() {
	route := func(pattern string, severity catalog.Severity, serve func(opsgenieCall) error) {
		in.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			call := opsgenieCall{in.newSubmission(w, r, formatOpsgenie), time.Now(), r.PathValue("rest")}
			call.severity = severity
			if err := serve(call); err != nil {
				call.fail(err)
			}
		})
	}
	route("POST "+opsgenieAlertsPath, "", opsgenieCall.create)
	route("GET "+opsgenieAlertsPath, catalog.Info, opsgenieCall.notServed)
	route("GET "+opsgenieAlertsPath+"/{rest...}", catalog.Info, opsgenieCall.get)
	for _, method := range []string{"POST ", "PUT ", "DELETE "} {
		route(method+opsgenieAlertsPath+"/{rest...}", catalog.Info, opsgenieCall.act)
	}
	for _, method := range []string{"GET ", "POST ", "PUT ", "PATCH "} {
		route(method+opsgenieHeartbeatsPath+"/{rest...}", catalog.Warning, func(call opsgenieCall) error { return call.ping(in.heartbeats) })
	}
}

func (c opsgenieCall) authenticate() error {
	scheme, key, _ := strings.Cut(strings.TrimSpace(c.r.Header.Get("Authorization")), " ")
	if strings.EqualFold(scheme, "Basic") {
		key = basicKey(key)
	}
	return c.needSource(cmp.Or(strings.TrimSpace(key), inQuery(c.r, "apiKey")), "send a source's token in the header Authorization: GenieKey TOKEN")
}

// admit authenticates the sender, and then reads the body.
func (c opsgenieCall) admit() error {
	if err := c.authenticate(); err != nil {
		return err
	}
	if problem := c.readJSON(c.r.Body, protocol.MaxBodyBytes, maxValues); problem != nil {
		return problem
	}
	return nil
}

func (c opsgenieCall) create() error {
	if err := c.admit(); err != nil {
		return err
	}
	request, err := inbound.OpsgenieCreate(c.body)
	if err != nil {
		return err
	}
	return c.carryOut(inbound.OpsgenieCreation, request)
}

func (c opsgenieCall) act() error {
	action, identifier, served := inbound.OpsgenieActionAt(c.r.Method, c.rest)
	if action.Pages || !served && pagingPath.MatchString(c.rest) {
		c.severity = ""
	}
	if !served {
		return c.notServed()
	}
	if err := c.admit(); err != nil {
		return err
	}
	request, err := action.Request(identifier, c.r.URL.Query(), c.body)
	if err != nil {
		return err
	}
	err = c.carryOut(action, request)
	if request.Verb == alertevent.Snooze && fault.Is(err, fault.Invalid) {
		return &inbound.FieldError{Field: "endTime", Problem: "must be in the future"}
	}
	return err
}

// carryOut answers only when all is stored, though the answer says that it is yet to be.
func (c opsgenieCall) carryOut(action inbound.OpsgenieAction, request alertevent.Request) error {
	ctx, cancel := OutliveClient(c.r.Context(), 0)
	defer cancel()
	outcome, err := c.intake.TakeRequest(ctx, c.caller, request)
	if err != nil {
		return err
	}
	c.intake.Tally.Save(ctx)
	answerOpsgenie(c, http.StatusAccepted, plainOpsgenieAnswer{Result: "Request will be processed", RequestID: action.Receipt(c.caller.Name, outcome).ID()})
	return nil
}

// get answers with an alert, or with the outcome of a request. Finding none is no refusal.
func (c opsgenieCall) get() error {
	if err := c.authenticate(); err != nil {
		return err
	}
	if match := outcomePath.FindStringSubmatch(c.rest); match != nil && !c.r.URL.Query().Has("identifierType") {
		return c.getOutcome(match[1])
	}
	target, err := inbound.OpsgenieTarget(c.rest, c.r.URL.Query())
	if err != nil {
		return err
	}
	a, err := c.intake.Find(c.r.Context(), c.caller, target)
	switch {
	case err != nil:
		return err
	case a == nil:
		answerOpsgenie(c, http.StatusNotFound, plainOpsgenieAnswer{Message: "Alert does not exist"})
	default:
		answerOpsgenie(c, http.StatusOK, opsgenieAnswer[inbound.OpsgenieAlert]{Data: new(inbound.OpsgenieAlertOf(a))})
	}
	return nil
}

func (c opsgenieCall) getOutcome(id string) error {
	if _, err := c.intake.Source(c.r.Context(), c.caller); err != nil {
		return err
	}
	receipt, ok := inbound.ParseOpsgenieReceipt(id)
	if !ok || receipt.Source != c.caller.Name {
		answerOpsgenie(c, http.StatusNotFound, plainOpsgenieAnswer{Message: "Request does not exist"})
		return nil
	}
	answerOpsgenie(c, http.StatusOK, opsgenieAnswer[opsgenieOutcome]{Data: &opsgenieOutcome{
		Success: receipt.Success, IsSuccess: receipt.Success, Action: receipt.Action, Status: receipt.Status,
		AlertID: receipt.AlertID, Alias: receipt.Alias, ProcessedAt: receipt.At, IntegrationID: receipt.Source,
	}})
	return nil
}

// ping answers an unknown name as Opsgenie does, since a job may fail on any other answer. It
// is reported instead, because nothing watches that job.
func (c opsgenieCall) ping(service *heartbeats.Service) error {
	match := pingPath.FindStringSubmatch(c.rest)
	if match == nil {
		return c.notServed()
	}
	if err := c.authenticate(); err != nil {
		return err
	}
	ctx, cancel := OutliveClient(c.r.Context(), 0)
	defer cancel()
	switch err := service.PingByName(ctx, c.caller, match[1]); {
	case errors.Is(err, heartbeats.ErrUnknownName):
		c.count(intake.UnknownHeartbeat, fmt.Sprintf("it pings %.130q; define that Heartbeat, with this source as its source or under pingedBy", match[1]))
	case err != nil:
		return err
	default:
		c.intake.Tally.Save(ctx)
	}
	answerOpsgenie(c, http.StatusAccepted, plainOpsgenieAnswer{Result: "PONG - Heartbeat received"})
	return nil
}

func (c opsgenieCall) notServed() error {
	if err := c.authenticate(); err != nil {
		return err
	}
	path := secretInPath.ReplaceAllString(c.r.URL.Path, "...")
	return newProblem(http.StatusNotFound, fmt.Sprintf("Rouse does not serve %s %.200q of Opsgenie's API", c.r.Method, path))
}

func (c opsgenieCall) fail(err error) {
	problem := c.refuse(err)
	status, answer := problem.Status, plainOpsgenieAnswer{Message: problem.Detail}
	if field, ok := errors.AsType[*inbound.FieldError](err); ok {
		status, answer.Errors = http.StatusUnprocessableEntity, map[string]string{field.Field: field.Problem}
	}
	answerOpsgenie(c, status, answer)
}

// answerOpsgenie adds what the SDK warns of if it is missing or zero.
func answerOpsgenie[Data any](c opsgenieCall, status int, answer opsgenieAnswer[Data]) {
	answer.RequestID = cmp.Or(answer.RequestID, strings.ToLower(rand.Text()))
	answer.Took = float64(max(1, time.Since(c.began).Milliseconds())) / 1000
	header := c.w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Request-Id", answer.RequestID)
	header.Set("X-Response-Time", strconv.FormatFloat(answer.Took, 'f', -1, 64))
	header.Set("X-RateLimit-State", "OK")
	writeJSON(c.w, status, answer)
}
