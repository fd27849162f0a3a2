package auth

import (
	"cmp"
	"context"
	"encoding/hex"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// StoreOwner makes the tokens that need no token.
const StoreOwner = "the owner of the store"

// A NewToken is the only place where a token's secret is ever shown.
type NewToken struct {
	*access.Token
	Secret string
}

// Authenticate returns the caller that holds the secret. If its server or source has been
// deleted, it returns the caller beside an *access.DeletedError.
func (svc *Service) Authenticate(ctx context.Context, secret string) (access.Caller, error) {
	return authenticate(svc.db.Begin(ctx), secret)
}

// Recognize is Authenticate for the frequent requests of servers and sources. It saves a read
// by leaving it to the use case to refuse one that has been deleted, with Tx.Admit.
func (svc *Service) Recognize(ctx context.Context, secret string) (access.Caller, error) {
	return recognize(svc.db.Begin(ctx), secret)
}

// RecognizeSync is a cheaper Recognize for syncs, which decide nothing. It
// may accept a token for a moment after it was revoked.
func (svc *Service) RecognizeSync(ctx context.Context, secret string) (access.Caller, error) {
	if caller, err := recognize(svc.db.BeginStale(ctx), secret); err == nil {
		return caller, nil
	}
	return svc.Recognize(ctx, secret)
}

func authenticate(t *records.Tx, secret string) (access.Caller, error) {
	caller, err := recognize(t, secret)
	if err != nil || caller.Kind == catalog.KindUser {
		return caller, err
	}
	return caller, t.Admit(caller)
}

func recognize(t *records.Tx, secret string) (access.Caller, error) {
	token, err := records.Load[access.Token](t, tokenKey(access.TokenID(secret)))
	if err != nil {
		return access.Caller{}, err
	}
	if token == nil || !token.Matches(secret) {
		return access.Caller{}, fault.New(fault.Unauthenticated, "the token is unknown or has been revoked")
	}
	if token.Subject.Kind != catalog.KindUser {
		return access.Caller{Subject: token.Subject, Incarnation: &token.Incarnation}, nil
	}
	if caller, ok := access.BuiltIn(token.Subject); ok {
		return caller, nil
	}
	current, err := t.Catalog()
	if err != nil {
		return access.Caller{}, err
	}
	if madeForEarlierUser(token, current) {
		return access.Caller{}, fault.New(fault.Unauthenticated, "the token was made for an earlier User %s, who was deleted", token.Subject.Name)
	}
	return access.Identify(token.Subject, current.Catalog)
}

func madeForEarlierUser(token *access.Token, current *records.Revision) bool {
	return token.Subject.Kind == catalog.KindUser && token.Revision < current.UsersSince[token.Subject.Name]
}

// CreateAdministratorToken is for whoever owns the store itself, and so needs no
// token of their own.
func (svc *Service) CreateAdministratorToken(ctx context.Context) (string, error) {
	created, err := records.Transact(ctx, svc.db, func(t *records.Tx) (NewToken, error) {
		return createToken(t, access.Administrator, StoreOwner)
	})
	return created.Secret, err
}

// CreateToken makes a token for a subject that is defined, and whose rights the caller holds.
func (svc *Service) CreateToken(ctx context.Context, caller access.Caller, subject access.Subject) (NewToken, error) {
	if err := caller.NeedSomewhere(catalog.TokenManage); err != nil {
		return NewToken{}, err
	}
	return records.Transact(ctx, svc.db, func(t *records.Tx) (NewToken, error) {
		if _, err := reviewNewToken(t, caller, subject); err != nil {
			return NewToken{}, err
		}
		return createToken(t, subject, caller.String())
	})
}

func reviewNewToken(t *records.Tx, caller access.Caller, subject access.Subject) (*records.Revision, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	if subject != access.Administrator && current.Get(subject.Ref()) == nil {
		return nil, current.Missing(caller, subject.Ref())
	}
	return current, caller.ReviewToken(subject, current.Catalog)
}

// AdoptKey makes a key that senders already hold a token of a source. Doing it again changes nothing.
func (svc *Service) AdoptKey(ctx context.Context, caller access.Caller, source, key string) (*access.Token, error) {
	if err := caller.NeedSomewhere(catalog.TokenManage); err != nil {
		return nil, err
	}
	subject, key := access.Source(source), strings.TrimSpace(strings.TrimPrefix(key, "\uFEFF"))
	if err := access.CheckKey(key); err != nil {
		return nil, err
	}
	return records.Transact(ctx, svc.db, func(t *records.Tx) (*access.Token, error) {
		current, err := reviewNewToken(t, caller, subject)
		if err != nil {
			return nil, err
		}
		token := access.TokenOf(key, subject, caller.String(), t.Now)
		held, err := records.Load[access.Token](t, tokenKey(token.ID))
		switch {
		case err != nil:
			return nil, err
		case held == nil:
			return token, saveToken(t, token, "adopt")
		case held.Subject == subject && held.Matches(key) && !ownerDeleted(held, current):
			return held, nil
		}
		// The caller may have no right to know whose it is.
		return nil, fault.New(fault.Conflict, "the key is already token %s, which has another owner or a deleted one; to move it, first run rouse token revoke %[1]s", held.ID)
	})
}

func createToken(t *records.Tx, subject access.Subject, by string) (NewToken, error) {
	token, secret := access.NewToken(subject, by, t.Now)
	return NewToken{Token: token, Secret: secret}, saveToken(t, token, "create")
}

// saveToken takes the verb for the audit trail.
func saveToken(t *records.Tx, token *access.Token, verb string) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	token.Revision, token.Incarnation = current.Number, current.Incarnation(token.Subject.Ref())
	records.Put(t, store.Item{Key: tokenKey(token.ID), List: tokenList, Rank: t.DB.NewID()}, token)
	return audit.Record(t, token.CreatedBy, catalog.TokenManage, "token "+token.ID, verb+" for "+token.Subject.Ref().String())
}

