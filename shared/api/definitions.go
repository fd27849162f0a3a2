package api

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/catalog/schema"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/fault"
	"rouse/shared/protocol"
)

type definitionRoutes struct {
	definitions *definitions.Service
	heartbeats  *heartbeats.Service
}

func (h definitionRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/catalog/apply", "Apply definitions", h.apply)
	route(s, http.MethodPost, "/v1/catalog/delete", "Delete definitions", h.delete)
	route(s, http.MethodPost, "/v1/catalog/rename", "Rename a definition", h.rename)
	route(s, http.MethodPost, "/v1/catalog/undelete", "Bring back a deleted definition", h.undelete)
	route(s, http.MethodPost, "/v1/catalog/rollback", "Roll the catalog back",
		func(ctx context.Context, caller access.Caller, in *body[protocol.RollbackRequest]) (protocol.Revised, error) {
			revised, err := h.definitions.Rollback(ctx, caller, in.Body.Revision, in.Body.DryRun)
			return revisedView(revised, in.Body.DryRun), err
		})
	route(s, http.MethodGet, "/v1/catalog/revisions", "List revisions",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Revision], error) {
			page, err := h.definitions.History(ctx, caller, in.selected())
			return pageOf(page, func(r *definitions.Revision) protocol.Revision {
				return protocol.Revision{Revision: r.Number, At: r.At, By: r.By, Summary: r.Summary}
			}), err
		})
	route(s, http.MethodGet, "/v1/definitions/{kind}", "List definitions", h.listDefinitions)
	route(s, http.MethodGet, "/v1/definitions/{kind}/{name}", "Read a definition", h.readDefinition)
	route(s, http.MethodGet, "/v1/schema", "Get the JSON Schema of definitions", definitionSchema)
}

func (h definitionRoutes) apply(ctx context.Context, caller access.Caller, in *body[protocol.ApplyRequest]) (protocol.Revised, error) {
	var prune catalog.Prune
	if asked := in.Body.Prune; asked != nil {
		if asked.All == (asked.Application != "") {
			return protocol.Revised{}, fault.New(fault.Invalid, "prune needs either application or all")
		}
		prune = catalog.Prune(*asked)
	}
	files := mapped(in.Body.Files, func(f protocol.File) catalog.File { return catalog.File(f) })
	revised, err := h.definitions.Apply(ctx, caller, files, prune, in.Body.DryRun)
	return revisedView(revised, in.Body.DryRun), err
}

func (h definitionRoutes) delete(ctx context.Context, caller access.Caller, in *body[protocol.DeleteRequest]) (protocol.Revised, error) {
	kind, err := parseKind(in.Body.Kind)
	if err != nil {
		return protocol.Revised{}, err
	}
	refs := mapped(in.Body.Names, func(name string) catalog.Ref { return catalog.Ref{Kind: kind, Name: name} })
	revised, err := h.definitions.Delete(ctx, caller, refs, in.Body.DryRun)
	return revisedView(revised, in.Body.DryRun), err
}

type definitionQuery struct {
	Kind string `path:"kind"`
	Paging
}

func (h definitionRoutes) listDefinitions(ctx context.Context, caller access.Caller, in *definitionQuery) (list protocol.Page[protocol.Definition], err error) {
	kind, err := parseKind(in.Kind)
	if err != nil {
		return list, err
	}
	page, err := h.definitions.List(ctx, caller, kind, in.selected())
	if err == nil {
		page.Items, err = h.withPingURLs(ctx, caller, kind, page.Items)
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

func (h definitionRoutes) readDefinition(ctx context.Context, caller access.Caller, in *definitionPath) (protocol.Definition, error) {
	kind, err := parseKind(in.Kind)
	if err != nil {
		return nil, err
	}
	definition, err := h.definitions.Get(ctx, caller, catalog.Ref{Kind: kind, Name: in.Name})
	if err != nil {
		return nil, err
	}
	shown, err := h.withPingURLs(ctx, caller, kind, []catalog.Definition{definition})
	if err != nil {
		return nil, err
	}
	return json.Marshal(shown[0])
}

// withPingURLs returns definitions of one kind as get shows them.
func (h definitionRoutes) withPingURLs(ctx context.Context, caller access.Caller, kind catalog.Kind, stored []catalog.Definition) ([]catalog.Definition, error) {
	if kind != catalog.KindHeartbeat {
		return stored, nil
	}
	states, err := h.heartbeats.StatesOf(ctx, caller, stored)
	shown := slices.Clone(stored)
	for i, definition := range stored {
		if heartbeat, ok := definition.(*catalog.Heartbeat); ok {
			withURL := *heartbeat
			withURL.PingURL, shown[i] = states[i].URL, &withURL
		}
	}
	return shown, err
}

// definitionSchema needs no privilege, since the schema is the same in every instance.
func definitionSchema(context.Context, access.Caller, *nothing) (json.RawMessage, error) {
	return json.RawMessage(schema.JSON), nil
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
		Routed: revised.Routed.Alerts, RoutedAtLeast: revised.Routed.AtLeast,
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
