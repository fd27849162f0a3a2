package emulator

import (
	"net/http"
	"sync"
	"time"
)

// SendRate is the account's quota of mails a second.
const SendRate = 14

// A sendLimit is a token bucket that holds one second's worth.
type sendLimit struct {
	mu     sync.Mutex
	tokens float64
	at     time.Time
}

func (l *sendLimit) allows() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.tokens, l.at = min(l.tokens+now.Sub(l.at).Seconds()*SendRate, SendRate), now
	if l.tokens < 1 {
		return false
	}
	l.tokens--
	return true
}

// ThrottleMail has SES hold the stack to its quota.
func (s *Stack) ThrottleMail() { s.mailLimit.Store(&sendLimit{}) }

// BreakMail has SES fail every send until it is mended.
func (s *Stack) BreakMail() (mend func()) {
	return s.Inject(Fault{Action: SendAction, Code: "ServiceUnavailable", Message: "Try again later.", Status: http.StatusServiceUnavailable})
}

// FailedSends counts the mails that SES has turned away.
func (s *Stack) FailedSends() (failed int) {
	for _, call := range s.Calls() {
		if call.Action == SendAction && !call.Done {
			failed++
		}
	}
	return failed
}
