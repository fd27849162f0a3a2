package alertpages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/diagram"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// rowChars keeps a long headline from filling a list.
const rowChars = 160

// An View is an alert, and what the caller may do with it now.
type View struct {
	*alert.Alert
	caller access.Caller
}

// ViewOf returns an alert as the caller sees it.
func ViewOf(req *web.Request, a *alert.Alert) View { return View{a, req.Caller} }

// Views is ViewOf for several.
func Views(req *web.Request, alerts []*alert.Alert) []View {
	views := make([]View, len(alerts))
	for i, a := range alerts {
		views[i] = View{a, req.Caller}
	}
	return views
}

func (a View) may(privilege catalog.Privilege) bool {
	return a.State != alert.Resolved && a.caller.Has(privilege, a.Application)
}

func (a View) MayAcknowledge() bool {
	return a.State != alert.Acknowledged && a.may(catalog.AlertAcknowledge)
}

func (a View) MayUnacknowledge() bool {
	return a.State == alert.Acknowledged && a.may(catalog.AlertAcknowledge)
}

// MayNote holds for a resolved alert too.
func (a View) MayNote() bool {
	return !a.IsDrill() && a.caller.Has(catalog.AlertAcknowledge, a.Application)
}

func (a View) MayResolve() bool {
	return a.may(catalog.AlertResolve) && (!a.Question.Awaited || a.may(catalog.AlertReply))
}

func (a View) MayEscalate() bool {
	return (a.State == alert.Repairing || a.State == alert.Acknowledged || a.Escalating()) && a.may(catalog.AlertEscalate)
}

func (a View) MaySilence() bool { return a.State != alert.Silenced && a.may(catalog.SilenceAdd) }

func (a View) MayReply() bool { return a.Asks() && a.may(catalog.AlertReply) }

func (a View) Asks() bool {
	return len(a.Question.Replies) > 0 && a.Question.Reply == "" && a.State != alert.Resolved
}

func (a View) Escalating() bool { return a.State == alert.Open && !a.Chain.NextAt.IsZero() }

func (a View) ShortID() string { return alert.ShortID(a.ID) }

func (a View) Title() string { return text.CutChars(text.OneLine(a.Headline()), rowChars) }

// Origin says where the alert came from.
func (a View) Origin() string {
	if a.Group.Leads {
		return "Group of " + text.CutChars(text.OneLine(a.Group.Caption), rowChars)
	}
	return strings.Join(slices.DeleteFunc([]string{a.Source, a.Server, a.Check}, func(part string) bool { return part == "" }), " · ")
}

func (a View) LabelList() []string { return labelsOf(a.Alert) }

type alertPage struct {
	View
	Timeline []alert.Entry
	// Earlier is the link to the part of the timeline before this one.
	Earlier     string
	Members     []*lifecycle.Member
	MemberCount int
	// Waits say why notifications have not been sent yet.
	Waits      []string
	Inhibition alerts.Inhibition
	Drawn      bool
	// Process is the id of its reaction's process, or of the one that raised it.
	Process string
	// Running is nil unless its reaction has printed something that the caller may see.
	Running *lifecycle.RunningScript
	// Barred are the replies that the caller lacks the privileges to give.
	Barred []string
	// Work is nil unless the caller may snooze and assign the alert.
	Work *workControls
}

func (p alertPage) OfferedReplies() []string {
	return slices.DeleteFunc(slices.Clone(p.Question.Replies), func(reply string) bool { return slices.Contains(p.Barred, reply) })
}

func showAlert(req *web.Request) error {
	a, timeline, err := req.Engine.Alerts.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"), req.Field("before"))
	if err != nil {
		return err
	}
	page := alertPage{View: View{a, req.Caller}, Timeline: timeline.Items}
	if timeline.Next != "" {
		page.Earlier = req.With("before", timeline.Next)
	}
	if page.Members, page.MemberCount, err = req.Engine.Alerts.Members(req.Ctx, a); err != nil {
		return err
	}
	if page.Waits, err = req.Engine.Alerts.Waits(req.Ctx, a); err != nil {
		return err
	}
	if page.Inhibition, err = req.Engine.Alerts.Inhibition(req.Ctx, req.Caller, a); err != nil {
		return err
	}
	if page.Running, err = req.Engine.Alerts.Running(req.Ctx, req.Caller, a); err != nil {
		return err
	}
	if page.Running != nil || a.IsBeingRepaired() {
		req.RefreshEvery(web.Often)
	}
	if page.Barred, err = req.Engine.Alerts.BarredReplies(req.Ctx, req.Caller, a); err != nil {
		return err
	}
	if page.may(catalog.AlertAcknowledge) {
		if page.Work, err = workControlsOf(req); err != nil {
			return err
		}
	}
	if req.May(catalog.ProcessView) {
		page.Process = cmp.Or(a.Repair.Process, a.Process)
	}
	if a.Chain.Stage != "" {
		// The stage may have been deleted, or be out of the caller's view.
		_, err := req.Engine.Definitions.Get(req.Ctx, req.Caller, stageOf(a))
		page.Drawn = err == nil
	}
	return req.Show(page.Title(), "alert", page)
}

func stageOf(a *alert.Alert) catalog.Ref {
	return catalog.Ref{Kind: catalog.KindEscalation, Name: a.Chain.Stage}
}

func drawChain(req *web.Request) error {
	a, _, err := req.Engine.Alerts.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"), "")
	if err != nil {
		return err
	}
	// The source's drawing leaves out other sources, but may not hold the stage.
	if graph, err := req.Engine.Definitions.Diagram(req.Ctx, req.Caller, access.Source(a.Source).Ref()); err == nil {
		unmarked := graph.Render(diagram.DOT)
		graph.Mark(a.Chain.Stage)
		if graph.Render(diagram.DOT) != unmarked {
			return req.Draw(graph)
		}
	}
	graph, err := req.Engine.Definitions.Diagram(req.Ctx, req.Caller, stageOf(a))
	if err != nil {
		return err
	}
	graph.Mark(a.Chain.Stage)
	return req.Draw(graph)
}

type alertAnswer func(ctx context.Context, caller access.Caller, id string) (*alert.Alert, error)

// answerOf returns the use case of the button that was pressed, and the word for having done it.
func answerOf(req *web.Request) (answer alertAnswer, done string, err error) {
	if reply := req.Field("reply"); reply != "" {
		return func(ctx context.Context, caller access.Caller, id string) (*alert.Alert, error) {
			return req.Engine.Alerts.Reply(ctx, caller, id, reply)
		}, "Replied to", nil
	}
	switch req.Field("action") {
	case "acknowledge":
		return req.Engine.Alerts.Acknowledge, "Acknowledged", nil
	case "unacknowledge":
		return req.Engine.Alerts.Unacknowledge, "Unacknowledged", nil
	case "resolve":
		return req.Engine.Alerts.Resolve, "Resolved", nil
	case "escalate":
		return req.Engine.Alerts.Escalate, "Escalated", nil
	}
	return nil, "", fault.New(fault.Invalid, "choose Acknowledge, Unacknowledge, Resolve, Escalate or a reply")
}

func answerOne(req *web.Request) error {
	back := cmp.Or(req.Field("back"), req.HTTP.URL.EscapedPath())
	answer, done, err := answerOf(req)
	if err == nil {
		_, err = answer(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	}
	if err != nil {
		return req.Failed(back, err)
	}
	return req.Done(back, "%s the alert.", done)
}
