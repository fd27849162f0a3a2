package auth

import (
	"cmp"
	"context"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/identity"
	"rouse/shared/notify"
	"rouse/shared/store"
)

const (
	// SignInLinkPath comes between the public URL and a link's secret.
	SignInLinkPath = "/signin/link/"

	linkLasts       = 15 * time.Minute
	linkSendTimeout = 30 * time.Second
	// maxLinksInMail bounds the mail to an address that users share.
	maxLinksInMail = 10
	// repeatLasts is how long a form that comes again is taken for a double click.
	repeatLasts   = time.Minute
	refundTimeout = 5 * time.Second
)

var (
	// Only mail that was sent counts against these.
	addressLimits = []catalog.Limit{{Runs: 3, Per: linkLasts}, {Runs: 12, Per: 24 * time.Hour}}
	overallLimit  = catalog.Limit{Runs: 100, Per: time.Hour}
	// attemptLimit counts failures too, so that nobody can use Rouse to flood a failing mail server.
	attemptLimit = catalog.Limit{Runs: 20, Per: linkLasts}
)

// A SignInLink is stored under the hash of its secret. Next is the page that it leads to.
type SignInLink struct {
	Proof    Proof      `json:"proof"`
	Next     string     `json:"next,omitzero"`
	Connects Connection `json:"connects,omitzero"`
	// Session is set once the link is used. It is encrypted for the form that used it.
	Session []byte `json:"session,omitzero"`
}

// A LinkRequest asks for a sign-in link to be mailed to an address. Next is the page that it leads to.
type LinkRequest struct {
	Address  string     `json:"address"`
	Next     string     `json:"next"`
	Connects Connection `json:"connects,omitzero"`
	// Form is the same for both requests of a double click, or empty.
	Form string `json:"form,omitzero"`
}

// A LinkQueue has SendSignInLink called soon. It neither waits for that nor looks at the address.
type LinkQueue func(context.Context, LinkRequest) error

// MailSignInLink has a link mailed to the users with the address, if there are any and the limits
// allow. It answers before anyone has looked the address up, so neither its answer nor its time
// says which. The link leads to next.
func (svc *Service) MailSignInLink(ctx context.Context, typed, next string) error {
	return svc.requestLink(ctx, LinkRequest{Address: typed, Next: next})
}

func (svc *Service) requestLink(ctx context.Context, request LinkRequest) (err error) {
	request.Address, err = catalog.ParseAddress(request.Address)
	if err != nil {
		return fault.New(fault.Invalid, "%v", err)
	}
	if err := svc.db.Ready(ctx); err != nil {
		return err
	}
	if svc.form != "" {
		request.Form = records.Digest(svc.form)
	}
	return svc.queueLink(ctx, request)
}

func (svc *Service) sendInBackground(ctx context.Context, request LinkRequest) error {
	go svc.SendSignInLink(context.WithoutCancel(ctx), request)
	return nil
}

// SendSignInLink carries out a request. Whoever asked has had their answer, so a failure is logged.
func (svc *Service) SendSignInLink(ctx context.Context, request LinkRequest) {
	ctx, cancel := context.WithTimeout(ctx, linkSendTimeout)
	defer cancel()
	var countedAt time.Time
	mail, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*notify.Mail, error) {
		countedAt = t.Now
		return signInMail(t, request)
	})
	if mail != nil && err == nil {
		if err = svc.mailer.Send(ctx, *mail); err != nil {
			err = errors.Join(err, svc.refundLink(ctx, request, countedAt))
		}
	}
	if err != nil {
		svc.db.Log.Warn("a sign-in link was not sent", "to", request.Address, "error", err)
	}
}

func (svc *Service) refundLink(ctx context.Context, request LinkRequest, countedAt time.Time) error {
	// The send may have used up the time.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refundTimeout)
	defer cancel()
	return svc.db.Update(ctx, func(t *records.Tx) error {
		return cmp.Or(
			records.RefundUse(t, request.limitKey(""), countedAt, addressLimits...),
			records.RefundUse(t, signInRateLimitKey(""), countedAt, overallLimit),
		)
	})
}

// limitKey counts something of the address. What is counted is empty for its mails, and otherwise ends in a space, which no address has.
func (r LinkRequest) limitKey(counted string) store.Key {
	return signInRateLimitKey(counted + strings.ToLower(r.Address))
}

// countLink counts a mail against the limits, or refuses it.
func countLink(t *records.Tx, request LinkRequest) error {
	if request.Form != "" {
		if err := records.CountUse(t, request.limitKey(request.Form+" "), catalog.Limit{Runs: 1, Per: repeatLasts}); err != nil {
			return fmt.Errorf("for a form that was sent twice: %w", err)
		}
	}
	if err := records.CountUse(t, request.limitKey(""), addressLimits...); err != nil {
		return fmt.Errorf("for this address: %w", err)
	}
	if err := records.CountUse(t, request.limitKey("attempts "), attemptLimit); err != nil {
		return fmt.Errorf("for attempts at this address: %w", err)
	}
	if err := records.CountUse(t, signInRateLimitKey(""), overallLimit); err != nil {
		return fmt.Errorf("for all addresses: %w", err)
	}
	return nil
}

