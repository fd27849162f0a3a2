package engine

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/process"
)

// React starts a reaction of type Any for a remote system or a server. Unlike
// Run it is automatic, and so is rationed.
func (e *Engine) React(ctx context.Context, caller access.Caller, name, key string, call process.Call) (*Run, error) {
	return e.startOnce(ctx, caller, name, key, func(t *tx) (*process.Process, error) {
		p := &process.Process{ID: e.newID()}
		if caller.Kind == catalog.KindServer {
			p.Server = caller.Name
		}
		reaction, err := t.callable(caller, name)
		if err != nil {
			return nil, err
		}
		if call.Source, err = t.sourceOf(caller); err != nil {
			return nil, err
		}
		if err := t.fill(p, reaction, call); err != nil {
			return nil, err
		}
		return p, t.startAutomatic(caller, p, reaction)
	})
}

// startAutomatic is startFor with the brakes that a run needs when no person has
// decided on it.
func (t *tx) startAutomatic(caller access.Caller, p *process.Process, definition *catalog.Process) error {
	p.StartWithin, p.StartedBy = reactionStartWithin, caller.String()
	if definition.Observe {
		return t.observe(p, definition)
	}
	if err := t.needOnline(); err != nil && definition.Repairs() {
		return err
	}
	if err := t.needUnsilenced(definition, p.Server); err != nil {
		return err
	}
	spent, err := t.spentBudget(fleetRation(definition))
	if err != nil {
		return err
	}
	if spent != "" {
		return fault.New(fault.Rationed, "reaction %s was not run: %s", definition.Name, spent)
	}
	if err := t.spend(p.ID, fleetRation(definition)); err != nil {
		return err
	}
	return t.startFor(caller, p, definition)
}

// callable returns a reaction that the caller may start. A server needs no
// privilege for one that runs on itself or nowhere.
func (t *tx) callable(caller access.Caller, name string) (reaction *catalog.Process, err error) {
	if caller.Kind == catalog.KindServer {
		reaction, err = t.ownReaction(caller, name)
	} else {
		reaction, err = t.runnable(caller, name)
	}
	if err == nil && reaction.ReactionType != catalog.ReactionAny {
		return nil, fault.New(fault.Invalid, "%s is not of reactionType Any, so it cannot be called as a reaction", reaction.Ref())
	}
	return reaction, err
}

func (t *tx) ownReaction(server access.Caller, name string) (*catalog.Process, error) {
	current, err := t.catalog()
	if err != nil {
		return nil, err
	}
	reaction := current.Process(name)
	if reaction == nil || current.Server(server.Name) == nil {
		return nil, current.missing(server, catalog.Ref{Kind: catalog.KindProcess, Name: name})
	}
	elsewhere := func(step *catalog.Activity) bool {
		return step.Queue != "" || step.Server != "" && step.Server != server.Name
	}
	if slices.ContainsFunc(reaction.Steps(), elsewhere) {
		return nil, fault.New(fault.Forbidden, "%s may start only reactions that run on it or on no server", server)
	}
	// Calling a reaction must not be a way to fetch its secrets.
	named := func(c catalog.Check) bool { return c.Reaction == name }
	if len(reaction.Secrets) > 0 && reaction.HasPlacelessScript() && !slices.ContainsFunc(current.ChecksOf(current.Server(server.Name)), named) {
		return nil, fault.New(fault.Forbidden, "%s has secrets, so only a server that it or a check names may start it", reaction.Ref())
	}
	return reaction, nil
}
