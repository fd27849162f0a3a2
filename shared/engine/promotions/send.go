package promotions

import (
	"context"
	"errors"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/engine/secrets"
	"rouse/shared/fault"
	"rouse/shared/promotion"
)

// A Order says what to send where. It has exactly one of Application,
// All and Further.
type Order struct {
	Remote      string
	Application string
	All         bool
	Further     string
	// Digest and Against, if given, hold the promotion to what a preview showed.
	Digest  string
	Against *int
}

// A remoteCall is a promotion as one Tx read it, with all that a call to its receiver needs.
type remoteCall struct {
	promotion promotion.Promotion
	to        promotion.Endpoint
	push      promotion.Push
}

// Preview asks the receiver what a promotion would change, and stores nothing.
func (svc *Service) Preview(ctx context.Context, caller access.Caller, order Order) (*promotion.Promotion, error) {
	draft, err := svc.askReceiver(ctx, caller, order)
	if err != nil {
		return nil, err
	}
	return &draft.promotion, nil
}

// Promote starts a promotion that the receiver could apply. With no reaction to
// wait for, it also makes the first push.
func (svc *Service) Promote(ctx context.Context, caller access.Caller, order Order) (*promotion.Promotion, error) {
	draft, err := svc.askReceiver(ctx, caller, order)
	if err != nil {
		return nil, err
	}
	started, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*remoteCall, error) { return startPromotion(t, *draft) })
	if err != nil {
		return nil, err
	}
	if started.promotion.State != promotion.Sending {
		return &started.promotion, nil
	}
	ctx, cancel := context.WithTimeout(ctx, records.WakeNowTimeout)
	defer cancel()
	pushed, err := svc.makeCall(ctx, started)
	if err != nil {
		svc.db.Log.Warn("a promotion is left for its alarm", "promotion", started.promotion.ID, "error", err)
		return &started.promotion, nil
	}
	return pushed, nil
}

func startPromotion(t *records.Tx, call remoteCall) (*remoteCall, error) {
	p := &call.promotion
	remote, err := receiverOf(t, p)
	if err != nil {
		return nil, err
	}
	if err := openPromotion(t, p); err != nil {
		return nil, err
	}
	if err := launchPromotion(t, p, remote, call.push.Definitions); err != nil {
		return &call, err
	}
	if p.State != promotion.Sending {
		return &call, nil
	}
	p.Claim(t.Now)
	return &call, lifecycle.SavePromotion(t, p)
}

func (svc *Service) askReceiver(ctx context.Context, caller access.Caller, order Order) (*remoteCall, error) {
	draft, err := draftPromotion(svc.db.Begin(ctx), caller, order)
	if err != nil {
		return nil, err
	}
	p := &draft.promotion
	p.Difference, err = svc.remotes.Preview(ctx, draft.to, draft.push)
	if _, refused := errors.AsType[*promotion.RefusedError](err); refused {
		return nil, fault.New(fault.Conflict, "RemoteSystem %s refuses the promotion: %v", p.Remote, err)
	}
	if err != nil {
		return nil, fault.New(fault.Conflict, "RemoteSystem %s cannot be asked, so nothing was promoted: %v", p.Remote, err)
	}
	draft.push.Against = new(p.Difference.Against)
	return draft, nil
}

func draftPromotion(t *records.Tx, caller access.Caller, order Order) (*remoteCall, error) {
	if err := caller.NeedSomewhere(catalog.PromotionSend); err != nil {
		return nil, err
	}
	remote, err := remoteFor(t, caller, order.Remote)
	if err != nil {
		return nil, err
	}
	p := promotion.Promotion{ID: t.DB.NewID(), Direction: promotion.Sent, Remote: remote.Name, URL: remote.URL, By: caller.Name}
	var packed []byte
	switch {
	case order.Further != "" && order.Application == "" && !order.All:
		p.Further = records.CanonicalID(order.Further)
		p.Content, packed, err = receivedContent(t, caller, order.Further)
	case order.Further == "" && order.All == (order.Application == ""):
		p.Content, packed, err = ownContent(t, caller, order.Application)
	default:
		err = fault.New(fault.Invalid, "a promotion needs exactly one of application, all and further")
	}
	if err != nil {
		return nil, err
	}
	if order.Digest != "" && order.Digest != p.Content.Digest {
		return nil, fault.New(fault.Conflict, "the definitions have changed since the difference was shown, so nothing was promoted; promote again")
	}
	token, err := secrets.Value(t, remote.Secret)
	return &remoteCall{p, promotion.Endpoint{URL: remote.URL, Token: token}, p.Push(t.DB.PublicURL, order.Against, packed)}, err
}

// remoteFor returns a RemoteSystem to push to. One with no application serves them all.
func remoteFor(t *records.Tx, caller access.Caller, name string) (*catalog.RemoteSystem, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	remote := current.Remote(name)
	if remote == nil {
		return nil, current.Missing(caller, catalog.Ref{Kind: catalog.KindRemote, Name: name})
	}
	if err := caller.NeedOn(catalog.PromotionSend, remote); err != nil && remote.Application != access.Everywhere {
		return nil, err
	}
	if remote.URL == "" {
		return nil, fault.New(fault.Invalid, "%s has no url to push to", remote.Ref())
	}
	return remote, nil
}

func ownContent(t *records.Tx, caller access.Caller, application string) (content promotion.Content, packed []byte, err error) {
	current, err := t.Catalog()
	if err != nil {
		return content, nil, err
	}
	bundle, err := caller.Promotable(application, current.Catalog)
	if err != nil {
		return content, nil, err
	}
	content = promotion.Content{Application: application, Revision: current.Number, Definitions: len(bundle)}
	packed, content.Digest, err = promotion.Pack(bundle)
	return content, packed, err
}

func receivedContent(t *records.Tx, caller access.Caller, id string) (content promotion.Content, packed []byte, err error) {
	received, err := needPromotion(t, id)
	if err != nil {
		return content, nil, err
	}
	if err := caller.Need(catalog.PromotionSend, received.Content.Application); err != nil {
		return content, nil, err
	}
	if received.Direction != promotion.Received || received.State != promotion.Applied {
		return content, nil, fault.New(fault.Conflict, "promotion %s was %s and is %s; only one that was %s and %s can be sent on",
			received.ID, received.Direction, received.State, promotion.Received, promotion.Applied)
	}
	holder, err := t.DB.Revisions.Get(t.Ctx, received.AppliedAs)
	if err != nil {
		return content, nil, err
	}
	if _, err := caller.Promotable(received.Content.Application, holder.Catalog); err != nil {
		return content, nil, err
	}
	packed, err = loadPacked(t, received.ID)
	return received.Content, packed, err
}
