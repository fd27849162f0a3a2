package api

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
	"rouse/shared/protocol"
)

func (h definitionRoutes) rename(ctx context.Context, caller access.Caller, in *body[protocol.RenameRequest]) (protocol.Revised, error) {
	kind, err := catalog.ParseKind(in.Body.Kind)
	if err != nil {
		return protocol.Revised{}, fault.New(fault.Invalid, "%v", err)
	}
	revised, err := h.definitions.Rename(ctx, caller, catalog.Ref{Kind: kind, Name: in.Body.Name}, in.Body.NewName, in.Body.DryRun)
	return revisedView(revised, in.Body.DryRun), err
}

func (h definitionRoutes) undelete(ctx context.Context, caller access.Caller, in *body[protocol.UndeleteRequest]) (protocol.Revised, error) {
	kind, err := catalog.ParseKind(in.Body.Kind)
	if err != nil {
		return protocol.Revised{}, fault.New(fault.Invalid, "%v", err)
	}
	asked := definitions.Undeletion{Ref: catalog.Ref{Kind: kind, Name: in.Body.Name}, From: in.Body.From, DryRun: in.Body.DryRun}
	revised, err := h.definitions.Undelete(ctx, caller, asked)
	return revisedView(revised, in.Body.DryRun), err
}
