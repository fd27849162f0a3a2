package processes

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
)

// Rerun starts the definition of a process that has ended, as it is defined now, with the same
// parameters and on the same server. The new one repairs no alert, and counts against no budget.
func (svc *Service) Rerun(ctx context.Context, caller access.Caller, id, key string) (*Run, error) {
	return svc.startOnce(ctx, caller, "process/"+records.CanonicalID(id), key, func(t *records.Tx) (*process.Process, error) {
		p, definition, err := prepareRerun(t, caller, id)
		if err != nil {
			return nil, err
		}
		return p, StartFor(t, caller, p, definition)
	})
}

// PreviewRerun returns the process that Rerun would start and its definition, or else its refusal.
func (svc *Service) PreviewRerun(ctx context.Context, caller access.Caller, id string) (*process.Process, *catalog.Process, error) {
	return prepareRerun(svc.db.Begin(ctx), caller, id)
}

func prepareRerun(t *records.Tx, caller access.Caller, id string) (*process.Process, *catalog.Process, error) {
	if err := caller.NeedSomewhere(catalog.ProcessRun); err != nil {
		return nil, nil, err
	}
	earlier, err := lifecycle.NeedProcess(t, id)
	if err != nil {
		return nil, nil, err
	}
	if err := caller.Need(catalog.ProcessView, earlier.Application); err != nil {
		return nil, nil, err
	}
	definition, err := runnable(t, caller, earlier.Definition)
	if err != nil {
		return nil, nil, err
	}
	if earlier.State == process.Active {
		return nil, nil, fault.New(fault.Conflict, "process %s has not ended yet", earlier.ID)
	}
	p := &process.Process{ID: t.DB.NewID(), Pin: earlier.Pin}
	call := process.Again(definition, earlier.Parameters)
	if call.Source, err = sourceOf(t, caller); err != nil {
		return nil, nil, err
	}
	forCheck := definition.ReactionType == catalog.ReactionCheck && earlier.Server != ""
	if !forCheck && !definition.ReactionType.ServesPeople() {
		return nil, nil, fault.New(fault.Invalid, "%s is of reactionType %s, so it cannot be started by hand", definition.Ref(), definition.ReactionType)
	}
	if earlier.Server != "" && (forCheck || definition.HasPlacelessScript()) {
		if err := needScriptsOn(t, caller, earlier.Server, definition); err != nil {
			return nil, nil, err
		}
		p.Server = earlier.Server
		// Its script may take the name of its server from there.
		if server := access.Server(p.Server).Ref(); earlier.Parameters[catalog.ParamSourceObjectType] == string(server.Kind) {
			call.Source = server
		}
	}
	if err := needPinned(t, p.Pin); err != nil {
		return nil, nil, err
	}
	return p, definition, lifecycle.SetParameters(t, p, definition, call)
}

// needScriptsOn keeps Process.Run from reaching a server that the definition does not name.
func needScriptsOn(t *records.Tx, caller access.Caller, name string, definition *catalog.Process) error {
	server, err := t.DefinitionFor(caller, access.RunScripts, access.Server(name).Ref())
	switch {
	case fault.Is(err, fault.Forbidden):
		return fault.New(fault.Forbidden, "only someone who may edit %s can start its reactions by hand: %v", name, err)
	case err != nil:
		return err
	case server.(*catalog.Server).Agentless && definition.HasPlacelessScript():
		return fault.New(fault.Conflict, "its script would run on %s, which is agentless", name)
	}
	return nil
}

func needPinned(t *records.Tx, pin process.Pin) error {
	current, err := t.Catalog()
	if err != nil || pin == (process.Pin{}) {
		return err
	}
	if queue := current.Queue(pin.Queue); queue == nil || !queue.Has(access.Server(pin.Server).Ref()) {
		return fault.New(fault.Conflict, "it ran on %s, which is no longer in Queue %s", pin.Server, pin.Queue)
	}
	// Work that is pinned to a server does not wait in its queue.
	stop, err := whyStopped(t, &process.Activity{Queue: pin.Queue})
	if stop != "" {
		return fault.New(fault.Conflict, "%s", stop)
	}
	return err
}
