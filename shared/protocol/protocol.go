// Package protocol holds the JSON bodies of the HTTP API, for the server and
// its clients alike. The struct tags also make the OpenAPI description.
package protocol

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// The limits on a request.
const (
	MaxBodyBytes = 4 << 20
	MaxNesting   = 100
	MaxPageSize  = 1000
)

// A Page is a part of a list.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page; absent on the last"`
}

// Seconds is a duration as a JSON number.
type Seconds float64

// InSeconds converts a duration.
func InSeconds(d time.Duration) Seconds { return Seconds(d.Seconds()) }

// Duration converts back.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// UnmarshalJSON also takes a duration with its unit, such as "30s".
func (s *Seconds) UnmarshalJSON(encoded []byte) error {
	var typed string
	if err := json.Unmarshal(encoded, &typed); err != nil {
		return json.Unmarshal(encoded, (*float64)(s))
	}
	d, err := time.ParseDuration(typed)
	*s = InSeconds(d)
	return err
}

// StandbyProblem is the Type of the refusal by a unit that is in STANDBY.
const StandbyProblem = "urn:rouse:standby"

// A Problem is an error answer, in the form of RFC 9457.
type Problem struct {
	Type   string  `json:"type,omitempty"`
	Title  string  `json:"title"`
	Status int     `json:"status"`
	Detail string  `json:"detail,omitempty"`
	Errors []Issue `json:"errors,omitempty"`
}

func (p *Problem) Error() string {
	lines := []string{p.Detail}
	if p.Detail == "" {
		lines[0] = fmt.Sprintf("%d %s", p.Status, p.Title)
	}
	for _, issue := range p.Errors {
		lines = append(lines, issue.String())
	}
	return strings.Join(lines, "\n")
}

// An Issue is one mistake or warning, and its place.
type Issue struct {
	Location string `json:"location,omitempty" doc:"A field of the request, or file:line:column"`
	Message  string `json:"message"`
}

func (i Issue) String() string {
	if i.Location == "" {
		return i.Message
	}
	return i.Location + ": " + i.Message
}
