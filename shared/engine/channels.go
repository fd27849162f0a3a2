package engine

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/notify"
	"rouse/shared/store"
)

// signing holds the key from which each channel's is derived.
type signing struct {
	Key []byte `json:"key"`
}

// TestChannel posts a test notification, and says what came of it.
func (e *Engine) TestChannel(ctx context.Context, caller access.Caller, name string) (notify.Finding, error) {
	t := e.begin(ctx)
	if _, err := t.definitionFor(caller, catalog.ChannelTest, channelRef(name)); err != nil {
		return notify.Finding{}, err
	}
	if err := e.update(ctx, func(t *tx) error { return t.audit(caller.String(), catalog.ChannelTest, channelRef(name).String(), "") }); err != nil {
		return notify.Finding{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, channelLane.timeout)
	defer cancel()
	failure := t.post(ctx, name, notify.TestPost(e.newID(), caller.String()))
	return notify.Judge(channelRef(name).String(), failure, "took a test notification; see that it arrives"), nil
}

// ChannelKey returns the key that signs what a webhook is sent.
func (e *Engine) ChannelKey(ctx context.Context, caller access.Caller, name string) ([]byte, error) {
	if err := caller.Need(catalog.SecretUse, access.Everywhere); err != nil {
		return nil, err
	}
	if _, err := e.begin(ctx).definitionFor(caller, catalog.KindChannel.Privilege(catalog.VerbView), channelRef(name)); err != nil {
		return nil, err
	}
	return e.signingKey(ctx, name)
}

func (e *Engine) signingKey(ctx context.Context, channel string) ([]byte, error) {
	return transact(ctx, e, func(t *tx) ([]byte, error) {
		root, err := loadOrZero[signing](t, signingKey())
		if err != nil {
			return nil, err
		}
		if root.Key == nil {
			root.Key = make([]byte, sha256.Size)
			rand.Read(root.Key)
			put(t, store.Item{Key: signingKey()}, root)
		}
		mac := hmac.New(sha256.New, root.Key)
		mac.Write([]byte(channel))
		return mac.Sum(nil), nil
	})
}

func (t *tx) post(ctx context.Context, channel string, post notify.Post) (err error) {
	to := notify.Destination{Channel: channel}
	if to.URL, err = t.channelURL(channel); err != nil {
		return err
	}
	if to.SigningKey, err = t.engine.signingKey(ctx, channel); err != nil {
		return err
	}
	return t.engine.config.Poster.Post(ctx, to, post)
}

func (t *tx) channelURL(name string) (string, error) {
	current, err := t.catalog()
	if err != nil {
		return "", err
	}
	channel := current.Channel(name)
	switch {
	case channel == nil:
		return "", &notify.RefusedError{Reply: channelRef(name).String() + " has been deleted"}
	case channel.Secret != "":
		url, err := t.secret(channel.Secret)
		return strings.TrimSpace(url), err
	}
	return cmp.Or(channel.URL, channel.Webhook), nil
}

// examineChannels finds, without posting, the channels that could not be posted to.
func (e *Engine) examineChannels(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) (findings []notify.Finding) {
	t, channels := e.begin(ctx), definitions.OfKind(catalog.KindChannel)
	for _, channel := range channels {
		url, err := t.channelURL(channel.Head().Name)
		if err == nil {
			err = e.config.Poster.Check(url)
		}
		switch {
		case err == nil:
		case caller.MayView(channel):
			findings = append(findings, notify.Judge(channel.Head().Ref().String(), err, ""))
		default:
			findings = append(findings, notify.Judge("channels", errors.New("one that you may not view cannot be posted to"), ""))
		}
	}
	if len(channels) > 0 && len(findings) == 0 {
		findings = append(findings, notify.Judge("channels", nil, fmt.Sprintf("%d well formed; try one with rouse channel test NAME", len(channels))))
	}
	return findings
}

func channelRef(name string) catalog.Ref { return catalog.Ref{Kind: catalog.KindChannel, Name: name} }
