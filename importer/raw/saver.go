package raw

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
)

// maxRefusals is where a service is taken to be down, so that thousands of requests are not each
// retried in vain.
const maxRefusals = 25

// A Saver is a Source that saves what another answers, before anything reads it.
type Saver struct {
	From     Source
	To       Folder
	Manifest Manifest

	guard    sync.Mutex
	begun    bool
	refusals int
}

// Get asks and saves. The folder is not touched until there is a first answer.
func (s *Saver) Get(ctx context.Context, r Request) ([]byte, error) {
	body, err := s.From.Get(ctx, r)
	refusal, refused := errors.AsType[*Refusal](err)
	if err != nil && !refused {
		return nil, err
	}
	s.guard.Lock()
	defer s.guard.Unlock()
	if refused {
		return nil, s.saveRefusal(r, refusal)
	}
	if !s.begun {
		if err := s.To.begin(s.Manifest); err != nil {
			return nil, err
		}
		s.begun = true
	}
	return body, os.WriteFile(s.To.answerPath(r), body, 0o600)
}

func (s *Saver) saveRefusal(r Request, refusal *Refusal) error {
	if !s.begun {
		return refusal
	}
	if err := saveJSON(s.To.refusalPath(r), refusal); err != nil {
		return err
	}
	if !slices.Contains(r.Absent, refusal.Status) && (refusal.Status == 0 || refusal.Status >= http.StatusTooManyRequests) {
		s.refusals++
	}
	if s.refusals >= maxRefusals {
		return fmt.Errorf("gave up after %d failed requests, the last of them GET %s: %s", s.refusals, r, refusal.Reason)
	}
	return refusal
}
