package processpages

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/processes"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/text"
)

const (
	// stopFollowedFor is how long a page refreshes often while an agent has yet to confirm a stop.
	stopFollowedFor = time.Minute
	// maxValueChars is how much of a parameter a question shows.
	maxValueChars = 300
)

func processPath(id string) string { return processesPath + "/" + url.PathEscape(id) }

type processPage struct {
	*processes.Run
	// Shown are all its activities or, if Alone, one of them, whole.
	Shown []*process.Activity
	Alone bool
	// WhyNotAbort and WhyNotRerun are empty for a button that can be pressed.
	WhyNotAbort, WhyNotRerun string
}

// Hint explains the one button that the state of the process would allow, if it is disabled.
func (p processPage) Hint() string {
	if p.State == process.Active {
		return p.WhyNotAbort
	}
	return p.WhyNotRerun
}

func showProcess(req *web.Request) error {
	run, err := req.Engine.Processes.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return err
	}
	page := processPage{Run: run, Shown: run.Activities, Alone: req.Field("activity") != "", WhyNotAbort: whyNot(req, mayAbort(req, run))}
	_, _, err = req.Engine.Processes.PreviewRerun(req.Ctx, req.Caller, run.ID)
	page.WhyNotRerun = whyNot(req, err)
	last := run.Last()
	awaitsStop := last.Unconfirmed && req.Now().Sub(last.EndedAt) < stopFollowedFor
	if awaitsStop || run.State == process.Active && run.Waiting == "" && (last.Type == catalog.ScriptActivity || last.Type.IsCall()) {
		req.RefreshEvery(web.Often)
	}
	if page.Alone {
		activity, err := req.Engine.Processes.Activity(req.Ctx, req.Caller, req.Field("activity"))
		if err != nil {
			return err
		}
		if activity.Process != run.ID {
			return fault.New(fault.NotFound, "the process has no such activity")
		}
		page.Shown = []*process.Activity{activity}
	}
	return req.Show(run.Definition, "process", page)
}

func mayAbort(req *web.Request, run *processes.Run) error {
	if run.State != process.Active {
		return fault.New(fault.Conflict, "the process is already %s", run.State)
	}
	return req.Caller.Need(catalog.ProcessAbort, run.Application)
}

func abortProcess(req *web.Request) error {
	run, err := req.Engine.Processes.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return err
	}
	back := processPath(run.ID)
	if err := mayAbort(req, run); err != nil {
		return req.Failed(back, err)
	}
	if q := abortQuestion(req, run); !req.Confirmed(q) {
		return req.Ask(q)
	}
	if run, err = req.Engine.Processes.Abort(req.Ctx, req.Caller, run.ID); err != nil {
		return req.Failed(back, err)
	}
	switch last := run.Last(); {
	case last.Unconfirmed && isAgentLost(req, last):
		return req.Warned(back, "Aborted %s, but the agent of %s is lost, so its script has not been stopped.", run.Definition, last.Host())
	case last.Unconfirmed:
		return req.Done(back, "Aborted %s, and asked its agent to stop the script.", run.Definition)
	case last.Caveat() != "":
		return req.Warned(back, "Aborted %s, but %s.", run.Definition, last.Caveat())
	}
	return req.Done(back, "Aborted %s.", run.Definition)
}

// isAgentLost is false if that is not known, as for a server that the caller may not view.
func isAgentLost(req *web.Request, activity *process.Activity) bool {
	servers, err := req.Engine.Checks.Servers(req.Ctx, req.Caller, activity.Host())
	return err == nil && servers[0].Agent.State == session.AgentLost
}

func abortQuestion(req *web.Request, run *processes.Run) web.Question {
	last, place := run.Last(), ""
	if last.Host() != "" {
		place = " on " + last.Host()
	}
	q := web.Question{
		Title: "Abort " + run.Definition + "?", Button: "Abort", Cancel: processPath(run.ID), Basis: last.ID() + string(last.State),
		Lines: []string{fmt.Sprintf("%s%s is %s, and will be aborted.", last.Name, place, last.State)},
	}
	switch running := last.State == process.Active; {
	case running && last.Type == catalog.ScriptActivity && isAgentLost(req, last):
		q.Lines = append(q.Lines, "The agent of "+last.Host()+" is lost, so it cannot be told to stop the script.")
	case running && last.Type == catalog.ScriptActivity:
		q.Lines = append(q.Lines, "Its agent is asked to stop the script where it is.")
	case running && last.Type.IsCall():
		q.Lines = append(q.Lines, "Its call has been made, and cannot be taken back.")
	}
	q.Lines = append(q.Lines, "What has been done is not undone, and no further activity runs, not even one for an abort.")
	return q
}

func rerunProcess(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	planned, definition, err := req.Engine.Processes.PreviewRerun(req.Ctx, req.Caller, id)
	if err != nil {
		return req.Failed(processPath(id), err)
	}
	if q := rerunQuestion(id, planned, definition); !req.Confirmed(q) {
		return req.Ask(q)
	}
	run, err := req.Engine.Processes.Rerun(req.Ctx, req.Caller, id, "")
	if err != nil {
		return req.Failed(processPath(id), err)
	}
	return reportStarted(req, run, processPath(id))
}

func rerunQuestion(id string, planned *process.Process, definition *catalog.Process) web.Question {
	q := web.Question{Title: "Run " + definition.Name + " again?", Button: "Run again", Cancel: processPath(id), Basis: catalog.YAML(definition)}
	if server := cmp.Or(planned.Pin.Server, planned.Server); server != "" {
		q.Title = "Run " + definition.Name + " on " + server + " again?"
	}
	q.Lines = []string{"It runs as it is defined now, and counts against no budget."}
	for _, name := range slices.Sorted(maps.Keys(planned.Parameters)) {
		if value := planned.Parameters[name]; value != "" && name != catalog.ParamSourceObjectUniqueID && name != catalog.ParamSourceObjectType {
			q.Lines = append(q.Lines, name+": "+text.CutChars(text.OneLine(value), maxValueChars))
		}
	}
	return q
}

// reportStarted leads to the new process or, if the caller may not view that, back.
func reportStarted(req *web.Request, run *processes.Run, back string) error {
	if req.Caller.Has(catalog.ProcessView, run.Application) {
		back = processPath(run.ID)
	}
	return req.Done(back, "Started %s.", run.Definition)
}
