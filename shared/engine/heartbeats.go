package engine

import (
	"context"
	"fmt"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/heartbeat"
	"rouse/shared/store"
)

// A Heartbeat is the state of a Heartbeat definition.
type Heartbeat struct {
	Name string
	heartbeat.State
	// URL is empty unless the caller may have it.
	URL string
}

// Ping takes a ping at the URL with the key. read is called only once the key is
// known to be good, so that a stranger's body is never read. sender is the
// Heartbeat that the key names, if any, even when the ping is refused.
func (e *Engine) Ping(ctx context.Context, key string, read func() (heartbeat.Ping, error)) (sender access.Subject, err error) {
	named, _, err := e.begin(ctx).heartbeatAt(key)
	if named != nil {
		sender = access.Subject{Kind: catalog.KindHeartbeat, Name: named.Name}
	}
	if err != nil {
		return sender, err
	}
	ping, err := read()
	if err != nil {
		return sender, err
	}
	return sender, e.update(ctx, func(t *tx) error {
		definition, state, err := t.heartbeatAt(key)
		switch {
		case err != nil || ping.Signal == heartbeat.Noted:
			return err
		case ping.Signal == heartbeat.Started:
			state.Start(t.now)
		case ping.Signal == heartbeat.Succeeded:
			state.End(t.now)
			err = t.resolvePointedTo(&state.Alert, "a good ping")
		default:
			state.End(t.now)
			summary := definition.Name + " reported a failure"
			if ping.ExitStatus != 0 {
				summary = fmt.Sprintf("%s ended with exit status %d", definition.Name, ping.ExitStatus)
			}
			err = t.raiseHeartbeat(definition, state, summary, ping.Output)
		}
		t.saveHeartbeat(definition, state)
		return err
	})
}

// heartbeatAt returns the definition beside the error if only the secret is wrong.
func (t *tx) heartbeatAt(key string) (*catalog.Heartbeat, *heartbeat.State, error) {
	current, err := t.catalog()
	if err != nil {
		return nil, nil, err
	}
	dot := strings.LastIndexByte(key, '.')
	definition := current.Heartbeat(key[:max(dot, 0)])
	if definition != nil {
		state, err := load[heartbeat.State](t, heartbeatKey(definition.Name))
		if err != nil || state != nil && state.Opens(key[dot+1:]) {
			return definition, state, err
		}
	}
	return definition, nil, fault.New(fault.NotFound, "no Heartbeat has this URL; see rouse heartbeat list")
}

func (t *tx) saveHeartbeat(definition *catalog.Heartbeat, state *heartbeat.State) {
	state.Watch(definition, t.now)
	put(t, store.Item{Key: heartbeatKey(definition.Name), WakeAt: state.Deadline}, state)
}

func (t *tx) raiseHeartbeat(definition *catalog.Heartbeat, state *heartbeat.State, summary, details string) error {
	a, err := t.raise(alert.Content{
		Type: catalog.SourceAdhoc, Source: definition.Source, Key: "heartbeat/" + definition.Name, Summary: summary, Details: details,
		Severity: definition.AlertSeverity(), Labels: map[string]string{"heartbeat": definition.Name},
	}, definition.Ref().String(), definition.Application)
	if err != nil || a.ID == state.Alert {
		return err
	}
	// No good ping would find an alert that was raised under an earlier source.
	err = t.resolvePointedTo(&state.Alert, "a newer alert of its Heartbeat")
	state.Alert = a.ID
	return err
}

// watchHeartbeat starts, resets or stops the clock of a Heartbeat that was applied
// or deleted.
func (t *tx) watchHeartbeat(name string) (*heartbeat.State, error) {
	current, err := t.catalog()
	if err != nil {
		return nil, err
	}
	item := store.Item{Key: heartbeatKey(name)}
	state, err := loadOrZero[heartbeat.State](t, item.Key)
	if err != nil {
		return nil, err
	}
	if definition := current.Heartbeat(name); definition != nil {
		t.saveHeartbeat(definition, state)
		return state, nil
	}
	if err := t.resolvePointedTo(&state.Alert, "its Heartbeat being deleted"); err != nil {
		return nil, err
	}
	state.Forget()
	item.ExpiresAt, err = t.expiry()
	put(t, item, state)
	return state, err
}

