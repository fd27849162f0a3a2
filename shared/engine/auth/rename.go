package auth

import (
	"context"
	"sync"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// FollowRename gives a user, a source or a server its tokens under its new name, and a user their
// accounts at providers. Those of an earlier holder of the name stay dead. before is the revision
// that the Tx replaces.
func FollowRename(t *records.Tx, before *records.Revision, rename records.Rename) error {
	if rename.Kind != catalog.KindUser && rename.Kind != catalog.KindSource && rename.Kind != catalog.KindServer {
		return nil
	}
	keys, err := tokensOf(t, rename.Old())
	if err != nil {
		return err
	}
	for _, key := range keys {
		token, err := records.Load[access.Token](t, key)
		if err != nil {
			return err
		}
		if token != nil && !ownerDeleted(token, before) {
			token.Subject.Name, token.Revision, token.Incarnation = rename.To, rename.Revision, t.Revision.Incarnation(rename.New())
			stored := t.Stored(key)
			records.Put(t, store.Item{Key: key, List: tokenList, Rank: stored.Rank, ExpiresAt: stored.ExpiresAt}, token)
		}
	}
	if rename.Kind != catalog.KindUser {
		return nil
	}
	return moveBindings(t, before, rename)
}

func tokensOf(t *records.Tx, owner catalog.Ref) (keys []store.Key, err error) {
	var guard sync.Mutex
	err = t.DB.EachMember(t.Ctx, tokenList, "", func(ctx context.Context, member store.Member) error {
		token, err := records.Load[access.Token](t.DB.Begin(ctx), member.Key)
		if token != nil && token.Subject.Ref() == owner {
			guard.Lock()
			defer guard.Unlock()
			keys = append(keys, member.Key)
		}
		return err
	})
	return keys, err
}

func moveBindings(t *records.Tx, before *records.Revision, rename records.Rename) error {
	page, err := records.Query[Binding](t.Ctx, t.DB, IdentityPartition, store.Range{Prefix: userPrefix(rename.From), Limit: records.PageSize})
	if err != nil {
		return err
	}
	for _, listed := range page.Items {
		key := userKey(rename.From, listed.Account.Issuer)
		binding, err := records.Load[Binding](t, key)
		if err != nil {
			return err
		}
		if binding != nil && binding.isOfCurrentUser(before) {
			binding.User, binding.Revision = rename.To, rename.Revision
			t.Remove(key)
			records.Overwrite(t, store.Item{Key: userKey(rename.To, binding.Account.Issuer)}, binding)
			records.Overwrite(t, store.Item{Key: accountKey(binding.Account)}, binding)
		}
	}
	return nil
}

// TokensOf lists the tokens that work for one subject, newest first.
func (svc *Service) TokensOf(ctx context.Context, caller access.Caller, subject access.Subject) (tokens []*access.Token, err error) {
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return nil, err
	}
	if err := caller.Need(catalog.TokenManage, current.ApplicationOf(subject.Ref())); err != nil {
		return nil, err
	}
	for paging := (records.Paging{Limit: records.PageSize}); ; {
		page, err := records.List(ctx, svc.db, []string{tokenList}, paging, func(token *access.Token) bool {
			return token.Subject == subject && !ownerDeleted(token, current)
		})
		tokens = append(tokens, page.Items...)
		if paging.After = page.Next; err != nil || page.Next == "" {
			return tokens, err
		}
	}
}
