package heartbeats

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/heartbeat"
	"rouse/shared/store"
)

// Sort is the sort key of a heartbeat's state.
const Sort = "heartbeat"

func stateKey(name string) store.Key {
	return store.Key{Partition: "heartbeat/" + name, Sort: Sort}
}

// A Heartbeat is the state of a Heartbeat definition.
type Heartbeat struct {
	Name string
	heartbeat.State
	// URL is empty unless the caller may have it.
	URL string
}

// ErrDeleted refuses the URL of a Heartbeat that has been deleted. Only its secret brings it out.
var ErrDeleted = fault.New(fault.NotFound, "the Heartbeat of this URL has been deleted; stop the job's pings, or restore it with rouse undelete")

// A Sender is the Heartbeat that a URL names, with the severity of what its refused ping may mean.
type Sender struct {
	access.Subject
	Severity catalog.Severity
}

// Ping takes a ping at the URL with the key. read is called only once the secret is
// known to be good, so that an anonymous request's body is never read. sender is zero
// if the key names no Heartbeat, and is given even when the ping is refused.
func (svc *Service) Ping(ctx context.Context, key string, read func() (heartbeat.Ping, error)) (sender Sender, err error) {
	name, secret := splitKey(key)
	if id, isDrill := strings.CutPrefix(name, drillPrefix); isDrill {
		return sender, svc.pingDrill(ctx, id, secret)
	}
	named, state, err := heartbeatAt(svc.db.Begin(ctx), key)
	subject := access.Subject{Kind: catalog.KindHeartbeat, Name: name}
	if errors.Is(err, ErrDeleted) {
		return Sender{subject, state.SeverityOf(read())}, err
	}
	if named != nil {
		sender = Sender{subject, named.AlertSeverity()}
	}
	if err != nil {
		return sender, err
	}
	ping, err := read()
	if err != nil {
		return sender, err
	}
	return sender, svc.db.Update(ctx, func(t *records.Tx) error {
		definition, state, err := heartbeatAt(t, key)
		switch {
		case err != nil || ping.Signal == heartbeat.Noted:
			return err
		case ping.Signal == heartbeat.Started:
			state.Start(t.Now)
		case ping.Signal == heartbeat.Succeeded:
			state.End(t.Now)
			err = lifecycle.RecoverPointedTo(t, &state.Alert, "a good ping")
		default:
			state.End(t.Now)
			summary := definition.Name + " reported a failure"
			if ping.ExitStatus != 0 {
				summary = fmt.Sprintf("%s ended with exit status %d", definition.Name, ping.ExitStatus)
			}
			err = raiseHeartbeat(t, definition, state, alert.Content{Summary: summary, Details: ping.Output})
		}
		Save(t, definition, state)
		return err
	})
}

func splitKey(key string) (name, secret string) {
	dot := strings.LastIndexByte(key, '.')
	return key[:max(dot, 0)], key[dot+1:]
}

// heartbeatAt returns the definition beside the error if only the secret is wrong, and the
// state beside ErrDeleted.
func heartbeatAt(t *records.Tx, key string) (*catalog.Heartbeat, *heartbeat.State, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, nil, err
	}
	name, secret := splitKey(key)
	if catalog.CheckName(name) != nil {
		return nil, nil, errUnknownURL
	}
	if name, err = nameBehind(t, name, secret); err != nil {
		return nil, nil, err
	}
	definition := current.Heartbeat(name)
	state, err := records.Load[heartbeat.State](t, stateKey(name))
	if state != nil && definition != nil {
		state.Follow(current.Incarnation(definition.Ref()))
	}
	switch {
	case err != nil:
		return definition, nil, err
	case state != nil && state.WasSecret(secret):
		return nil, state, ErrDeleted
	case state == nil || !state.MatchesSecret(secret):
		return definition, nil, errUnknownURL
	case definition == nil:
		return nil, state, ErrDeleted
	}
	return definition, state, nil
}

// Save writes the state of a heartbeat, due when its next ping is missed.
func Save(t *records.Tx, definition *catalog.Heartbeat, state *heartbeat.State) {
	state.Watch(definition, t.Now)
	records.Put(t, store.Item{Key: stateKey(definition.Name), WakeAt: state.Deadline}, state)
}

func raiseHeartbeat(t *records.Tx, definition *catalog.Heartbeat, state *heartbeat.State, report alert.Content) error {
	content := alert.Content{
		Type: catalog.SourceAdhoc, Source: definition.Source, Key: "heartbeat/" + definition.Name, Summary: report.Summary, Details: report.Details,
		Severity: definition.AlertSeverity(), Labels: map[string]string{"heartbeat": definition.Name}, Preliminary: report.Preliminary,
	}
	// A job's failure lasts until a good ping, whatever becomes of its alerts.
	var earlier *alert.Alert
	if state.Alert != "" {
		var err error
		if earlier, err = lifecycle.LoadAlert(t, lifecycle.AlertKey(state.Alert)); err != nil {
			return err
		}
	}
	a, err := lifecycle.TakeReport(t, lifecycle.Report{
		Content: content, By: definition.Ref().String(), Application: definition.Application,
		HadReaction: func(alertevent.Chance) bool { return earlier != nil && earlier.Repair.ChanceUsed },
	})
	if err != nil || a.ID == state.Alert {
		return err
	}
	// No good ping would find an alert that was raised under an earlier source.
	err = lifecycle.ResolvePointedTo(t, &state.Alert, "a newer alert of its Heartbeat")
	state.Alert = a.ID
	return err
}

