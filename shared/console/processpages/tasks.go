package processpages

import (
	"net/http"
	"net/url"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/processes"
	"rouse/shared/fault"
	"rouse/shared/process"
)

type taskPage struct {
	*processes.Task
	Refusal *web.Refusal
	Note    web.Control
	// WhyNot says why a READY task cannot be taken.
	WhyNot      string
	SeesProcess bool
}

// showTask keeps the note of a form that was refused.
func showTask(req *web.Request, refusal *web.Refusal) error {
	task, err := req.Engine.Processes.Task(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return err
	}
	page := taskPage{
		Task: task, Refusal: refusal, SeesProcess: req.Caller.Has(catalog.ProcessView, task.Application),
		Note: web.FillForm(req.HTTP.PostForm).Field("note", "Note", "What you did or found. It is kept as the task's output."),
	}
	if task.State == process.Ready {
		page.WhyNot = whyNot(req, task.WhyNotTake)
	}
	status := http.StatusOK
	if refusal != nil {
		status = refusal.Status
	}
	return req.ShowAs(status, task.Name, "task", page)
}

func workOnTask(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	back := tasksPath + "/" + url.PathEscape(id)
	task, err := req.Engine.Processes.Task(req.Ctx, req.Caller, id)
	if err != nil {
		return err
	}
	switch req.Field("do") {
	case "take":
		if _, err = req.Engine.Processes.TakeTask(req.Ctx, req.Caller, id); err == nil {
			return req.Done(back, "The task is yours.")
		}
	case "return":
		q := web.Question{
			Title: "Take the task from " + task.Holder.User + "?", Button: "Give it back", Cancel: back, Basis: task.Holder.User,
			Lines: []string{"They may be working on it, and are not told.", "It is offered to everyone again."},
		}
		if !task.Mine && task.WhyNotReturn == nil && !req.Confirmed(q) {
			return req.Ask(q)
		}
		if _, err = req.Engine.Processes.ReturnTask(req.Ctx, req.Caller, id); err == nil {
			return req.Done(back, "The task is on offer again.")
		}
	case "fail":
		q := web.Question{
			Title: "Abort the task " + task.Name + "?", Button: "Abort the task", Cancel: back,
			Lines: []string{task.Of.Definition + " goes on as it would after any failure, or is aborted.", "To let someone else try, give the task back instead."},
		}
		if task.Mine && !req.Confirmed(q) {
			return req.Ask(q)
		}
		fallthrough
	case "done":
		if task, err = req.Engine.Processes.FinishTask(req.Ctx, req.Caller, id, req.Field("do") == "fail", req.Text("note")); err == nil {
			return reportFinished(req, task, back)
		}
	default:
		err = fault.New(fault.Invalid, "choose what to do with the task")
	}
	return showTask(req, req.Explain(err))
}

func reportFinished(req *web.Request, task *processes.Task, back string) error {
	said := "The task is done."
	if task.State == process.Aborted {
		said = "The task is aborted."
	}
	switch task.Of.State {
	case process.Completed:
		return req.Done(back, "%s %s has completed.", said, task.Of.Definition)
	case process.Aborted:
		return req.Warned(back, "%s %s is aborted.", said, task.Of.Definition)
	}
	return req.Done(back, "%s %s goes on.", said, task.Of.Definition)
}
