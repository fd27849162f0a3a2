package agent

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"rouse/agent/journal"
	"rouse/client"
	"rouse/shared/protocol"
)

const (
	sessionFile = "session"
	// replacePause keeps an engine that forgets every session from being flooded.
	replacePause = time.Second
)

// A sessionState is what the agent keeps beside its session.
type sessionState struct {
	*agent
	current *client.Session
	saved   bool
	// restarted says that the session is an earlier agent's and has not been ACTIVE
	// or suspended again since. A restart ends a manager's suspension from before it.
	restarted   bool
	synced      bool
	suspendedBy string // As last logged.
}

// keepSession works until ctx ends or the session is terminated. It leaves the
// last session open, for the scripts that are still to report.
func (a *agent) keepSession(ctx context.Context, unreported []journal.Entry) error {
	saved, _ := os.ReadFile(a.dir.Path(sessionFile)) // Without it, a new session is opened.
	s, err := a.connect(ctx, strings.TrimSpace(string(saved)))
	if err != nil {
		return err
	}
	for _, entry := range unreported {
		a.startJob(ctx, entry, a.finishRecovered)
	}
	for {
		update, err := s.current.Next(ctx)
		switch {
		case err == nil:
			s.follow(ctx, update)
		case errors.Is(err, client.ErrConnectionLost):
			a.Log.Warn("the session will be reopened when the engine answers", "error", err)
			s.current.Watch()
		case errors.Is(err, client.ErrTerminated):
			return ErrTerminated
		case client.Refused(err):
			a.Log.Warn("the engine no longer knows the session", "error", err)
			time.Sleep(replacePause)
			s, err = a.connect(ctx, "")
			if err != nil {
				return err
			}
		default:
			return err
		}
	}
}

// connect waits for the saved session or a new one. The saved id may be of a
// terminated session, damaged, or another server's, which any refusal shows.
func (a *agent) connect(ctx context.Context, saved string) (*sessionState, error) {
	options := client.SessionOptions{Link: a.link}
	session, err := client.Retry(ctx, a.link, func(ctx context.Context) (*client.Session, error) {
		if saved != "" {
			resumed, err := a.Client.Resume(ctx, saved, options)
			if !client.Refused(err) {
				return resumed, err
			}
		}
		return a.Client.Connect(ctx, protocol.OpenRequest{Name: a.Server}, options)
	}, func(error) bool { return false })
	if err != nil {
		return nil, err
	}
	a.session.Store(session)
	s := &sessionState{agent: a, current: session}
	if session.ID() == saved {
		s.saved, s.restarted = true, true
		a.Log.Info("resumed the session", "server", a.Server, "session", saved)
		return s, nil
	}
	if err := s.save(); err != nil {
		a.Log.Error("cannot write to the data folder; checks run, but reactions will not", "error", err)
	}
	a.Log.Info("opened a session", "server", a.Server, "session", session.ID())
	return s, nil
}

func (s *sessionState) save() error {
	err := s.dir.WriteFile(sessionFile, []byte(s.current.ID()+"\n"))
	s.saved = err == nil
	return err
}

func (s *sessionState) follow(ctx context.Context, update client.Update) {
	if update.State == protocol.Terminated {
		return
	}
	s.clock.set(update.Now)
	if !s.saved {
		_ = s.save() // The first failure was logged.
	}
	if update.Checks != nil {
		s.followChecks(ctx, s.Trust.AdmitChecks(update.Checks.Items))
	}
	s.followActivities(ctx, update)
	s.logSuspension(update.SuspendedBy)

	suspendedAgain := s.synced && slices.ContainsFunc(update.Events, func(e protocol.Event) bool { return e.Type == protocol.SessionSuspended })
	s.restarted = s.restarted && update.State != protocol.Active && !suspendedAgain
	s.synced = true
	if !s.shouldReopen(update) {
		return
	}
	// The next sync shows whether another attempt is needed.
	err := s.current.ReopenAfter(ctx, update)
	if err == nil {
		s.restarted = false
	} else if ctx.Err() == nil {
		s.Log.Warn("the session could not be reopened", "error", err)
	}
}

func (s *sessionState) shouldReopen(update client.Update) bool {
	switch {
	case update.Standby:
		return false
	case update.SuspendedBy == protocol.ByManager:
		return update.Released || s.restarted
	}
	return update.Lost || update.SuspendedBy == protocol.ByStandby
}

func (s *sessionState) logSuspension(by string) {
	if by != "" && by != s.suspendedBy {
		s.Log.Warn("the session is suspended; checks go on, but no script starts", "by", by, "session", s.current.ID())
	}
	s.suspendedBy = by
}
