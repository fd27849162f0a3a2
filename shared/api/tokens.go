package api

import (
	"context"
	"net/http"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/auth"
	"rouse/shared/fault"
	"rouse/shared/protocol"
)

type tokenRoutes struct{ auth *auth.Service }

func (h tokenRoutes) register(s *server) {
	route(s, http.MethodGet, "/v1/whoami", "Identify the caller",
		func(_ context.Context, caller access.Caller, _ *nothing) (protocol.Subject, error) {
			return subjectView(caller.Subject), nil
		})
	route(s, http.MethodPost, "/v1/tokens", "Create a token", h.createToken)
	route(s, http.MethodGet, "/v1/tokens", "List tokens",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Token], error) {
			page, err := h.auth.Tokens(ctx, caller, in.selected())
			return pageOf(page, listedTokenView), err
		})
	route(s, http.MethodDelete, "/v1/tokens/{id}", "Revoke a token",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Token, error) {
			return viewed(tokenView)(h.auth.RevokeToken(ctx, caller, in.ID))
		})
}

func (h tokenRoutes) createToken(ctx context.Context, caller access.Caller, in *body[protocol.TokenRequest]) (protocol.Token, error) {
	named := slices.DeleteFunc([]access.Subject{
		{Kind: catalog.KindUser, Name: in.Body.User}, access.Server(in.Body.Server), access.Source(in.Body.Source),
	}, func(subject access.Subject) bool { return subject.Name == "" })
	if len(named) != 1 {
		return protocol.Token{}, fault.New(fault.Invalid, "give exactly one of user, server and source")
	}
	if key := in.Body.Key; key != nil {
		if in.Body.Source == "" {
			return protocol.Token{}, fault.New(fault.Invalid, "only a source can adopt a key")
		}
		return viewed(tokenView)(h.auth.AdoptKey(ctx, caller, in.Body.Source, *key))
	}
	created, err := h.auth.CreateToken(ctx, caller, named[0])
	if err != nil {
		return protocol.Token{}, err
	}
	view := tokenView(created.Token)
	view.Secret = created.Secret
	return view, nil
}

func tokenView(token *access.Token) protocol.Token {
	return protocol.Token{ID: token.ID, Subject: subjectView(token.Subject), CreatedAt: token.CreatedAt, CreatedBy: token.CreatedBy}
}

func listedTokenView(token auth.ListedToken) protocol.Token {
	view := tokenView(token.Token)
	view.OwnerDeleted = token.OwnerDeleted
	return view
}

func subjectView(subject access.Subject) protocol.Subject {
	switch subject.Kind {
	case catalog.KindServer:
		return protocol.Subject{Server: subject.Name}
	case catalog.KindSource:
		return protocol.Subject{Source: subject.Name}
	}
	return protocol.Subject{User: subject.Name}
}
