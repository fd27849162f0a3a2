package simulator

import (
	"rouse/shared/access"
	"rouse/shared/fault"
	"rouse/shared/session"
)

// A client is the session of a server's agent, or of a user who does tasks.
type client struct {
	caller  access.Caller
	session string
	lost    bool
}

// client opens the subject's session when it is first needed.
func (r *run) client(subject access.Subject) (*client, error) {
	if c := r.clients[subject]; c != nil {
		return c, nil
	}
	caller, err := access.Identify(subject, r.definitions)
	if err != nil {
		return nil, err
	}
	opened, err := r.engine.Sessions.Open(r.ctx, caller, session.Terms{Name: subject.Name})
	if err != nil {
		return nil, err
	}
	c := &client{caller: caller, session: opened.ID}
	r.clients[subject] = c
	return c, r.keepAlive(c)
}

func (r *run) keepAlive(c *client) error { return r.at(endOfTime, func() error { return r.sync(c) }) }

func (r *run) sync(c *client) error {
	_, err := r.engine.Sessions.Sync(r.ctx, c.caller, c.session, 0, nil)
	return err
}

func (r *run) isLost(subject access.Subject) bool {
	c := r.clients[subject]
	return c != nil && c.lost
}

// LoseAgent cuts a server's agent off, just after a sync.
type LoseAgent struct{ Server string }

func (a LoseAgent) apply(r *run) error {
	c, err := r.client(access.Server(a.Server))
	if err != nil {
		return err
	}
	if c.lost {
		return fault.New(fault.Conflict, "the agent of %s is lost already", a.Server)
	}
	c.lost = true
	r.causes = append(r.causes, r.entry(entryAgent, "The agent of %s falls silent", a.Server))
	return r.sync(c)
}

// RestoreAgent brings a lost agent back.
type RestoreAgent struct{ Server string }

func (a RestoreAgent) apply(r *run) error {
	subject := access.Server(a.Server)
	if !r.isLost(subject) {
		return fault.New(fault.Conflict, "the agent of %s cannot come back, as it is not lost", a.Server)
	}
	c := r.clients[subject]
	c.lost = false
	r.causes = append(r.causes, r.entry(entryAgent, "The agent of %s is back", a.Server))
	if _, err := r.engine.Sessions.Reopen(r.ctx, c.caller, c.session, true, nil); err != nil {
		return err
	}
	return r.keepAlive(c)
}
