package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/diagram"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
	"rouse/shared/protocol"
)

type graphRoutes struct{ definitions *definitions.Service }

func (h graphRoutes) register(s *server) {
	route(s, http.MethodGet, "/v1/definitions/{kind}/{name}/related", "List related definitions", h.related)
	route(s, http.MethodGet, "/v1/definitions/{kind}/{name}/diagram", "Draw a definition", h.diagram)
}

func (h graphRoutes) related(ctx context.Context, caller access.Caller, in *definitionPath) (protocol.Related, error) {
	kind, err := parseKind(in.Kind)
	if err != nil {
		return protocol.Related{}, err
	}
	return viewed(diagram.Related.Body)(h.definitions.Related(ctx, caller, catalog.Ref{Kind: kind, Name: in.Name}))
}

type diagramQuery struct {
	Kind   string `path:"kind"`
	Name   string `path:"name"`
	Format string `query:"format" default:"mermaid" doc:"mermaid, dot or svg"`
	Mark   string `query:"mark" doc:"A stage to highlight, if it is in the drawing"`
}

func (h graphRoutes) diagram(ctx context.Context, caller access.Caller, in *diagramQuery) (protocol.Diagram, error) {
	kind, err := parseKind(in.Kind)
	if err != nil {
		return protocol.Diagram{}, err
	}
	format, err := diagram.ParseFormat(in.Format)
	if err != nil {
		return protocol.Diagram{}, fault.New(fault.Invalid, "%v", err)
	}
	graph, err := h.definitions.Diagram(ctx, caller, catalog.Ref{Kind: kind, Name: in.Name})
	if err != nil {
		return protocol.Diagram{}, err
	}
	graph.Mark(in.Mark)
	return protocol.Diagram{Format: string(format), Text: graph.Render(format)}, nil
}
