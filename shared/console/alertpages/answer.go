package alertpages

import (
	"cmp"
	"fmt"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/duration"
	"rouse/shared/fault"
)

// A press is one of an alert's bare buttons, wherever it shows.
type press struct {
	*web.Request
	id, back string
}

func answerOne(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	p := press{req, id, cmp.Or(req.Field("back"), pathOf(id))}
	if reply := req.Field("reply"); reply != "" {
		return p.reply(reply)
	}
	switch req.Field("action") {
	case "acknowledge":
		return p.answer(alert.AcknowledgeAction)
	case "resolve":
		return p.resolve()
	case "unacknowledge":
		return p.unacknowledge()
	case "escalate":
		return p.escalate()
	}
	return req.Failed(p.back, fault.New(fault.Invalid, "choose Acknowledge, Unacknowledge, Resolve, Escalate or a reply"))
}

// current returns the alert as it is now, or nil if the caller cannot read it. The action then says why not.
func current(req *web.Request, id string) *alert.Alert {
	a, _, err := req.Engine.Alerts.Get(req.Ctx, req.Caller, id, "")
	if err != nil || req.Engine.Alerts.RefreshGroups(req.Ctx, req.Caller, []*alert.Alert{a}) != nil {
		return nil
	}
	return a
}

// scope names what an action that goes for a whole group has acted on.
func scope(a *alert.Alert) string {
	switch {
	case a != nil && a.Group.Leads:
		return "the group"
	case a != nil && a.Group.In:
		return "the alert and its group"
	}
	return "the alert"
}

func (p press) answer(action alert.Action) error {
	tally, err := p.Engine.Alerts.AnswerEach(p.Ctx, p.Caller, action, []string{p.id})
	switch {
	case err != nil:
		return p.Failed(p.back, err)
	case tally.Refused > 0:
		return p.Failed(p.back, fault.New(fault.Conflict, "%s", tally.Reason))
	case tally.Already > 0:
		return p.Warned(p.back, "Nothing was changed: %s.", p.whoWasFirst())
	case tally.Groups > 0:
		return p.Done(p.back, "%s", tally.Describe(action))
	}
	return p.Done(p.back, "%sd the alert.", action.Verb())
}

func (p press) whoWasFirst() string {
	switch a := current(p.Request, p.id); {
	case a != nil && a.State == alert.Resolved:
		return fmt.Sprintf("it was already resolved by %s, %s", a.ResolvedBy, duration.Relative(a.ResolvedAt, p.Now()))
	case a == nil || a.State != alert.Acknowledged:
		return "it had been answered already"
	case a.AcknowledgedBy == p.Caller.String():
		return "you had already acknowledged it"
	default:
		return fmt.Sprintf("%s acknowledged it %s, and has it", a.AcknowledgedBy, duration.Relative(a.AcknowledgedAt, p.Now()))
	}
}

// resolve asks first, unless the caller has acknowledged the alert and resolving only ends it.
func (p press) resolve() error {
	if a := current(p.Request, p.id); a != nil && ViewOf(p.Request, a).MayResolve() {
		q, err := p.resolveQuestion(ViewOf(p.Request, a))
		if err != nil {
			return err
		}
		if len(q.Lines) > 0 && !p.Confirmed(q) {
			return p.Ask(q)
		}
	}
	return p.answer(alert.ResolveAction)
}

func (p press) resolveQuestion(a View) (web.Question, error) {
	q := web.Question{Title: "Resolve this alert?", Button: "Resolve", Cancel: p.back}
	if a.Group.Leads {
		q.Title = fmt.Sprintf("Resolve this group of %s?", a.Size())
		q.Lines = append(q.Lines, "Every alert in the group is resolved with it, which cannot be undone.")
	}
	if a.AwaitsReply() {
		q.Lines = append(q.Lines, fmt.Sprintf("Process %s waits for a reply. Resolving is not one: its question is aborted, and cannot be answered afterwards.", cmp.Or(a.Definition, a.Repair.Reaction)))
	}
	if a.IsBeingRepaired() && a.Repair.Unstarted() {
		q.Lines = append(q.Lines, fmt.Sprintf("Reaction %s has not started yet, and will not run.", a.Repair.Reaction))
	}
	fails, err := p.Engine.Alerts.StillFails(p.Ctx, a.Alert)
	if fails {
		q.Lines = append(q.Lines, "Its check has not passed. If the next run fails too, a new alert pages. To stop the pages while you work, acknowledge or snooze it instead.")
	}
	switch {
	case a.State == alert.Acknowledged && a.AcknowledgedBy != p.Caller.String():
		q.Lines = append(q.Lines, a.AcknowledgedBy+" has acknowledged it, and may still be working on it.")
	case a.State != alert.Acknowledged && len(q.Lines) == 0:
		q.Lines = append(q.Lines, "Nobody has acknowledged it. Resolving cannot be undone, and some senders never report a problem twice.")
	}
	q.Basis = fmt.Sprint(q.Title, q.Lines)
	return q, err
}

