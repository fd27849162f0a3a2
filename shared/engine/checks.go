package engine

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/fault"
)

// An AgentCheck is a check with all that running it takes.
type AgentCheck struct {
	catalog.Check
	Environment map[string]string
	// Broken says why it cannot be run.
	Broken string
}

// AgentChecks returns a server's checks. Only its own token gets their secrets.
func (e *Engine) AgentChecks(ctx context.Context, caller access.Caller, name string) ([]AgentCheck, error) {
	t, own := e.begin(ctx), caller.Subject == access.Server(name)
	if !own {
		if _, err := t.definitionFor(caller, catalog.KindServer.Privilege(catalog.VerbView), access.Server(name).Ref()); err != nil {
			return nil, err
		}
	}
	current, err := t.catalog()
	if err != nil {
		return nil, err
	}
	return t.equip(current.ChecksOf(current.Server(name)), own)
}

// ChecksIn is AgentChecks for the server that a sync was answered for.
func (e *Engine) ChecksIn(ctx context.Context, news News) ([]AgentCheck, error) {
	return e.begin(ctx).equip(news.Checks, true)
}

func (t *tx) equip(definitions []catalog.Check, own bool) (checks []AgentCheck, err error) {
	for _, definition := range definitions {
		c := AgentCheck{Check: definition}
		if own {
			c.Environment, err = t.environment(c.Secrets)
		} else if len(c.Secrets) > 0 {
			err = fault.New(fault.Conflict, "it needs a secret, which only the token of its server is given")
		}
		if fault.Is(err, fault.Conflict) {
			c.Broken, err = err.Error(), nil
		}
		if err != nil {
			return nil, err
		}
		checks = append(checks, c)
	}
	return checks, nil
}

// A CheckState is what is known of one check. Its Status is empty until the
// first result.
type CheckState struct {
	Server, Check string
	check.State
	Alert *alert.Alert
}

// CheckStates lists the checks of one server or, for "", of all, by server. A
// page ends with the server that fills it.
func (e *Engine) CheckStates(ctx context.Context, caller access.Caller, server string, paging Paging) (page Page[*CheckState], err error) {
	var servers Page[catalog.Definition]
	if server == "" {
		servers, err = e.begin(ctx).listDefinitions(caller, catalog.KindServer, paging)
	} else {
		servers.Items = make([]catalog.Definition, 1)
		servers.Items[0], err = e.begin(ctx).definitionFor(caller, catalog.KindServer.Privilege(catalog.VerbView), access.Server(server).Ref())
	}
	if err != nil {
		return page, err
	}
	current, err := e.begin(ctx).catalog()
	if err != nil {
		return page, err
	}
	page.Next = servers.Next
	for i, definition := range servers.Items {
		if len(page.Items) >= paging.Limit {
			page.Next = servers.Items[i-1].Head().Name
			break
		}
		name := definition.Head().Name
		for _, c := range current.ChecksOf(current.Server(name)) {
			page.Items = append(page.Items, &CheckState{Server: name, Check: c.Name})
		}
	}
	return page, each(ctx, page.Items, e.readCheckState)
}

func (e *Engine) readCheckState(ctx context.Context, c *CheckState) error {
	t := e.begin(ctx)
	state, err := loadOrZero[check.State](t, checkKey(c.Server, c.Check))
	if err != nil {
		return err
	}
	if c.Alert, err = t.unresolvedAlert(state.Failure.Alert); c.Alert == nil && state.Failure.Latched {
		state.EndFailure(false, t.now)
	}
	c.State = *state
	return err
}
