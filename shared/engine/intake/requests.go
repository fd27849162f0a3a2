package intake

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
)

// Source returns the definition of a caller, which must be a source.
func (svc *Service) Source(ctx context.Context, caller access.Caller) (*catalog.Source, error) {
	return sourceOf(svc.db.Begin(ctx), caller)
}

func sourceOf(t *records.Tx, caller access.Caller) (*catalog.Source, error) {
	if err := NeedSource(caller); err != nil {
		return nil, err
	}
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	return current.Source(caller.Name), current.Admit(caller)
}

// Find returns an alert of the caller's source, or nil. It does not tell the alerts of other
// sources from those that do not exist.
func (svc *Service) Find(ctx context.Context, caller access.Caller, target alertevent.Target) (*alert.Alert, error) {
	t := svc.db.Begin(ctx)
	if _, err := sourceOf(t, caller); err != nil {
		return nil, err
	}
	if target.ID != "" {
		a, err := alertindex.Find(t, caller, catalog.AlertView, target.ID)
		if _, refused := errors.AsType[*fault.Error](err); refused || err == nil && a.Source != caller.Name {
			return nil, nil
		}
		return a, err
	}
	for _, name := range target.Keys {
		key, _ := lifecycle.IdentityKey(alert.Content{Type: catalog.SourceAdhoc, Source: caller.Name, Key: name}.Fit())
		known, err := records.LoadOrZero[alertevent.Identity](t, key)
		if err != nil {
			return nil, err
		}
		a, err := lifecycle.CurrentAlert(t, known.ID)
		if a != nil || err != nil {
			return a, err
		}
	}
	return nil, nil
}

// TakeRequest does what a source asks of one of its alerts. An alert that is missing or in the
// wrong state is an outcome, and not an error.
func (svc *Service) TakeRequest(ctx context.Context, caller access.Caller, request alertevent.Request) (alertevent.Outcome, error) {
	if request.Verb == alertevent.Create {
		return svc.create(ctx, caller, request)
	}
	outcome := alertevent.Outcome{Result: alertevent.NoAlert, At: svc.db.Now()}
	a, err := svc.Find(ctx, caller, request.Target)
	if err != nil {
		return outcome, err
	}
	if keys := request.Target.Keys; len(keys) > 0 {
		outcome.Key = keys[0]
	}
	if a != nil {
		outcome.Result, outcome.AlertID, outcome.Key = alertevent.Done, a.ID, a.Key
	}
	switch {
	case request.Verb == alertevent.Close && request.Target.ID == "":
		// Even with no alert, this says that the problem is over and the next one may have its reaction.
		err = svc.TakeEvents(ctx, caller, []alertevent.Event{{Action: alertevent.Resolve, Content: alert.Content{Key: outcome.Key}}})
	case a != nil:
		err = svc.act(ctx, caller, a.ID, request)
	}
	switch {
	case fault.Is(err, fault.Conflict), fault.Is(err, fault.Forbidden):
		outcome.Result = alertevent.Refused
		return outcome, nil
	case err == nil && a != nil && request.Verb != alertevent.Note:
		svc.noteBeside(ctx, caller, a.ID, request.Note)
	}
	return outcome, err
}

func (svc *Service) create(ctx context.Context, caller access.Caller, request alertevent.Request) (alertevent.Outcome, error) {
	outcome := alertevent.Outcome{Key: request.Content.Key, At: svc.db.Now()}
	if err := svc.TakeEvents(ctx, caller, []alertevent.Event{{Content: request.Content}}); err != nil {
		return outcome, err
	}
	a, err := svc.Find(ctx, caller, alertevent.Target{Keys: []string{outcome.Key}})
	if err != nil {
		// The alert is stored, and one with no key of the sender's would be raised again by a retry.
		svc.db.Log.Warn("a sender is not told the id of its alert", "source", caller.Name, "error", err)
	}
	if a == nil {
		return outcome, nil
	}
	outcome.AlertID = a.ID
	// Senders repeat the note with each report.
	if a.Notes == 0 {
		svc.noteBeside(ctx, caller, a.ID, request.Note)
	}
	return outcome, nil
}

func (svc *Service) act(ctx context.Context, caller access.Caller, id string, request alertevent.Request) (err error) {
	switch request.Verb {
	case alertevent.Update:
		err = svc.db.Update(ctx, func(t *records.Tx) error { return update(t, caller, id, request.Edit) })
	case alertevent.Ack:
		_, err = svc.alerts.Acknowledge(ctx, caller, id)
	case alertevent.Unack:
		_, err = svc.alerts.Unacknowledge(ctx, caller, id)
	case alertevent.Snooze:
		_, err = svc.alerts.Snooze(ctx, caller, id, min(request.Until.Sub(svc.db.Now()), alert.LongestSnooze))
	case alertevent.Note:
		err = svc.note(ctx, caller, id, request.Note)
	case alertevent.Close:
		_, err = svc.alerts.Resolve(ctx, caller, id)
	}
	return err
}

// update takes the edited content as one more report, so it pages again only if that is worse.
func update(t *records.Tx, caller access.Caller, id string, edit func(*alert.Content)) error {
	source, err := sourceOf(t, caller)
	if err != nil {
		return err
	}
	a, err := lifecycle.CurrentAlert(t, id)
	if err != nil {
		return err
	}
	if a == nil || a.Type != catalog.SourceAdhoc || a.Key == "" || a.Group.Leads || a.Question.Step != "" {
		return fault.New(fault.Conflict, "alert %s is resolved, or was not raised by a sender with a key", id)
	}
	content := a.Content
	content.Labels = map[string]string{}
	maps.Copy(content.Labels, a.Labels)
	content.Links = slices.Clone(a.Links)
	edit(&content)
	if content.Severity == "" {
		content.ReportedSeverity = ""
		content = content.ReadSeverity(source)
	}
	_, err = lifecycle.Raise(t, content.Fit(), caller.String(), access.Everywhere)
	return err
}

// note divides a text that is longer than a person's note may be.
func (svc *Service) note(ctx context.Context, caller access.Caller, id, text string) error {
	for part := range slices.Chunk([]rune(text), alert.MaxNoteChars) {
		if strings.TrimSpace(string(part)) == "" {
			continue
		}
		if _, err := svc.alerts.Note(ctx, caller, id, string(part)); err != nil {
			return err
		}
	}
	return nil
}

// noteBeside adds the note of a request that has been carried out, and must not be sent again.
func (svc *Service) noteBeside(ctx context.Context, caller access.Caller, id, text string) {
	if err := svc.note(ctx, caller, id, text); err != nil {
		svc.db.Log.Warn("a sender's note was not stored", "alert", id, "error", err)
	}
}
