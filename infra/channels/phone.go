package channels

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/bark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/gotify"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushbullet"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushover"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/sms/twilio"
)

const (
	maxPushover = 1024
	// maxPush leaves room in the 4 KB that Apple and Google carry for a title and a link.
	maxPush = 2000
	// maxSMS is well under Twilio's limit, since each segment is paid for.
	maxSMS = 480
)

func draftNtfy(s *ntfy.Service, m message) draft {
	s.Config.Title, s.Config.Markdown = headerText(m.shortTitle()), false
	s.Config.Click = cmp.Or(s.Config.Click, m.Link)
	if m.Urgent && !m.options.Has("priority") {
		s.Config.Priority = ntfy.PriorityMax
	}
	return draft{body: m.bodyUnderTitle(maxPush)}
}

// headerText encodes, as in RFC 2047, what is not ASCII or would itself be decoded.
// Package mime leaves the second kind alone.
func headerText(s string) string {
	if !strings.Contains(s, "=?") && !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		return s
	}
	return "=?UTF-8?B?" + base64.StdEncoding.EncodeToString([]byte(s)) + "?="
}

func draftPushover(s *pushover.Service, m message) draft {
	const high, emergency = 1, 2
	s.Config.Title = m.shortTitle()
	if m.Urgent && !m.options.Has("priority") {
		s.Config.Priority = high
	}
	form := url.Values{}
	if m.Link != "" {
		form = url.Values{"url": {m.Link}, "url_title": {m.linkLabel()}}
	}
	// shoutrrr drops this priority, which rings until it is dismissed.
	if s.Config.Priority == emergency && !m.Resolves {
		form.Set("priority", "2")
		form.Set("retry", "60")
		form.Set("expire", "1800")
	}
	return draft{body: m.bodyUnderTitle(maxPushover), amend: setForm(form), status: pushoverStatus}
}

func draftGotify(s *gotify.Service, m message) draft {
	// shoutrrr's default of 0 would show no notification on Android.
	const audible, urgent = 5, 10
	s.Config.Title = m.shortTitle()
	s.Config.Path = strings.TrimSuffix(s.Config.Path, "/")
	if !m.options.Has("priority") {
		s.Config.Priority = audible
		if m.Urgent {
			s.Config.Priority = urgent
		}
	}
	if s.Config.Extras == nil {
		s.Config.Extras = map[string]any{}
	}
	s.Config.Extras["client::display"] = map[string]string{"contentType": "text/plain"}
	if _, given := s.Config.Extras["client::notification"]; !given && m.Link != "" {
		s.Config.Extras["client::notification"] = map[string]map[string]string{"click": {"url": m.Link}}
	}
	return draft{body: m.bodyUnderTitle(maxText)}
}

func draftBark(s *bark.Service, m message) draft {
	s.Config.Title, s.Config.URL = m.shortTitle(), cmp.Or(s.Config.URL, m.Link)
	d := draft{body: m.bodyUnderTitle(maxPush)}
	if m.Urgent {
		d.amend = setJSON(map[string]string{"level": "timeSensitive"})
	}
	return d
}

func draftPushbullet(s *pushbullet.Service, m message) draft {
	s.Config.Title = m.shortTitle()
	return draft{body: m.bodyUnderTitle(maxPush), targets: &s.Config.Targets, amend: func(request *http.Request) error {
		// shoutrrr forgets the token when it is given a client.
		request.Header.Set("Access-Token", s.Config.Token)
		return nil
	}}
}

// gsmLookalikes replaces punctuation that GSM-7 lacks, such as that of the cut mark. One
// such character turns a whole SMS into UCS-2, which more than doubles its segments. No
// replacement is longer than what it replaces.
var gsmLookalikes = strings.NewReplacer(
	"…", "...", "‘", "'", "’", "'", "`", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "·", "-", "•", "-",
	"→", "->", "×", "x", "µ", "u", "\t", " ", "\u00a0", " ", "\u200b", "", "\ufffd", "?",
)

func draftTwilio(s *twilio.Service, m message) draft {
	s.Config.Title = ""
	return draft{body: gsmLookalikes.Replace(m.shortBody(maxSMS)), targets: &s.Config.ToNumbers}
}
