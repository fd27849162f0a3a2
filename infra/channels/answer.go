package channels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"rouse/shared/notify"
)

// maxRetryAfter keeps one wrong header from stopping a channel for days.
const maxRetryAfter = time.Hour

// An answer is a service's response to one request.
type answer struct {
	status int
	header http.Header
	body   []byte
	// incomplete says that the body broke off.
	incomplete bool
}

// unconfirmed is the status that a 2xx answer stands for if it does not show that the
// service has the message.
func (a answer) unconfirmed() int {
	if a.incomplete {
		return http.StatusBadGateway
	}
	return http.StatusBadRequest
}

// failure returns the error of an answer that stands for that status, which may not be
// the one that it came with.
func (a answer) failure(status int, r redactor) error {
	reply := a.describe(r)
	wait, given := a.retryAfter()
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && given:
		return &notify.ThrottledError{Reply: reply, RetryAfter: wait}
	case status == http.StatusRequestTimeout, status == http.StatusTooEarly, status >= http.StatusInternalServerError:
		return errors.New(reply)
	}
	return &notify.RefusedError{Reply: reply}
}

// describe uses Go's name for the status, not the server's.
func (a answer) describe(r redactor) string {
	said := strings.TrimSpace(fmt.Sprintf("the service answered %d %s", a.status, http.StatusText(a.status)))
	switch a.status / 100 {
	case 2:
		said += " but did not confirm the message"
	case 3:
		return said + ", and redirects are not followed"
	}
	return r.explain(said, reasonIn(a.body))
}

// retryAfter returns how long the service asks to be left alone, if it says.
func (a answer) retryAfter() (wait time.Duration, given bool) {
	header := a.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		return boundedWait(seconds), true
	}
	if until, err := http.ParseTime(header); err == nil {
		// The two clocks may differ, so the server's is compared with itself.
		now, err := http.ParseTime(a.header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		return boundedWait(until.Sub(now).Seconds()), true
	}
	said := fieldsOf[struct {
		Discord  float64 `json:"retry_after"`
		Matrix   float64 `json:"retry_after_ms"`
		Zulip    float64 `json:"retry-after"`
		Telegram struct {
			Seconds float64 `json:"retry_after"`
		} `json:"parameters"`
	}](a)
	seconds := cmp.Or(said.Discord, said.Matrix/1000, said.Zulip, said.Telegram.Seconds)
	return boundedWait(seconds), seconds > 0
}

func boundedWait(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, 0), maxRetryAfter.Seconds()) * float64(time.Second))
}

// fieldsOf reads a JSON body. What is missing or has another type stays empty.
func fieldsOf[T any](a answer) (fields T) {
	_ = json.Unmarshal(a.body, &fields)
	return fields
}

func refusal(format string, args ...any) error {
	return &notify.RefusedError{Reply: fmt.Sprintf(format, args...)}
}
