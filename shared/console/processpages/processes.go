// Package processpages runs processes, and follows them.
package processpages

import (
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/processes"
	"rouse/shared/fault"
	"rouse/shared/process"
)

const (
	processesPath = "/processes"
)

// Routes adds the pages of processes and of their definitions.
func Routes(site *web.Site) {
	reactionRoutes(site)
	site.LivePage("GET /processes", listProcesses)
	site.LivePage("GET /processes/{id}", showProcess)
	site.Page("GET /processes/{id}/abort", previewAbort)
	site.Page("POST /processes/{id}/abort", abortProcess)
}

func listProcesses(req *web.Request) error {
	runs, err := req.Engine.Processes.List(req.Ctx, req.Caller, req.Paging())
	if err != nil {
		return err
	}
	return req.Show("Processes", "processes", struct {
		Runs   []*processes.Run
		Pager  web.Pager
		MayRun bool
	}{runs.Items, req.Pager(runs.Next), req.May(catalog.ProcessRun) && req.May(catalog.KindProcess.Privilege(catalog.VerbView))})
}

type processPage struct {
	*processes.Run
	Active, MayAbort bool
	// Alone says that one activity is shown, and whole.
	Alone bool
}

func showProcess(req *web.Request) error {
	run, err := req.Engine.Processes.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return err
	}
	page := processPage{Run: run, Active: run.State == process.Active, Alone: req.Field("activity") != ""}
	page.MayAbort = page.Active && req.Caller.Has(catalog.ProcessAbort, run.Application)
	if slices.ContainsFunc(run.Activities, func(a *process.Activity) bool { return a.Type == catalog.ScriptActivity && !a.Ended() }) {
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
		run.Activities = []*process.Activity{activity}
	}
	return req.Show(run.Definition, "process", page)
}

func previewAbort(req *web.Request) error {
	run, err := req.Engine.Processes.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return err
	}
	if err := req.Caller.Need(catalog.ProcessAbort, run.Application); err != nil {
		return err
	}
	if run.State != process.Active {
		return req.Failed(processesPath+"/"+run.ID, fault.New(fault.Conflict, "the process is already %s", run.State))
	}
	return req.Show("Abort "+run.Definition, "process-abort", run)
}

func abortProcess(req *web.Request) error {
	back := processesPath + "/" + req.HTTP.PathValue("id")
	run, err := req.Engine.Processes.Abort(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return req.Failed(back, err)
	}
	return req.Done(back, "Aborted %s.", run.Definition)
}