// signInMail returns nil for an address that is nobody's. That counts against no limit, so
// made-up addresses cannot keep real ones out.
func signInMail(t *records.Tx, request LinkRequest) (*notify.Mail, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	var links []notify.SignInLink
	var to string
	for _, definition := range current.OfKind(catalog.KindUser) {
		user := current.User(definition.Head().Name)
		// Addresses that differ in case may be two mailboxes, and each gets only its own links.
		if !strings.EqualFold(user.Email, request.Address) || len(links) == maxLinksInMail || to != "" && to != user.Email {
			continue
		}
		secret := rand.Text()
		link := &SignInLink{Proof: Proof{User: user.Name, Revision: current.Number, Email: user.Email}, Next: request.Next, Connects: request.Connects}
		records.Put(t, store.Item{Key: signInLinkKey(secret), ExpiresAt: t.Now.Add(linkLasts)}, link)
		to, links = user.Email, append(links, notify.SignInLink{User: user.Name, URL: t.DB.PublicURL + SignInLinkPath + secret})
	}
	if len(links) == 0 {
		return nil, nil
	}
	if err := countLink(t, request); err != nil {
		return nil, err
	}
	if request.Connects != (Connection{}) {
		return new(notify.ConnectAccount(to, request.Connects.Provider, links, linkLasts)), nil
	}
	return new(notify.SignIn(to, links, linkLasts)), nil
}

// A LinkOffer is what a link would do: sign in a user and, if Ticket is set, bind its account.
type LinkOffer struct {
	User   string
	Ticket *identity.Ticket
}

// ViewSignInLink returns what a link would do in the browser that holds the ticket, which may be
// empty. It changes nothing, because mail scanners open links.
func (svc *Service) ViewSignInLink(ctx context.Context, secret, sealedTicket string) (LinkOffer, error) {
	link, ticket, err := svc.openLink(ctx, secret, sealedTicket)
	if err != nil {
		return LinkOffer{}, err
	}
	return LinkOffer{User: link.Proof.User, Ticket: ticket}, nil
}

// SignInWithLink uses a link up. It returns the secret of a new browser session,
// and where the link leads.
func (svc *Service) SignInWithLink(ctx context.Context, secret, sealedTicket string) (session, next string, err error) {
	session, next, err = svc.useLink(ctx, secret, sealedTicket)
	if !fault.Is(err, fault.NotFound) || svc.form == "" {
		return session, next, err
	}
	used, unread := records.Load[SignInLink](svc.db.Begin(ctx), signInLinkKey(secret))
	if used == nil {
		return "", "", cmp.Or(unread, err)
	}
	opened, otherForm := svc.sessionCipher(secret).Open(nil, nil, used.Session, nil)
	if otherForm != nil {
		return "", "", err
	}
	return string(opened), used.Next, nil
}

func (svc *Service) sessionCipher(linkSecret string) cipher.AEAD {
	return answerCipher(linkSecret + "\n" + svc.form)
}

func (svc *Service) useLink(ctx context.Context, secret, sealedTicket string) (session, next string, err error) {
	_, ticket, err := svc.openLink(ctx, secret, sealedTicket)
	if err != nil {
		return "", "", err
	}
	err = svc.db.Update(ctx, func(t *records.Tx) error {
		link, err := loadSignInLink(t, secret)
		if err != nil {
			return err
		}
		next = link.Next
		if ticket != nil {
			session, err = connect(t, link.Proof.User, ticket)
		} else {
			link.Proof.Token = sessionToken(t, link.Proof, "a sign-in link")
			session = signIn(t, &link.Proof)
		}
		if svc.form == "" {
			t.Remove(signInLinkKey(secret))
			return err
		}
		link.Session = svc.sessionCipher(secret).Seal(nil, nil, []byte(session), nil)
		records.Put(t, store.Item{Key: signInLinkKey(secret), ExpiresAt: t.Now.Add(repeatLasts)}, link)
		return err
	})
	return session, next, err
}

// sessionToken returns the id of a new token whose secret nobody has. It lets a
// sign-in by link or by provider be listed and revoked like any other.
func sessionToken(t *records.Tx, p Proof, by string) string {
	token, _ := access.NewToken(access.User(p.User), by, t.Now)
	token.Revision = p.Revision
	records.Put(t, store.Item{Key: tokenKey(token.ID), List: tokenList, Rank: t.DB.NewID(), ExpiresAt: t.Now.Add(SignInLasts)}, token)
	return token.ID
}

func loadSignInLink(t *records.Tx, secret string) (*SignInLink, error) {
	spent := fault.New(fault.NotFound, "this link has been used or has expired; ask for a new one")
	link, err := records.Load[SignInLink](t, signInLinkKey(secret))
	if link == nil || link.Session != nil {
		return nil, cmp.Or(err, spent)
	}
	_, err = proven(t, &link.Proof)
	if fault.Is(err, fault.Unauthenticated) {
		return nil, spent
	}
	return link, err
}
