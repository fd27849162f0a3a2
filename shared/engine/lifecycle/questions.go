package lifecycle

import (
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/process"
)

// ask does an operatorMessage: it raises its alert, and waits if that has replies.
func ask(t *records.Tx, p *process.Process, activity *process.Activity) error {
	message := &activity.Message
	a, err := repairedBy(t, p)
	if err != nil {
		return err
	}
	// A reaction that only notifies has lent its message to the check's alert.
	if a == nil || a.Question.Step != activity.Name || a.Question.Activity != "" {
		world, err := LoadWorld(t, nil)
		if err != nil {
			return err
		}
		a = alert.New(t.DB.NewID(), alert.Content{
			Type: catalog.SourceAdhoc, Source: message.Source, Summary: message.Summary, Details: message.Details,
			Severity: message.Severity, Definition: p.Definition, Process: p.ID, Server: p.Repairs.Server,
		}, "process "+p.Definition, t.Now)
		a.Application, a.Question = p.Application, alert.Question{Step: activity.Name, Replies: message.Replies}
		a.Route(world, t.Now)
	}
	message.Alert = a.ID
	a.Question.Activity, a.Question.Awaited = activity.ID(), len(message.Replies) > 0
	if err := SaveActivity(t, activity); err != nil {
		return err
	}
	if err := SaveAlert(t, a); err != nil {
		return err
	}
	if len(message.Replies) > 0 {
		return nil
	}
	return EndActivity(t, p, activity, process.Ending{State: process.Completed})
}

// answerActivity tells the operatorMessage that waits on an alert how that ended.
func answerActivity(t *records.Tx, a *alert.Alert) error {
	question := &a.Question
	if !question.Awaited || question.Reply == "" && a.State != alert.Resolved {
		return nil
	}
	question.Awaited = false
	p, activity, err := NeedActivity(t, question.Activity)
	if err != nil {
		return err
	}
	if question.Reply == "" {
		return EndActivity(t, p, activity, process.Ending{State: process.Aborted, Reason: "its alert was resolved without a reply by " + a.ResolvedBy})
	}
	return EndActivity(t, p, activity, process.Ending{State: process.Completed, Reply: question.Reply})
}

// withdrawQuestion stops paging people for a reply that nothing waits for.
func withdrawQuestion(t *records.Tx, activity *process.Activity) error {
	a, err := UnresolvedAlert(t, activity.Message.Alert)
	if a == nil || !a.Question.Awaited {
		return err
	}
	a.Question.Awaited = false
	if a.OnlyAsks() {
		a.Resolve("its process ("+activity.Ending.Reason+")", t.Now)
	} else {
		a.Question.Replies = nil
	}
	return SaveAlert(t, a)
}
