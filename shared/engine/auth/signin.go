package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// SignInLasts is how long a browser stays signed in.
const SignInLasts = 30 * 24 * time.Hour

// A Proof is how someone showed who they are. It holds only while its token
// exists, while its address, if it has one, has stayed the user's, and likewise its binding.
type Proof struct {
	User string `json:"user"`
	// Revision was in force then, so that a later User of the name is another.
	Revision int    `json:"revision,omitzero"`
	Token    string `json:"token,omitzero"`
	Email    string `json:"email,omitzero"`
	// Issuer and Binding, an id, are set for a sign-in through a provider.
	Issuer  string `json:"issuer,omitzero"`
	Binding string `json:"binding,omitzero"`
}

// PublicURL is where people reach this engine.
func (svc *Service) PublicURL() string { return svc.db.PublicURL }

// SignInWithToken returns the secret of a new browser session for a user's token.
func (svc *Service) SignInWithToken(ctx context.Context, token string) (string, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (string, error) {
		caller, err := authenticate(t, token)
		if err != nil {
			return "", err
		}
		if caller.Kind != catalog.KindUser {
			return "", fault.New(fault.Forbidden, "that is the token of %s, and only a user can sign in", caller.Subject)
		}
		current, err := t.Catalog()
		if err != nil {
			return "", err
		}
		return signIn(t, &Proof{User: caller.Name, Revision: current.Number, Token: access.TokenID(token)}), nil
	})
}

func signIn(t *records.Tx, p *Proof) (secret string) {
	secret = rand.Text()
	records.Put(t, store.Item{Key: browserKey(secret), ExpiresAt: t.Now.Add(SignInLasts)}, p)
	return secret
}

// SignedIn returns the caller whose browser holds the secret.
func (svc *Service) SignedIn(ctx context.Context, secret string) (access.Caller, error) {
	t := svc.db.Begin(ctx)
	p, err := records.Load[Proof](t, browserKey(secret))
	if p == nil {
		return access.Caller{}, cmp.Or(err, signedOut())
	}
	return proven(t, p)
}

func signedOut() error { return fault.New(fault.Unauthenticated, "this sign-in has ended") }

func proven(t *records.Tx, p *Proof) (access.Caller, error) {
	if p.Token != "" {
		if token, err := records.Load[access.Token](t, tokenKey(p.Token)); token == nil {
			return access.Caller{}, cmp.Or(err, signedOut())
		}
	}
	current, err := t.Catalog()
	if err != nil {
		return access.Caller{}, err
	}
	p.User, p.Revision = current.UserSince(p.User, p.Revision) // A renamed user stays signed in.
	user := current.User(p.User)
	readdressed := p.Email != "" && (user == nil || user.Email != p.Email || p.Revision < current.AddressesSince[p.User])
	if readdressed || p.Revision < current.UsersSince[p.User] {
		return access.Caller{}, signedOut()
	}
	if p.Binding != "" {
		if err := needBinding(t, p); err != nil {
			return access.Caller{}, err
		}
	}
	return access.Identify(access.User(p.User), current.Catalog)
}

// SignOut ends a browser session, and the token that its link or its provider made.
func (svc *Service) SignOut(ctx context.Context, secret string) error {
	return svc.db.Update(ctx, func(t *records.Tx) error {
		p, err := records.Load[Proof](t, browserKey(secret))
		if p == nil {
			return err
		}
		t.Remove(browserKey(secret))
		if p.Email == "" && p.Binding == "" {
			return nil
		}
		token, err := records.Load[access.Token](t, tokenKey(p.Token))
		if token != nil {
			t.Remove(tokenKey(p.Token))
		}
		return err
	})
}
