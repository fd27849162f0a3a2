package auth

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"sync"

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

// Authenticate returns the caller that holds the secret.
func (svc *Service) Authenticate(ctx context.Context, secret string) (access.Caller, error) {
	return authenticate(svc.db.Begin(ctx), secret)
}

// AuthenticateSync is a cheaper Authenticate for syncs, which decide nothing. It
// may accept a token for a moment after it was revoked.
func (svc *Service) AuthenticateSync(ctx context.Context, secret string) (access.Caller, error) {
	if caller, err := authenticate(svc.db.BeginStale(ctx), secret); err == nil {
		return caller, nil
	}
	return svc.Authenticate(ctx, secret)
}

func authenticate(t *records.Tx, secret string) (access.Caller, error) {
	token, err := records.Load[access.Token](t, tokenKey(access.TokenID(secret)))
	if err != nil {
		return access.Caller{}, err
	}
	if token == nil || !token.Matches(secret) {
		return access.Caller{}, fault.New(fault.Unauthenticated, "the token is unknown or has been revoked")
	}
	if caller, ok := access.BuiltIn(token.Subject); ok {
		return caller, nil
	}
	current, err := t.Catalog()
	if err != nil {
		return access.Caller{}, err
	}
	if token.Revision < current.UsersSince[token.Subject.Name] {
		return access.Caller{}, fault.New(fault.Unauthenticated, "the token was made for an earlier User %s, who was deleted", token.Subject.Name)
	}
	return access.Identify(token.Subject, current.Catalog)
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
		current, err := t.Catalog()
		if err != nil {
			return NewToken{}, err
		}
		if subject != access.Administrator && current.Get(subject.Ref()) == nil {
			return NewToken{}, current.Missing(caller, subject.Ref())
		}
		if err := caller.ReviewToken(subject, current.Catalog); err != nil {
			return NewToken{}, err
		}
		return createToken(t, subject, caller.String())
	})
}

func createToken(t *records.Tx, subject access.Subject, by string) (NewToken, error) {
	current, err := t.Catalog()
	if err != nil {
		return NewToken{}, err
	}
	token, secret := access.NewToken(subject, by, t.Now)
	token.Revision = current.Number
	records.Put(t, store.Item{Key: tokenKey(token.ID), List: tokenList, Rank: t.DB.NewID()}, token)
	if err := countTokens(t, subject, 1); err != nil {
		return NewToken{}, err
	}
	return NewToken{Token: token, Secret: secret}, audit.Record(t, by, catalog.TokenManage, "token "+token.ID, "create for "+subject.Ref().String())
}

// Tokens lists the tokens of the applications where the caller manages them, newest first.
func (svc *Service) Tokens(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[*access.Token], error) {
	if err := caller.NeedSomewhere(catalog.TokenManage); err != nil {
		return records.Page[*access.Token]{}, err
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return records.Page[*access.Token]{}, err
	}
	return records.List(ctx, svc.db, []string{tokenList}, paging, func(token *access.Token) bool {
		return caller.Has(catalog.TokenManage, current.ApplicationOf(token.Subject.Ref()))
	})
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
	if err := countTokens(t, token.Subject, -1); err != nil {
		return err
	}
	return audit.Record(t, caller.String(), catalog.TokenManage, "token "+token.ID, "revoke for "+token.Subject.Ref().String())
}

// An Enrolment counts the tokens of a server. It outlives the definition, as they do.
type Enrolment struct {
	Tokens int `json:"tokens"`
}

func countTokens(t *records.Tx, subject access.Subject, more int) error {
	if subject.Kind != catalog.KindServer {
		return nil
	}
	key := enrolmentKey(subject.Name)
	count, err := records.LoadOrZero[Enrolment](t, key)
	if err != nil {
		return err
	}
	count.Tokens += more
	if count.Tokens > 0 {
		records.Put(t, store.Item{Key: key}, count)
	} else {
		t.Remove(key)
	}
	return nil
}

// Enrolled returns the servers that a proposal creates and that have tokens
// already, if that could matter to its review.
func Enrolled(t *records.Tx, caller access.Caller, p access.Proposal) (map[catalog.Ref]bool, error) {
	if p.DryRun || caller.Has(access.RunScripts, access.Everywhere) {
		return nil, nil
	}
	created := slices.DeleteFunc(slices.Clone(p.Changes), func(change catalog.Change) bool {
		return change.Action != catalog.Create || change.Ref.Kind != catalog.KindServer ||
			!caller.Has(catalog.KindServer.Privilege(catalog.VerbCreate), change.After.Head().Application)
	})
	var guard sync.Mutex
	found := map[catalog.Ref]bool{}
	err := records.Each(t.Ctx, created, func(ctx context.Context, change catalog.Change) error {
		count, err := records.Load[Enrolment](t.DB.Begin(ctx), enrolmentKey(change.Ref.Name))
		guard.Lock()
		defer guard.Unlock()
		found[change.Ref] = count != nil
		return err
	})
	return found, err
}
