package api

import (
	"context"
	"encoding/json"
	"net/http"

	"rouse/shared/engine/definitions"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/protocol"
)

func (s *server) definitionRoutes() {
	route(s, http.MethodPost, "/v1/catalog/apply", "Apply definitions", s.apply)
	route(s, http.MethodPost, "/v1/catalog/delete", "Delete definitions", s.delete)
	route(s, http.MethodPost, "/v1/catalog/rollback", "Roll the catalog back",
		func(ctx context.Context, caller access.Caller, in *body[protocol.RollbackRequest]) (protocol.Revised, error) {
			revised, err := s.engine.Definitions.Rollback(ctx, caller, in.Body.Revision, in.Body.DryRun)
			return revisedView(revised, in.Body.DryRun), err
		})
	route(s, http.MethodGet, "/v1/catalog/revisions", "List revisions",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Revision], error) {
			page, err := s.engine.Definitions.History(ctx, caller, in.selected())
			return pageOf(page, func(r *definitions.Revision) protocol.Revision {
				return protocol.Revision{Revision: r.Number, At: r.At, By: r.By, Summary: r.Summary}
			}), err
		})
	route(s, http.MethodGet, "/v1/definitions/{kind}", "List definitions", s.listDefinitions)
	route(s, http.MethodGet, "/v1/definitions/{kind}/{name}", "Read a definition", s.readDefinition)
}

func (s *server) apply(ctx context.Context, caller access.Caller, in *body[protocol.ApplyRequest]) (protocol.Revised, error) {
	var prune catalog.Prune
	if asked := in.Body.Prune; asked != nil {
		if asked.All == (asked.Application != "") {
			return protocol.Revised{}, fault.New(fault.Invalid, "prune needs either application or all")
		}
		prune = catalog.Prune(*asked)
	}
	files := mapped(in.Body.Files, func(f protocol.File) catalog.File { return catalog.File(f) })
	revised, err := s.engine.Definitions.Apply(ctx, caller, files, prune, in.Body.DryRun)
	return revisedView(revised, in.Body.DryRun), err
}

func (s *server) delete(ctx context.Context, caller access.Caller, in *body[protocol.DeleteRequest]) (protocol.Revised, error) {
	kind, err := parseKind(in.Body.Kind)
	if err != nil {
		return protocol.Revised{}, err
	}
	refs := mapped(in.Body.Names, func(name string) catalog.Ref { return catalog.Ref{Kind: kind, Name: name} })
	revised, err := s.engine.Definitions.Delete(ctx, caller, refs, in.Body.DryRun)
	return revisedView(revised, in.Body.DryRun), err
}

type definitionQuery struct {
	Kind string `path:"kind"`
	Paging
}

func (s *server) listDefinitions(ctx context.Context, caller access.Caller, in *definitionQuery) (list protocol.Page[protocol.Definition], err error) {
	kind, err := parseKind(in.Kind)
	if err != nil {
		return list, err
	}
	page, err := s.engine.Definitions.List(ctx, caller, kind, in.selected())
	if err == nil {
		page.Items, err = s.withPingURLs(ctx, caller, kind, page.Items)
	}
	if err != nil {
		return list, err
	}
	list = protocol.Page[protocol.Definition]{Items: make([]protocol.Definition, len(page.Items)), Next: page.Next}
	for i, definition := range page.Items {
		if list.Items[i], err = json.Marshal(definition); err != nil {
			return list, err
		}
	}
	return list, nil
}

type definitionPath struct {
	Kind string `path:"kind"`
	Name string `path:"name"`
}

func (s *server) readDefinition(ctx context.Context, caller access.Caller, in *definitionPath) (protocol.Definition, error) {
	kind, err := parseKind(in.Kind)
	if err != nil {
		return nil, err
	}
	definition, err := s.engine.Definitions.Get(ctx, caller, catalog.Ref{Kind: kind, Name: in.Name})
	if err != nil {
		return nil, err
	}
	shown, err := s.withPingURLs(ctx, caller, kind, []catalog.Definition{definition})
	if err != nil {
		return nil, err
	}
	return json.Marshal(shown[0])
}

func parseKind(word string) (catalog.Kind, error) {
	kind, err := catalog.ParseKind(word)
	if err != nil {
		return "", fault.New(fault.Invalid, "%.500v", err)
	}
	return kind, nil
}

func revisedView(revised definitions.Revised, dryRun bool) protocol.Revised {
	return protocol.Revised{
		Revision: revised.Revision, DryRun: dryRun, People: impactView(revised.People),
		Changes: mapped(revised.Changes, func(c catalog.Change) protocol.Change {
			change := protocol.Change{Action: string(c.Action), Kind: string(c.Ref.Kind), Name: c.Ref.Name}
			if dryRun {
				change.Diff = c.Unified()
			}
			return change
		}),
		Warnings: mapped(revised.Warnings, func(p catalog.Problem) protocol.Issue {
			return protocol.Issue{Location: p.Location(), Message: p.Text()}
		}),
	}
}