// overtaken returns the question for a button that pages, if its page did not show the alert as it is now.
func (p press) overtaken(a *alert.Alert, button string) (q web.Question, unanswered bool) {
	if a == nil || a.State == alert.Resolved || p.Field("seen") == "" {
		return q, false
	}
	news := fmt.Sprintf("It is now %s, at %s.", a.State, cmp.Or(a.Chain.Stage, "no stage"))
	if a.State == alert.Acknowledged {
		news = fmt.Sprintf("%s acknowledged it %s. It would page again.", a.AcknowledgedBy, duration.Relative(a.AcknowledgedAt, p.Now()))
	}
	q = web.Question{
		Title: button + " anyway?", Button: button, Cancel: p.back, Basis: ViewOf(p.Request, a).Standing(),
		Lines: []string{"The alert has changed since your page showed it.", news},
	}
	return q, q.Basis != p.Field("seen") && !p.Confirmed(q)
}

func (p press) unacknowledge() error {
	before := current(p.Request, p.id)
	if q, unanswered := p.overtaken(before, "Unacknowledge"); unanswered && before.State == alert.Acknowledged {
		return p.Ask(q)
	}
	a, err := p.Engine.Alerts.Unacknowledge(p.Ctx, p.Caller, p.id)
	switch {
	case err != nil:
		return p.Failed(p.back, err)
	case before != nil && before.State != alert.Acknowledged:
		return p.Warned(p.back, "Nothing was changed: it was not acknowledged any more.")
	}
	return p.Done(p.back, "Unacknowledged %s.%s", scope(a), whyQuiet(p.Request, a))
}

func (p press) escalate() error {
	if q, unanswered := p.overtaken(current(p.Request, p.id), "Escalate"); unanswered {
		return p.Ask(q)
	}
	a, err := p.Engine.Alerts.Escalate(p.Ctx, p.Caller, p.id)
	if err != nil {
		return p.Failed(p.back, err)
	}
	to := ""
	if a.State == alert.Open && a.Chain.Stage != "" {
		to = " to " + a.Chain.Stage
	}
	return p.Done(p.back, "Escalated %s%s.%s", scope(a), to, whyQuiet(p.Request, a))
}

func (p press) reply(reply string) error {
	if _, err := p.Engine.Alerts.Reply(p.Ctx, p.Caller, p.id, reply); err != nil {
		return p.Failed(p.back, err)
	}
	return p.Done(p.back, "Replied to the alert.")
}

// whyQuiet is a further sentence for an alert that was meant to page, and does not. It is empty otherwise.
func whyQuiet(req *web.Request, a *alert.Alert) string {
	switch {
	case !req.Caller.Has(catalog.AlertView, a.Application) || a.Summary == "":
	case a.State == alert.Silenced && a.HeldBy().Cause != "":
		return " Nobody is paged, since another alert holds it back as its cause."
	case a.State == alert.Silenced:
		return " Nobody is paged until a silence ends, on " + req.Clock(a.Silencing.Until) + "."
	case a.State == alert.Unrouted:
		return " Nobody is paged: " + a.Reason + "."
	case a.State == alert.Repairing:
		return " Reaction " + a.Repair.Reaction + " is tried before anyone is paged."
	case a.State == alert.Open && a.Chain.AwaitsHours:
		return " Nobody is paged until the hours of " + a.Chain.Stage + " begin, on " + req.Clock(a.Chain.NextAt) + "."
	}
	return ""
}
