package api

import (
	"net/http"

	"rouse/shared/access"
	"rouse/shared/inbound"
)

// An enqueueAnswer is the answer of PagerDuty's Events API v2.
type enqueueAnswer struct {
	Status   string   `json:"status"`
	Message  string   `json:"message"`
	DedupKey string   `json:"dedup_key,omitempty"`
	Errors   []string `json:"errors,omitempty"`
}

func (in inboundRoutes) enqueue(w http.ResponseWriter, r *http.Request) {
	caller, key, err := in.takeEnqueued(w, r)
	if err == nil {
		writeJSON(w, http.StatusAccepted, enqueueAnswer{Status: "success", Message: "Event processed", DedupKey: key})
		return
	}
	problem := in.refuse(r, caller.Subject, "pagerduty", err)
	status, answer := http.StatusBadRequest, enqueueAnswer{Status: "invalid event", Message: "Event object is invalid", Errors: []string{problem.Detail}}
	switch problem.Status {
	case http.StatusServiceUnavailable:
		// Every client of PagerDuty retries this status.
		status, answer.Status, answer.Message = http.StatusTooManyRequests, "throttle exceeded", "The event was not taken; send it again"
	case http.StatusRequestEntityTooLarge:
		status = problem.Status
	}
	writeJSON(w, status, answer)
}

func (in inboundRoutes) takeEnqueued(w http.ResponseWriter, r *http.Request) (caller access.Caller, key string, err error) {
	content, err := readJSON(w, r)
	if err != nil {
		return caller, "", err
	}
	body, err := inbound.PagerDuty(content)
	if err != nil {
		return caller, "", err
	}
	caller, err = in.sender(r.Context(), body.Token(), "'routing_key' is missing; it takes a source's token")
	if err != nil {
		return caller, "", err
	}
	event, err := body.Event()
	if err != nil {
		return caller, "", err
	}
	return caller, event.Key, in.take(r.Context(), caller, event)
}
