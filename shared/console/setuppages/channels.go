package setuppages

import (
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/notify"
)

type channel struct {
	*catalog.Channel
	// Service is the kind of thing that it reaches, and Target where that is.
	Service, Target string
	UsedBy          []catalog.Ref
}

func channelOf(_ *web.Request, view definitions.View, defined *catalog.Channel) channel {
	c := channel{Channel: defined, UsedBy: view.ReferringTo(defined.Ref())}
	switch {
	case defined.Secret != "":
		c.Service, c.Target = "Secret URL", defined.Secret
	case defined.Slack != "":
		c.Service, c.Target = "Slack", defined.Slack
	case defined.Webhook != "":
		c.Service, c.Target = "Webhook", defined.Webhook
	default:
		c.Service, c.Target = scheme(defined.URL), defined.URL
	}
	return c
}

// HomeOf is the page of one that uses it.
func (channel) HomeOf(ref catalog.Ref) string { return editing.HomeOf(ref) }

func showChannel(req *web.Request, s *editing.Subject) error {
	return req.Show(s.Name, "channel", struct {
		Subject *editing.Subject
		Channel channel
		MayTest bool
	}{s, channelOf(req, s.View, s.Definition.(*catalog.Channel)), req.Caller.Has(catalog.ChannelTest, s.Application)})
}

func testChannel(req *web.Request, s *editing.Subject) error {
	finding, err := req.Engine.Delivery.TestChannel(req.Ctx, req.Caller, s.Name)
	if err != nil {
		return req.Failed(s.Home, err)
	}
	tone := "bad"
	switch finding.Verdict {
	case notify.OK:
		tone = "good"
	case notify.Warning:
		tone = "warn"
	}
	req.SetFlash(web.Flash{Tone: tone, Text: web.Sentence(finding.Subject + ": " + finding.Detail)})
	return req.Redirect(s.Home)
}
