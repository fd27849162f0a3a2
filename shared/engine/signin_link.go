package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/notify"
	"rouse/shared/store"
)

const (
	// SignInLinkPath comes between the public URL and a link's secret.
	SignInLinkPath = "/signin/link/"

	linkLasts = 15 * time.Minute
	// linkAnswerTakes is the time of every answer, so that it tells nobody whether
	// a mail went. It leaves room to send one where nothing runs after the answer.
	linkAnswerTakes = 2 * time.Second
	linkSendTimeout = 30 * time.Second
	// maxLinksInMail bounds the mail to an address that users share.
	maxLinksInMail = 10
)

// A mailRation allows so many sign-in mails in any period of a length.
type mailRation struct {
	mails int
	per   time.Duration
}

// mailed holds the times of the recent sign-in mails.
type mailed struct {
	At []time.Time `json:"at"`
}

type signInLink struct {
	Proof proof  `json:"proof"`
	Next  string `json:"next,omitzero"`
}

// MailSignInLink mails a link to the users with the address, if there are any and
// the rations allow. Neither its answer nor its time says which. The link leads to next.
func (e *Engine) MailSignInLink(ctx context.Context, typed, next string) error {
	address, err := catalog.ParseAddress(typed)
	if err != nil {
		return fault.New(fault.Invalid, "%v", err)
	}
	answer := time.After(linkAnswerTakes)
	if err := e.Ready(ctx); err != nil {
		return err
	}
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), linkSendTimeout)
		defer cancel()
		if err := e.sendSignInLink(ctx, address, next); err != nil {
			e.config.Log.Warn("a sign-in link was not sent", "to", address, "error", err)
		}
	}()
	select {
	case <-answer:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *Engine) sendSignInLink(ctx context.Context, address, next string) error {
	mail, err := transact(ctx, e, func(t *tx) (*notify.Mail, error) { return t.signInMail(address, next) })
	if mail == nil {
		return err
	}
	return e.config.Mailer.Send(ctx, *mail)
}

// signInMail returns nil for an address that is nobody's. That uses no ration, so
// made-up addresses cannot keep real ones out.
func (t *tx) signInMail(address, next string) (*notify.Mail, error) {
	current, err := t.catalog()
	if err != nil {
		return nil, err
	}
	var links []notify.SignInLink
	var to string
	for _, definition := range current.OfKind(catalog.KindUser) {
		user := current.User(definition.Head().Name)
		// Addresses that differ in case may be two mailboxes, and each gets only its own links.
		if !strings.EqualFold(user.Email, address) || len(links) == maxLinksInMail || to != "" && to != user.Email {
			continue
		}
		secret := rand.Text()
		link := &signInLink{Proof: proof{User: user.Name, Revision: current.number, Email: user.Email}, Next: next}
		put(t, store.Item{Key: signInLinkKey(secret), ExpiresAt: t.now.Add(linkLasts)}, link)
		to, links = user.Email, append(links, notify.SignInLink{User: user.Name, URL: t.engine.config.PublicURL + SignInLinkPath + secret})
	}
	if len(links) == 0 {
		return nil, nil
	}
	if err := t.countMail(signInRationKey(strings.ToLower(to)), mailRation{3, linkLasts}, mailRation{12, 24 * time.Hour}); err != nil {
		return nil, fmt.Errorf("for this address: %w", err)
	}
	if err := t.countMail(signInRationKey(""), mailRation{100, time.Hour}); err != nil {
		return nil, fmt.Errorf("for all addresses: %w", err)
	}
	return new(notify.SignIn(to, links, linkLasts)), nil
}

// countMail counts one mail against the rations, of which the last is the longest.
func (t *tx) countMail(key store.Key, rations ...mailRation) error {
	sent, err := loadOrZero[mailed](t, key)
	if err != nil {
		return err
	}
	var recent []time.Time
	for _, r := range rations {
		recent = slices.DeleteFunc(slices.Clone(sent.At), func(at time.Time) bool { return t.now.Sub(at) >= r.per })
		if len(recent) >= r.mails {
			return fault.New(fault.Rationed, "the limit is %d in %s", r.mails, catalog.Duration(r.per))
		}
	}
	sent.At = slices.Concat(recent, []time.Time{t.now})
	put(t, store.Item{Key: key, ExpiresAt: t.now.Add(rations[len(rations)-1].per)}, sent)
	return nil
}

// ViewSignInLink returns the user whom a link would sign in. It changes nothing,
// because mail scanners open links.
func (e *Engine) ViewSignInLink(ctx context.Context, secret string) (string, error) {
	link, err := e.begin(ctx).signInLink(secret)
	if err != nil {
		return "", err
	}
	return link.Proof.User, nil
}

// SignInWithLink uses a link up. It returns the secret of a new browser session,
// and where the link leads.
func (e *Engine) SignInWithLink(ctx context.Context, secret string) (session, next string, err error) {
	err = e.update(ctx, func(t *tx) error {
		link, err := t.signInLink(secret)
		if err == nil {
			t.remove(signInLinkKey(secret))
			link.Proof.Token = t.linkToken(link.Proof)
			session, next = t.signIn(&link.Proof), link.Next
		}
		return err
	})
	return session, next, err
}

// linkToken returns the id of a new token whose secret nobody has. It lets a
// sign-in by link be listed and revoked like any other.
func (t *tx) linkToken(p proof) string {
	token, _ := access.NewToken(access.User(p.User), "a sign-in link", t.now)
	token.Revision = p.Revision
	put(t, store.Item{Key: tokenKey(token.ID), List: tokenList, Rank: t.engine.newID(), ExpiresAt: t.now.Add(SignInLasts)}, token)
	return token.ID
}

func (t *tx) signInLink(secret string) (*signInLink, error) {
	spent := fault.New(fault.NotFound, "this link has been used or has expired; ask for a new one")
	link, err := load[signInLink](t, signInLinkKey(secret))
	if link == nil {
		return nil, cmp.Or(err, spent)
	}
	if _, err = t.proven(&link.Proof); fault.Is(err, fault.Unauthenticated) {
		return nil, spent
	}
	return link, err
}
