package delivery

import (
	"cmp"
	"context"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/engine/secrets"
	"rouse/shared/notify"
)

// TestChannel posts a test notification, and says what came of it.
func (svc *Service) TestChannel(ctx context.Context, caller access.Caller, name string) (notify.Finding, error) {
	t := svc.db.Begin(ctx)
	if _, err := t.DefinitionFor(caller, catalog.ChannelTest, channelRef(name)); err != nil {
		return notify.Finding{}, err
	}
	if err := svc.db.Update(ctx, func(t *records.Tx) error {
		return audit.Record(t, caller.String(), catalog.ChannelTest, channelRef(name).String(), "")
	}); err != nil {
		return notify.Finding{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, channelLane.timeout)
	defer cancel()
	failure := svc.post(ctx, t, name, notify.TestPost(svc.db.NewID(), caller.String()))
	return notify.NewFinding(channelRef(name).String(), failure, "took a test notification; see that it arrives"), nil
}

// ChannelKey returns the key that signs what a webhook is sent.
func (svc *Service) ChannelKey(ctx context.Context, caller access.Caller, name string) ([]byte, error) {
	if err := caller.Need(catalog.SecretUse, access.Everywhere); err != nil {
		return nil, err
	}
	if _, err := svc.db.Begin(ctx).DefinitionFor(caller, catalog.KindChannel.Privilege(catalog.VerbView), channelRef(name)); err != nil {
		return nil, err
	}
	return secrets.SigningKey(ctx, svc.db, name)
}

func (svc *Service) post(ctx context.Context, t *records.Tx, channel string, post notify.Post) (err error) {
	to := notify.Destination{Channel: channel}
	if to.URL, err = ChannelURL(t, channel); err != nil {
		return err
	}
	if to.SigningKey, err = secrets.SigningKey(ctx, t.DB, channel); err != nil {
		return err
	}
	return svc.poster.Post(ctx, to, post)
}

// ChannelURL returns the URL that a Channel is posted to, from its secret if it has one.
func ChannelURL(t *records.Tx, name string) (string, error) {
	current, err := t.Catalog()
	if err != nil {
		return "", err
	}
	channel := current.Channel(name)
	switch {
	case channel == nil:
		return "", &notify.RefusedError{Reply: channelRef(name).String() + " has been deleted"}
	case channel.Secret != "":
		url, err := secrets.Value(t, channel.Secret)
		return strings.TrimSpace(url), err
	}
	return cmp.Or(channel.URL, channel.Webhook), nil
}

func channelRef(name string) catalog.Ref { return catalog.Ref{Kind: catalog.KindChannel, Name: name} }
