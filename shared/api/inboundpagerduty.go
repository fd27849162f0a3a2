package api

import (
	"cmp"
	"net/http"
	"strings"

	"rouse/shared/alertevent"
	"rouse/shared/fault"
	"rouse/shared/inbound"
	"rouse/shared/protocol"
)

// An enqueueAnswer is the answer of PagerDuty's Events API.
type enqueueAnswer struct {
	Status      string   `json:"status"`
	Message     string   `json:"message"`
	DedupKey    string   `json:"dedup_key,omitempty" doc:"In v2"`
	IncidentKey string   `json:"incident_key,omitempty" doc:"In v1"`
	Errors      []string `json:"errors,omitempty"`
}

// A pagerDutyBody is an event of either version.
type pagerDutyBody interface {
	Token() string
	Event() (alertevent.Event, error)
}

func (in inboundRoutes) enqueue(w http.ResponseWriter, r *http.Request) {
	sub := in.newSubmission(w, r, formatPagerDuty)
	key, err := takeEnqueued(sub, inbound.PagerDuty, "routing_key")
	if err != nil {
		sub.refuseEnqueued(err, http.StatusTooManyRequests)
		return
	}
	writeJSON(w, http.StatusAccepted, enqueueAnswer{Status: "success", Message: "Event processed", DedupKey: key})
}

func (in inboundRoutes) enqueueV1(w http.ResponseWriter, r *http.Request) {
	sub := in.newSubmission(w, r, formatPagerDuty)
	key, err := takeEnqueued(sub, inbound.PagerDutyV1, "service_key")
	if err != nil {
		sub.refuseEnqueued(err, http.StatusForbidden)
		return
	}
	writeJSON(w, http.StatusOK, enqueueAnswer{Status: "success", Message: "Event processed", IncidentKey: key})
}

// refuseEnqueued takes the status with which PagerDuty throttles, since every client retries that.
func (sub *submission) refuseEnqueued(err error, throttled int) {
	problem := sub.refuse(err)
	status, answer := http.StatusBadRequest, enqueueAnswer{Status: "invalid event", Message: "Event object is invalid", Errors: []string{problem.Detail}}
	switch problem.Status {
	case http.StatusServiceUnavailable:
		status, answer.Status, answer.Message = throttled, "throttle exceeded", "The event was not taken; send it again"
	case http.StatusRequestEntityTooLarge:
		status = problem.Status
	}
	writeJSON(sub.w, status, answer)
}

func takeEnqueued[Body pagerDutyBody](sub *submission, parse func([]byte) (Body, error), tokenField string) (key string, err error) {
	inHeader := strings.TrimSpace(sub.r.Header.Get(routingKeyHeader))
	if isToken(inHeader) {
		_ = sub.identify(inHeader) // The body may have a better one.
	}
	problem := sub.readJSON(sub.findingKey(), protocol.MaxBodyBytes, maxEventValues)
	if problem != nil {
		return "", problem
	}
	body, err := parse(sub.body)
	if err != nil {
		return "", err
	}
	secret := body.Token()
	if !isToken(secret) || fault.Is(sub.identify(secret), fault.Unauthenticated) {
		secret = cmp.Or(inHeader, secret)
	}
	if err := sub.needSource(secret, "'"+tokenField+"' is missing; it takes a source's token, as does the header "+routingKeyHeader); err != nil {
		return "", err
	}
	event, err := body.Event()
	if err != nil {
		return "", err
	}
	return event.Key, sub.take(event)
}
