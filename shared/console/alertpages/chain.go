package alertpages

import (
	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/diagram"
)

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
