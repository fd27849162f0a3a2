package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/protocol"
)

// ErrWorkLost says that an activity was aborted, or removed by a suspension.
var ErrWorkLost = errors.New("the engine took the activity back")

// Work is an activity that the session has started.
type Work struct {
	protocol.Activity
	ctx context.Context
}

// Context ends when the work is finished or has to stop. In that case its cause
// is ErrWorkLost, or whatever ended the Session. An outage does not end it.
func (w Work) Context() context.Context { return w.ctx }

// A claim is a Session's record of an activity, from before it is started.
type claim struct {
	activity string
	request  protocol.StartRequest
	ctx      context.Context
	end      context.CancelCauseFunc
	working  bool // It is granted, and is not being finished.
}

func (c *claim) removable() bool { return strings.EqualFold(c.request.SuspendAction, "remove") }

// Start claims an offered activity, and retries during an outage. It fills in
// the request's session, and a random claim if it has none. A refusal is usual:
// another session was quicker.
func (s *Session) Start(ctx context.Context, activity string, request protocol.StartRequest) (Work, error) {
	request.Session, request.Claim = s.ID(), cmp.Or(request.Claim, rand.Text())
	c := &claim{activity: activity, request: request}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	if err := s.addClaim(c); err != nil {
		return Work{}, err
	}
	started, err := s.withRetries(ctx, func(ctx context.Context) (protocol.Activity, error) {
		return s.client.StartActivity(ctx, activity, request)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	err = cmp.Or(err, context.Cause(c.ctx))
	if err != nil {
		c.end(err)
		return Work{}, err
	}
	c.working = true
	return Work{Activity: started, ctx: c.ctx}, nil
}

// addClaim comes before the call, since the event of an abort may arrive before
// the response.
func (s *Session) addClaim(c *claim) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch former := s.claims[c.activity]; {
	case s.ended != nil:
		return s.ended
	case s.lost:
		return ErrConnectionLost
	case former != nil && former.ctx.Err() == nil:
		return fmt.Errorf("this session has started activity %s already", c.activity)
	}
	s.claims[c.activity] = c
	return nil
}

// Complete reports that an activity succeeded, and retries during an outage. Unless
// the error is Refused, it may be called again. The request's session is by default
// this one.
func (s *Session) Complete(ctx context.Context, activity string, request protocol.FinishRequest) (protocol.Activity, error) {
	return s.finish(ctx, activity, request, s.client.CompleteActivity)
}

// Abort reports that an activity failed, in the manner of Complete.
func (s *Session) Abort(ctx context.Context, activity string, request protocol.FinishRequest) (protocol.Activity, error) {
	return s.finish(ctx, activity, request, s.client.AbortActivity)
}

type report func(context.Context, string, protocol.FinishRequest) (protocol.Activity, error)

func (s *Session) finish(ctx context.Context, activity string, request protocol.FinishRequest, send report) (protocol.Activity, error) {
	request.Session = cmp.Or(request.Session, s.ID())
	s.mu.Lock()
	c := s.claims[activity]
	if c != nil {
		c.working = false
	}
	s.mu.Unlock()
	finished, err := s.withRetries(ctx, func(ctx context.Context) (protocol.Activity, error) {
		return send(ctx, activity, request)
	})
	if c != nil && (err == nil || Refused(err)) {
		c.end(err)
	}
	return finished, err
}

func (s *Session) withRetries(ctx context.Context, try func(context.Context) (protocol.Activity, error)) (protocol.Activity, error) {
	return retry(ctx, s.options.Link, timeouts{perTry: tryTimeout, perOutage: s.options.RetryFor}, try, Refused)
}

// checkClaims asks about the work that a sync does not list as held. The list
// may lag, so it proves nothing.
func (s *Session) checkClaims(ctx context.Context, response protocol.Sync) {
	if response.State == protocol.Terminated {
		return
	}
	_ = s.repeatClaims(ctx, func(c *claim) bool { // After an error, the next sync asks again.
		return !slices.ContainsFunc(response.Activities, func(a protocol.Activity) bool {
			return a.ID == c.activity && a.State == protocol.Active
		})
	})
}

// repeatClaims repeats the selected claims, and ends the work of any that the
// engine now refuses.
func (s *Session) repeatClaims(ctx context.Context, selected func(*claim) bool) error {
	var claims []*claim
	s.mu.Lock()
	for _, c := range s.claims {
		if c.working && c.ctx.Err() == nil && selected(c) {
			claims = append(claims, c)
		}
	}
	s.mu.Unlock()
	for _, c := range claims {
		_, err := s.client.StartActivity(ctx, c.activity, c.request)
		if Refused(err) {
			c.end(ErrWorkLost)
		} else if err != nil {
			return err
		}
	}
	return nil
}
