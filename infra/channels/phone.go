package channels

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/incident/pagerduty"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/bark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/gotify"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushbullet"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushover"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/sms/twilio"
)

const (
	maxPushover  = 1024
	maxPagerDuty = 1024
	// maxPush leaves room in the 4 KB that Apple and Google carry for a title and a link.
	maxPush = 2000
	// maxSMS is well under Twilio's limit, since each segment is paid for.
	maxSMS = 480
)

func draftNtfy(s *ntfy.Service, m message) draft {
	s.Config.Title, s.Config.Markdown = headerText(m.shortTitle()), false
	s.Config.Click = cmp.Or(s.Config.Click, m.Link)
	if m.critical() && !m.options.Has("priority") {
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
	if m.critical() && !m.options.Has("priority") {
		s.Config.Priority = high
	}
	form := url.Values{}
	if m.Link != "" {
		form = url.Values{"url": {m.Link}, "url_title": {linkLabel}}
	}
	// shoutrrr drops this priority, which rings until it is dismissed.
	if s.Config.Priority == emergency && m.Event != "resolution" {
		form.Set("priority", "2")
		form.Set("retry", "60")
		form.Set("expire", "1800")
	}
	return draft{body: m.bodyUnderTitle(maxPushover), amend: setForm(form)}
}

func draftGotify(s *gotify.Service, m message) draft {
	// shoutrrr's default of 0 would show no notification on Android.
	const audible, urgent = 5, 10
	s.Config.Title = m.shortTitle()
	s.Config.Path = strings.TrimSuffix(s.Config.Path, "/")
	if !m.options.Has("priority") {
		s.Config.Priority = audible
		if m.critical() {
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
	if m.critical() {
		d.amend = setJSON(map[string]string{"level": "timeSensitive"})
	}
	return d
}

func draftPushbullet(s *pushbullet.Service, m message) draft {
	s.Config.Title = m.shortTitle()
	return draft{body: m.bodyUnderTitle(maxPush), amend: func(request *http.Request) error {
		// shoutrrr forgets the token when it is given a client.
		request.Header.Set("Access-Token", s.Config.Token)
		return nil
	}}
}

func draftTwilio(s *twilio.Service, m message) draft {
	s.Config.Title = ""
	return draft{body: withLink(m.fullText(), m.Link, maxSMS)}
}

// draftPagerDuty keeps an alert to one incident, which its resolution closes.
func draftPagerDuty(s *pagerduty.Service, m message) draft {
	// shoutrrr documents these two defaults but does not apply them.
	s.Config.Host, s.Config.Port = cmp.Or(s.Config.Host, "events.pagerduty.com"), cmp.Or(s.Config.Port, 443)
	s.Config.Client, s.Config.ClientURL = cmp.Or(s.Config.Client, "Rouse"), cmp.Or(s.Config.ClientURL, m.Link)
	if m.Alert != nil {
		s.Config.DedupKey = cmp.Or(s.Config.DedupKey, m.Alert.ID)
		s.Config.Severity = cmp.Or(m.options.Get("severity"), m.Alert.Severity)
	}
	if m.Event == "resolution" {
		s.Config.Action = "resolve"
	}
	return draft{body: withLink(m.fullText(), m.Link, maxPagerDuty)}
}
