package channels

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/googlechat"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/lark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/mattermost"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/rocketchat"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/signal"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/wecom"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/zulip"
)

const (
	linkLabel = "Open the alert"
	// A bare link would lose a last character that looks like markup.
	markdownLink = "[" + linkLabel + "](LINK)"
	angledLink   = "<LINK>"

	maxDiscord = 2000
	maxSignal  = 2000
	maxWeCom   = 2048
)

var slackEntities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// draftSlack sends the alert's text as shoutrrr's title: that becomes the message's
// own text, which phones show and whose formatting can be turned off.
func draftSlack(s *slack.Service, m message) draft {
	s.Config.Title = truncate(escapeMarkup(slackEntities.Replace(m.fullText())), maxText)
	d := draft{amend: setJSON(json.RawMessage(`{"mrkdwn": false, "unfurl_links": false, "unfurl_media": false}`))}
	if m.Link != "" {
		d.body = "<" + slackEntities.Replace(m.Link) + "|" + linkLabel + ">"
	}
	return d
}

func draftTelegram(s *telegram.Service, m message) draft {
	// With a title, shoutrrr would switch to HTML.
	s.Config.Title, s.Config.ParseMode = "", telegram.ParseModes.None
	s.Config.Preview = s.Config.Preview && m.options.Has("preview")
	return draft{body: m.plainBody(maxText), confirms: func(answer []byte) bool {
		var said struct{ OK bool }
		return json.Unmarshal(answer, &said) == nil && said.OK
	}}
}

func draftDiscord(s *discord.Service, m message) draft {
	s.Config.Title, s.Config.SplitLines, s.Config.JSON = "", false, false
	return draft{
		body: m.codeBlockBody(angledLink, maxDiscord),
		// Flag 4 turns previews off.
		amend: setJSON(json.RawMessage(`{"allowed_mentions": {"parse": []}, "flags": 4}`)),
	}
}

func draftGoogleChat(_ *googlechat.Service, m message) draft {
	return draft{body: m.codeBlockBody("<LINK|"+linkLabel+">", maxText)}
}

func draftMattermost(s *mattermost.Service, m message) draft {
	s.Config.Title = ""
	return draft{body: m.codeBlockBody(markdownLink, maxText)}
}

func draftRocketChat(_ *rocketchat.Service, m message) draft {
	return draft{body: m.codeBlockBody(markdownLink, maxText)}
}

func draftZulip(s *zulip.Service, m message) draft {
	s.Config.Topic, s.Config.Title = cmp.Or(s.Config.Topic, s.Config.Title, "Rouse"), ""
	return draft{body: m.codeBlockBody(markdownLink, maxText), amend: func(request *http.Request) error {
		// shoutrrr would open an event queue for each post, only to ask for the limits.
		if strings.HasSuffix(request.URL.Path, "/register") {
			return errors.ErrUnsupported
		}
		return nil
	}}
}

func draftMatrix(s *matrix.Service, m message) draft {
	s.Config.Title = ""
	return draft{body: m.plainBody(maxText)}
}

func draftLark(s *lark.Service, m message) draft {
	s.Config.Title = ""
	return draft{body: m.plainBody(maxText)}
}

func draftWeCom(_ *wecom.Service, m message) draft { return draft{body: m.plainBody(maxWeCom)} }

func draftSignal(_ *signal.Service, m message) draft {
	return draft{body: withLink(m.fullText(), m.Link, maxSignal)}
}
