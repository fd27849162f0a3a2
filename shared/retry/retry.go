// Package retry has the limits that notifications and promotions share when a send fails.
package retry

import "time"

const (
	first = time.Second
	last  = time.Minute
)

// GiveUpAfter is how long a notification is retried. A page is the exception: it is
// retried until its alert is answered.
const GiveUpAfter = 24 * time.Hour

// MaxReplyChars is how much of a service's reply is kept.
const MaxReplyChars = 500

// After returns the exponential backoff that follows a failed promotion. Notifications are
// retried by package dispatch.
func After(earlierFailures int) time.Duration { return min(first<<min(earlierFailures, 10), last) }
