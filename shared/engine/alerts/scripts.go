package alerts

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/records"
	"rouse/shared/expression"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/store"
	"rouse/shared/text"
)

// A scriptRun is what is left to log of a post-alert script, once it is committed.
type scriptRun struct {
	alert, stage string
	logs         []expression.Log
}

// RunScripts runs the post-alert scripts that an alert is due. Each is struck off
// in the commit that holds its effects, so a retried wake repeats none.
func (svc *Service) RunScripts(ctx context.Context, key store.Key) error {
	for {
		run, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*scriptRun, error) { return runScript(t, key, nil) })
		if errors.Is(err, store.ErrInvalid) {
			// It asked for more than one commit holds, and must not stay due for ever.
			run, err = records.Transact(ctx, svc.db, func(t *records.Tx) (*scriptRun, error) { return runScript(t, key, errTooMuch) })
		}
		if run == nil {
			return err
		}
		for _, log := range run.logs {
			var level slog.Level
			_ = level.UnmarshalText([]byte(log.Level)) // The three levels are slog's too.
			svc.db.Log.Log(ctx, level, "post-alert script", "alert", run.alert, "stage", run.stage, "text", log.Text)
		}
	}
}

var errTooMuch = fault.New(fault.Invalid, "it asks for more than can be done at once")

// runScript returns nil if no script is due. Given a failure, it only records that.
func runScript(t *records.Tx, key store.Key, failure error) (*scriptRun, error) {
	a, err := lifecycle.LoadAlert(t, key)
	if a == nil {
		return nil, err
	}
	pending, due := a.TakeScript(t.Now)
	if !due {
		return nil, nil
	}
	own, err := t.DB.Revisions.Get(t.Ctx, pending.Revision)
	if err != nil {
		return nil, err
	}
	run := &scriptRun{alert: a.ID, stage: pending.Stage}
	if stage := own.Escalation(pending.Stage); stage != nil && failure == nil {
		failure = applyScript(t, a, stage, pending.Resend, run)
	}
	if _, refused := errors.AsType[*fault.Error](failure); failure != nil && !refused {
		return nil, failure
	}
	if failure != nil {
		problem := text.CutChars(failure.Error(), text.MaxSummaryChars)
		a.Note(alert.EntryError, fmt.Sprintf("The post-alert script of %s failed: %s", pending.Stage, problem), t.Now)
		run.logs = append(run.logs, expression.Log{Level: "error", Text: "failed: " + problem})
	}
	return run, lifecycle.SaveAlert(t, a)
}

// applyScript returns a refusal if the script fails. What it did until then stands.
func applyScript(t *records.Tx, a *alert.Alert, stage *catalog.Escalation, resend bool, run *scriptRun) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	h, err := t.Head()
	if err != nil {
		return err
	}
	var subject access.Caller
	if stage.PostAlert.UsesSession() {
		if subject, err = access.Identify(access.User(stage.ActionSubject), current.Catalog); err != nil {
			return err
		}
	}
	actions, failure := stage.PostAlert.Run(expression.ScriptScope{
		Alert: a.Variables(t.Now), AlertID: a.ID, Stage: stage.Name, Resend: resend,
		Queue: func(name string) (bool, error) {
			if queue := current.Queue(name); queue == nil {
				return false, fmt.Errorf("there is no Queue %.128q", name)
			}
			return slices.Contains(h.HeldQueues, name), nil
		},
	})
	for _, action := range actions {
		if log, ok := action.(expression.Log); ok {
			a.Note(alert.EntryScript, fmt.Sprintf("%s: %s", log.Level, log.Text), t.Now)
			run.logs = append(run.logs, log)
		} else if err := act(t, subject, a, action); err != nil {
			return err
		}
	}
	if failure != nil {
		return fault.New(fault.Invalid, "%v", failure)
	}
	return nil
}

// act does what a script asks, by the same rules as a call by its subject.
func act(t *records.Tx, subject access.Caller, a *alert.Alert, action expression.Action) (err error) {
	did := ""
	switch action := action.(type) {
	case expression.HoldQueue:
		did, err = "held Queue "+action.Name, processes.HoldQueue(t, subject, action.Name, true)
	case expression.ReleaseQueue:
		did, err = "released Queue "+action.Name, processes.HoldQueue(t, subject, action.Name, false)
	case expression.StartProcess:
		did, err = startByScript(t, subject, a, action)
	case expression.Acknowledge:
		_, err = acknowledgeAs(t, subject, a.ID)
	case expression.Resolve:
		_, err = resolveAs(t, subject, a.ID)
	}
	if err == nil && did != "" {
		a.Note(alert.EntryScript, fmt.Sprintf("The post-alert script %s, as %s", did, subject), t.Now)
	}
	return err
}

// startByScript starts a process for an alert's script, and says what it did.
func startByScript(t *records.Tx, subject access.Caller, a *alert.Alert, start expression.StartProcess) (string, error) {
	p, definition, err := processes.PrepareRun(t, subject, start.Definition, a.Server, start.Parameters)
	if err != nil {
		return "", err
	}
	lineage, err := lineageOf(t, a)
	if err != nil {
		return "", err
	}
	if slices.Contains(lineage, definition.Name) {
		return "", fault.New(fault.Conflict, "%s was not started again, because this alert comes of a run of it that a script started", definition.Ref())
	}
	p.Lineage = append(slices.Clone(lineage), definition.Name)
	a.NoteStarted(p.ID)
	did := "started"
	if definition.Observe {
		did = "only observed"
	}
	return fmt.Sprintf("%s %s (process %s)", did, definition.Name, p.ID), processes.StartAutomatic(t, subject, p, definition)
}

// lineageOf returns that of the process which raised an alert, if one did.
func lineageOf(t *records.Tx, a *alert.Alert) ([]string, error) {
	if a.Process == "" {
		return nil, nil
	}
	raiser, err := records.Load[process.Process](t, lifecycle.ProcessKey(a.Process))
	if raiser == nil {
		return nil, err
	}
	return raiser.Lineage, nil
}
