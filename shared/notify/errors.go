package notify

import "time"

// A RefusedError says that the service will not take this notification for this recipient.
// The escalation goes on without them.
type RefusedError struct {
	Reply string
}

func (e *RefusedError) Error() string { return e.Reply }

// A DeferredError says that the service answered, and does not take this notification for
// now. Others may get through, so only this recipient waits.
type DeferredError struct {
	Reply string
}

func (e *DeferredError) Error() string { return e.Reply }

// A ThrottledError says that the service wants fewer sends, or none for a while.
type ThrottledError struct {
	Reply string
	// RetryAfter is zero if the service did not say.
	RetryAfter time.Duration
}

func (e *ThrottledError) Error() string { return e.Reply }

// A PartialError says that a channel has several targets, and only some have the post.
type PartialError struct {
	// Done names those that have it, from this attempt or an earlier one. The names are
	// stored, so they hold no part of the URL.
	Done []string
	// Err is why the others do not. It is a refusal only if every one of them refused.
	Err error
}

func (e *PartialError) Error() string { return e.Err.Error() }

func (e *PartialError) Unwrap() error { return e.Err }
