package channels

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog/scheme"
)

type example struct {
	url, answer string
	// chat is set if the service has mentions or markup.
	chat bool
	// limit is the most that the service takes in one text, where that is under 4,096.
	limit int
}

var examples = map[string]example{
	"bark":       {url: "bark://:s3cr3t@bark.example.com", answer: `{"code": 200}`},
	"discord":    {url: discordURL, chat: true, limit: 2000},
	"generic":    {url: "generic://example.com/s3cr3t", chat: true},
	"googlechat": {url: "googlechat://chat.example.com/v1/spaces/A/messages?key=k&token=s3cr3t", chat: true},
	"gotify":     {url: gotifyURL},
	"hangouts":   {url: "hangouts://chat.example.com/v1/spaces/A/messages?key=k&token=s3cr3t", chat: true},
	"lark":       {url: "lark://open.larksuite.com/s3cr3t", chat: true},
	"matrix":     {url: "matrix://:s3cr3t@matrix.example.com?rooms=!ops:example.com", chat: true},
	"mattermost": {url: "mattermost://chat.example.com/s3cr3t", chat: true},
	"ntfy":       {url: ntfyURL},
	"pagerduty":  {url: "pagerduty:///0123456789abcdef0123456789abcdef", limit: 1024},
	"pushbullet": {
		url:    "pushbullet://s3cr3tXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
		answer: `{"type": "note", "active": true, "title": "` + ordinary + `", "body": "on db1\nsince 03:00\n` + link + `"}`,
	},
	"pushover":   {url: pushoverURL, limit: 1024},
	"rocketchat": {url: "rocketchat://chat.example.com/abc/s3cr3t", chat: true},
	"signal":     {url: "signal://signal.example.com:8080/+15550100/+15550101?token=s3cr3t", limit: 2000},
	"slack":      {url: slackURL, answer: "ok", chat: true},
	"teams":      {url: teamsURL, chat: true},
	"telegram":   {url: telegramURL, answer: `{"ok": true}`, chat: true},
	"twilio":     {url: "twilio://AC123:s3cr3t@+15550100/+15550101", limit: 1600},
	"wecom":      {url: "wecom://s3cr3t", chat: true, limit: 2048},
	"zulip":      {url: "zulip://bot%40example.com:s3cr3t@zulip.example.com?stream=ops", chat: true},
}

func eachService(t *testing.T, test func(*testing.T, example)) {
	for _, name := range scheme.Names() {
		t.Run(name, func(t *testing.T) { test(t, examples[name]) })
	}
}

func TestEveryServiceHasAScheme(t *testing.T) {
	for _, s := range services {
		_, listed := scheme.Lookup(s.id)
		expect(t, s.id+" is listed", listed, true)
	}
}

// shown undoes the encoding of a form or of JSON, as far as these tests need.
func (r received) shown() string {
	if r.header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		decoded, _ := url.QueryUnescape(r.body)
		return decoded
	}
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(r.body)
}

func TestEveryServiceSendsTextAndLinkThroughOurClient(t *testing.T) {
	eachService(t, func(t *testing.T, e example) {
		expect(t, "check", New().Check(e.url), nil)
		got := sent(t, e.url, e.answer, page("critical"))
		all := strings.NewReplacer("&gt;", ">", "&amp;", "&").Replace(got.header.Get("Title") + got.shown())
		for _, want := range []string{ordinary, "since 03:00", link} {
			expect(t, want+" in "+all, strings.Contains(all, want), true)
		}
	})
}

func TestALongTextIsCutAndKeepsItsLink(t *testing.T) {
	eachService(t, func(t *testing.T, e example) {
		post := page("critical")
		post.Text = strings.Repeat("ž", 20_000)
		s := newFakeService(t, answering(http.StatusOK, e.answer))
		_ = s.post(e.url, post) // Only the request matters.
		if len(s.requests()) != 1 {
			t.Fatalf("got %d requests", len(s.requests()))
		}
		got := s.requests()[0].shown()
		expect(t, "cut", strings.Contains(strings.ReplaceAll(got, "...", "…"), "ž… [cut]"), true)
		expect(t, "link", strings.Contains(got, link), true)
		size := strings.Count(got, "ž")*len("ž") + len(link)
		expect(t, fmt.Sprint(size, " bytes fit"), size <= 4096 && (e.limit == 0 || size <= e.limit), true)
	})
}

func TestAlertTextMentionsNobody(t *testing.T) {
	markup := []string{
		"<!channel>", "<!here|here>", "@here", "@everyone", "@all", "@ALL", "@channel", "@room", "@**all**", "<@U123>",
		"<users/all>", `<at user_id="all">`, "[fix](https://example.net)", "<https://example.net|fix>", "{{DATE(2026",
	}
	eachService(t, func(t *testing.T, e example) {
		post := page("critical")
		post.Title = strings.Join(markup, " ")
		post.Text = "<" + strings.Join(markup, "<") + "x@all <@all>"
		if !e.chat {
			post.Title = "down"
			s := newFakeService(t, answering(http.StatusOK, e.answer))
			_ = s.post(e.url, post) // Only the request matters.
			expect(t, "plain text is unchanged", strings.Contains(s.requests()[0].shown(), "<!channel><<!here|here><@here"), true)
			return
		}
		got := sent(t, e.url, e.answer, post).shown()
		for _, live := range markup {
			expect(t, live+" in "+got, strings.Contains(strings.ReplaceAll(got, `\"`, `"`), live), false)
		}
	})
}

func TestOrdinaryTextIsNotEscaped(t *testing.T) {
	const plain = "root@db1: load < 5, free <10% [a] (b) {c}"
	expect(t, "text", escapeMarkup(plain), plain)
}

func TestEveryServiceReportsAFailureAfterOneRequest(t *testing.T) {
	eachService(t, func(t *testing.T, e example) {
		for _, status := range []int{http.StatusTemporaryRedirect, http.StatusTooManyRequests, http.StatusBadGateway} {
			s := newFakeService(t, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Location", "/elsewhere")
				answering(status, "cannot post to "+r.Header.Get("Meant-For")+" as "+r.Header.Get("Authorization"))(w, r)
			})
			got := fmt.Sprint(s.post(e.url, page("critical")))
			expect(t, got, strings.Contains(got, fmt.Sprint("answered ", status)), true)
			expect(t, got, strings.Contains(got, "s3cr3t") || strings.Contains(got, "example"), false)
			expect(t, "requests", len(s.requests()), 1)
		}
	})
}

func TestNoServiceLogs(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	for _, e := range examples {
		sent(t, e.url, e.answer, page("critical"))
		expect(t, "failed", newFakeService(t, answering(http.StatusForbidden, "")).post(e.url, page("critical")) != nil, true)
	}
	expect(t, "log", logged.String(), "")
}

func TestEveryServiceStopsWithItsContext(t *testing.T) {
	eachService(t, func(t *testing.T, e example) {
		ctx, cancel := context.WithCancel(t.Context())
		s := newFakeService(t, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		expect(t, "error", s.Post(ctx, destination(e.url), page("critical")), context.Canceled)

		ctx, cancel = context.WithDeadline(t.Context(), time.Now())
		defer cancel()
		expect(t, "deadline", errors.Is(s.Post(ctx, destination(e.url), page("critical")), context.DeadlineExceeded), true)
	})
}