// wakeHeartbeat raises the alert of a missed deadline. It keeps the words of one
// that is unresolved, which may hold a failure's output.
func (t *tx) wakeHeartbeat(name string) error {
	current, err := t.catalog()
	if err != nil {
		return err
	}
	state, err := load[heartbeat.State](t, heartbeatKey(name))
	if state == nil || state.Deadline.IsZero() || state.Deadline.After(t.now) {
		return err
	}
	definition := current.Heartbeat(name)
	if definition == nil {
		_, err := t.watchHeartbeat(name)
		return err
	}
	if state.Excuse(definition, t.engine.upSince(), t.now) {
		put(t, store.Item{Key: heartbeatKey(name), WakeAt: state.Deadline}, state)
		return nil
	}
	summary, details := state.Miss(definition, t.now)
	a, err := t.standingAlert(state.Alert)
	if err == nil && (a == nil || a.State == alert.Unrouted) {
		err = t.raiseHeartbeat(definition, state, summary, details)
	}
	t.saveHeartbeat(definition, state)
	return err
}

// Heartbeats lists the states of the Heartbeats, by name.
func (e *Engine) Heartbeats(ctx context.Context, caller access.Caller, paging Paging) (Page[Heartbeat], error) {
	definitions, err := e.begin(ctx).listDefinitions(caller, catalog.KindHeartbeat, paging)
	if err != nil {
		return Page[Heartbeat]{}, err
	}
	states, err := e.HeartbeatsOf(ctx, caller, definitions.Items)
	return Page[Heartbeat]{Items: states, Next: definitions.Next}, err
}

// HeartbeatsOf returns the states of Heartbeats that the caller was shown.
func (e *Engine) HeartbeatsOf(ctx context.Context, caller access.Caller, definitions []catalog.Definition) ([]Heartbeat, error) {
	states := make([]Heartbeat, len(definitions))
	indexes := make([]int, len(definitions))
	for i := range indexes {
		indexes[i] = i
	}
	return states, each(ctx, indexes, func(ctx context.Context, i int) (err error) {
		states[i], err = transact(ctx, e, func(t *tx) (Heartbeat, error) {
			name := definitions[i].Head().Name
			state, err := load[heartbeat.State](t, heartbeatKey(name))
			if err == nil && (state == nil || state.Schedule == "") {
				state, err = t.watchHeartbeat(name)
			}
			if err != nil {
				return Heartbeat{}, err
			}
			return e.heartbeatFor(caller, definitions[i], state), nil
		})
		return err
	})
}

// heartbeatFor keeps the URL from a mere viewer, since it raises and resolves.
func (e *Engine) heartbeatFor(caller access.Caller, definition catalog.Definition, state *heartbeat.State) Heartbeat {
	header := definition.Head()
	shown := Heartbeat{Name: header.Name, State: *state}
	if caller.Has(catalog.KindHeartbeat.Privilege(catalog.VerbEdit), header.Application) ||
		caller.Has(catalog.AlertRaise, header.Application) && caller.Has(catalog.AlertResolve, header.Application) {
		shown.URL = e.config.PublicURL + "/ping/" + header.Name + "." + state.Secret
	}
	return shown
}

// RotateHeartbeat replaces a Heartbeat's URL.
func (e *Engine) RotateHeartbeat(ctx context.Context, caller access.Caller, name string) (Heartbeat, error) {
	edit := catalog.KindHeartbeat.Privilege(catalog.VerbEdit)
	return transact(ctx, e, func(t *tx) (Heartbeat, error) {
		definition, err := t.definitionFor(caller, edit, catalog.Ref{Kind: catalog.KindHeartbeat, Name: name})
		if err != nil {
			return Heartbeat{}, err
		}
		state, err := t.watchHeartbeat(name)
		if err != nil {
			return Heartbeat{}, err
		}
		state.Rotate()
		return e.heartbeatFor(caller, definition, state), t.audit(caller.String(), edit, definition.Head().Ref().String(), "replaced its URL")
	})
}
