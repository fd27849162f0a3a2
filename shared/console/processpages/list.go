package processpages

import (
	"net/url"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/processes"
)

// maxSuggestions is how many names a field of the filter suggests. Others can be typed.
const maxSuggestions = 500

type processesPage struct {
	Runs                      []*processes.Run
	Definition, Server, State web.Control
	Filtered, MayRun          bool
	Pager                     web.Pager
}

func listProcesses(req *web.Request) error {
	filter := processes.Filter{Definition: req.Field("definition"), Server: req.Field("server"), State: strings.ToUpper(req.Field("state"))}
	runs, err := req.Engine.Processes.Search(req.Ctx, req.Caller, filter, req.Paging())
	if err != nil {
		return err
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	namesOf := func(kind catalog.Kind) []web.Option {
		names := editing.NamesOf(view.OfKind(kind))
		return web.OptionsOf(names[:min(len(names), maxSuggestions)]...)
	}
	form := web.FillForm(url.Values{"definition": {filter.Definition}, "server": {filter.Server}, "state": {filter.State}})
	return req.Show("Processes", "processes", processesPage{
		Runs: runs.Items, Pager: req.Pager(runs.Next), Filtered: filter != processes.Filter{},
		MayRun:     req.May(catalog.ProcessRun) && req.May(catalog.KindProcess.Privilege(catalog.VerbView)),
		Definition: form.Choice("definition", "Definition", "", namesOf(catalog.KindProcess)),
		Server:     form.Choice("server", "Server", "", namesOf(catalog.KindServer)),
		State: form.Choice("state", "State", "", []web.Option{
			{Value: "", Label: "Any"}, {Value: "ACTIVE", Label: "Active or waiting"}, {Value: "COMPLETED", Label: "Completed"}, {Value: "ABORTED", Label: "Aborted"},
		}),
	})
}
