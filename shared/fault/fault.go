// Package fault holds the refusals that a caller can act on. Any other error is
// a failure of Rouse or of what it runs on.
package fault

import (
	"errors"
	"fmt"
)

// A Code is a kind of refusal. The API maps each to a status.
type Code int

// The codes.
const (
	Invalid Code = iota + 1
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	RateLimited
	Standby
)

// An Error is a refusal whose message is meant for the caller.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether err is a refusal with the code.
func Is(err error, code Code) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}