// Watch starts, resets or stops the clock of a Heartbeat that was applied
// or deleted.
func Watch(t *records.Tx, name string) (*heartbeat.State, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	item := store.Item{Key: stateKey(name)}
	state, err := records.LoadOrZero[heartbeat.State](t, item.Key)
	if err != nil {
		return nil, err
	}
	if definition := current.Heartbeat(name); definition != nil {
		state.Follow(current.Incarnation(definition.Ref()))
		Save(t, definition, state)
		return state, nil
	}
	if err := lifecycle.ResolvePointedTo(t, &state.Alert, "its Heartbeat being deleted"); err != nil {
		return nil, err
	}
	state.Forget()
	item.ExpiresAt, err = t.Expiry()
	records.Put(t, item, state)
	return state, err
}

// Wake raises the alert of a missed deadline. It keeps the words of one
// that is unresolved, which may hold a failure's output.
func Wake(t *records.Tx, name string) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	state, err := records.Load[heartbeat.State](t, stateKey(name))
	if state == nil || state.Deadline.IsZero() || state.Deadline.After(t.Now) {
		return err
	}
	definition := current.Heartbeat(name)
	if definition == nil {
		_, err := Watch(t, name)
		return err
	}
	granted := state.GrantGracePeriod(definition, t.DB.UpSince(), t.Now)
	if granted {
		records.Put(t, store.Item{Key: stateKey(name), WakeAt: state.Deadline}, state)
		return nil
	}
	summary, details := state.Miss(definition, t.Now)
	a, err := lifecycle.CurrentAlert(t, state.Alert)
	if err == nil && (a == nil || a.State == alert.Unrouted) {
		err = raiseHeartbeat(t, definition, state, alert.Content{Summary: summary, Details: details, Preliminary: true})
	}
	Save(t, definition, state)
	return err
}

// List lists the states of the Heartbeats, by name.
func (svc *Service) List(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[Heartbeat], error) {
	definitions, err := svc.db.Begin(ctx).ListDefinitions(caller, catalog.KindHeartbeat, paging)
	if err != nil {
		return records.Page[Heartbeat]{}, err
	}
	states, err := svc.StatesOf(ctx, caller, definitions.Items)
	return records.Page[Heartbeat]{Items: states, Next: definitions.Next}, err
}

// StatesOf returns the states of Heartbeats that the caller was shown.
func (svc *Service) StatesOf(ctx context.Context, caller access.Caller, definitions []catalog.Definition) ([]Heartbeat, error) {
	states := make([]Heartbeat, len(definitions))
	indexes := make([]int, len(definitions))
	for i := range indexes {
		indexes[i] = i
	}
	return states, records.Each(ctx, indexes, func(ctx context.Context, i int) (err error) {
		states[i], err = records.Transact(ctx, svc.db, func(t *records.Tx) (Heartbeat, error) {
			name := definitions[i].Head().Name
			current, err := t.Catalog()
			if err != nil {
				return Heartbeat{}, err
			}
			state, err := records.Load[heartbeat.State](t, stateKey(name))
			if err == nil && (state == nil || state.Schedule == "" || state.Incarnation != current.Incarnation(definitions[i].Head().Ref())) {
				state, err = Watch(t, name)
			}
			if err != nil {
				return Heartbeat{}, err
			}
			return svc.heartbeatFor(caller, definitions[i], state), nil
		})
		return err
	})
}

// heartbeatFor keeps the URL from a mere viewer, since it raises and resolves.
func (svc *Service) heartbeatFor(caller access.Caller, definition catalog.Definition, state *heartbeat.State) Heartbeat {
	header := definition.Head()
	shown := Heartbeat{Name: header.Name, State: *state}
	if caller.Has(catalog.KindHeartbeat.Privilege(catalog.VerbEdit), header.Application) ||
		caller.Has(catalog.AlertRaise, header.Application) && caller.Has(catalog.AlertResolve, header.Application) {
		shown.URL = pingURL(svc.db, header.Name, state.Secret)
	}
	return shown
}

// Rotate replaces a Heartbeat's URL.
func (svc *Service) Rotate(ctx context.Context, caller access.Caller, name string) (Heartbeat, error) {
	edit := catalog.KindHeartbeat.Privilege(catalog.VerbEdit)
	return records.Transact(ctx, svc.db, func(t *records.Tx) (Heartbeat, error) {
		definition, err := t.DefinitionFor(caller, edit, catalog.Ref{Kind: catalog.KindHeartbeat, Name: name})
		if err != nil {
			return Heartbeat{}, err
		}
		state, err := Watch(t, name)
		if err != nil {
			return Heartbeat{}, err
		}
		state.Rotate()
		return svc.heartbeatFor(caller, definition, state), audit.Record(t, caller.String(), edit, definition.Head().Ref().String(), "replaced its URL")
	})
}