// A ListedToken is a token, and whether it is refused because its owner has been deleted.
type ListedToken struct {
	*access.Token
	OwnerDeleted bool
}

// Tokens lists the tokens of the applications where the caller manages them, newest first.
func (svc *Service) Tokens(ctx context.Context, caller access.Caller, paging records.Paging) (listed records.Page[ListedToken], err error) {
	if err := caller.NeedSomewhere(catalog.TokenManage); err != nil {
		return listed, err
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return listed, err
	}
	page, err := records.List(ctx, svc.db, []string{tokenList}, paging, func(token *access.Token) bool {
		if ownerDeleted(token, current) {
			// It is no business of the application that has the name now.
			return caller.Has(catalog.TokenManage, access.Everywhere)
		}
		return caller.Has(catalog.TokenManage, current.ApplicationOf(token.Subject.Ref()))
	})
	listed.Next = page.Next
	for _, token := range page.Items {
		listed.Items = append(listed.Items, ListedToken{token, ownerDeleted(token, current)})
	}
	return listed, err
}

func ownerDeleted(token *access.Token, current *records.Revision) bool {
	return token.Subject != access.Administrator && (!current.Has(token.Subject.Ref(), token.Incarnation) || madeForEarlierUser(token, current))
}

// RevokeToken ends a token of a subject whose rights the caller holds.
func (svc *Service) RevokeToken(ctx context.Context, caller access.Caller, id string) (*access.Token, error) {
	if err := caller.NeedSomewhere(catalog.TokenManage); err != nil {
		return nil, err
	}
	// The message does not repeat the id, in case it is a secret pasted by mistake.
	unknown := fault.New(fault.NotFound, "no token has that id; see rouse token list")
	raw, err := hex.DecodeString(id)
	if err != nil || len(id) != len(access.TokenID("")) {
		return nil, unknown
	}
	return records.Transact(ctx, svc.db, func(t *records.Tx) (*access.Token, error) {
		token, err := records.Load[access.Token](t, tokenKey(hex.EncodeToString(raw)))
		if token == nil {
			return nil, cmp.Or(err, unknown)
		}
		return token, revokeToken(t, caller, token)
	})
}

func revokeToken(t *records.Tx, caller access.Caller, token *access.Token) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	if err := caller.ReviewToken(token.Subject, current.Catalog); err != nil {
		return err
	}
	t.Remove(tokenKey(token.ID))
	return audit.Record(t, caller.String(), catalog.TokenManage, "token "+token.ID, "revoke for "+token.Subject.Ref().String())
}
