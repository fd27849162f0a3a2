package channels

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"rouse/shared/notify"
)

// kindOf names an error as the engine tells them apart.
func kindOf(err error) string {
	if throttled, ok := errors.AsType[*notify.ThrottledError](err); ok {
		return fmt.Sprint("throttled ", throttled.RetryAfter)
	}
	if _, ok := errors.AsType[*notify.RefusedError](err); ok {
		return "refused"
	}
	if _, ok := errors.AsType[*notify.DeferredError](err); ok {
		return "deferred"
	}
	if err != nil {
		return "outage"
	}
	return "sent"
}

func TestEveryServiceAndWebhookReadsAStatusAlike(t *testing.T) {
	test := func(t *testing.T, e example) {
		for _, c := range []struct {
			status           int
			retryAfter, want string
		}{
			{429, "", "throttled 0s"}, {429, "30", "throttled 30s"}, {429, "0.25", "throttled 250ms"},
			{429, "Mon, 02 Mar 2026 10:00:45 GMT", "throttled 45s"}, {429, "Mon, 02 Mar 2026 09:00:00 GMT", "throttled 0s"},
			{429, "soon", "throttled 0s"}, {429, "-1", "throttled 0s"}, {429, "NaN", "throttled 0s"}, {429, "1e30", "throttled 1h0m0s"},
			{503, "7", "throttled 7s"},
			{503, "", "outage"}, {500, "", "outage"}, {502, "7", "outage"}, {408, "", "outage"}, {425, "", "outage"},
			{301, "", "refused"}, {400, "", "refused"}, {401, "", "refused"}, {403, "", "refused"},
			{404, "", "refused"}, {410, "", "refused"}, {413, "", "refused"}, {422, "", "refused"},
		} {
			s := newFakeService(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Date", "Mon, 02 Mar 2026 10:00:00 GMT")
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
			})
			expect(t, fmt.Sprint(c.status, " ", c.retryAfter), kindOf(s.post(e.url, page("critical"))), c.want)
		}
	}
	eachService(t, test)
	test(t, example{url: webhookURL})
}

func TestWhatAServiceSaysInItsBody(t *testing.T) {
	lark, weCom, rocketChat := examples["lark"].url, examples["wecom"].url, examples["rocketchat"].url
	for _, c := range []struct {
		url        string
		status     int
		body, want string
	}{
		{telegramURL, 429, `{"ok": false, "parameters": {"retry_after": 14}}`, "throttled 14s"},
		{telegramURL, 200, `{"ok": false, "error_code": 403, "description": "Forbidden: bot was blocked by the user"}`, "refused"},
		{discordURL, 429, `{"retry_after": 1.5}`, "throttled 1.5s"},
		{examples["matrix"].url, 429, `{"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 2500}`, "throttled 2.5s"},
		{examples["zulip"].url, 429, `{"code": "RATE_LIMIT_HIT", "retry-after": 0.5}`, "throttled 500ms"},
		{slackBotURL, 200, `{"ok": false, "error": "ratelimited"}`, "throttled 0s"},
		{slackBotURL, 200, `{"ok": false, "error": "internal_error"}`, "outage"},
		{slackBotURL, 200, `{"ok": false, "error": "channel_not_found"}`, "refused"},
		{weCom, 200, `{"errcode": 45009}`, "throttled 0s"},
		{weCom, 200, `{"errcode": 45033}`, "throttled 0s"},
		{weCom, 200, `{"errcode": -1}`, "outage"},
		{weCom, 200, `{"errcode": 93000}`, "refused"},
		{lark, 200, `{"code": 11232}`, "throttled 0s"},
		{lark, 400, `{"code": 9499, "msg": "too many request"}`, "throttled 0s"},
		{lark, 400, `{"code": 9499, "msg": "Bad Request"}`, "refused"},
		{lark, 200, `{"code": 2200}`, "outage"},
		{lark, 200, `{"code": 19007}`, "refused"},
		{teamsURL, 200, "Microsoft Teams endpoint returned HTTP error 429", "throttled 0s"},
		{teamsURL, 202, "", "sent"},
		{rocketChat, 400, `{"success": false, "error": "Slow down [error-too-many-requests]"}`, "throttled 0s"},
		{rocketChat, 200, `{"success": false}`, "refused"},
		{pushoverURL, 200, `{"status": 1, "info": "no active devices to send to"}`, "refused"},
		{examples["bark"].url, 200, `{"code": 400}`, "refused"},
		{examples["mattermost"].url, 200, "<!DOCTYPE html>", "refused"},
		{examples["generic"].url, 200, "<p>Thanks</p>", "sent"},
		{webhookURL, 200, "<p>Thanks</p>", "sent"},
		{webhookURL, 200, `{"ok": false, "error": "ratelimited"}`, "sent"},
	} {
		s := newFakeService(t, answering(c.status, c.body))
		expect(t, c.url+" "+c.body, kindOf(s.post(c.url, page("critical"))), c.want)
	}
}

func TestAnAnswerThatBreaksOffIsNoRefusal(t *testing.T) {
	for address, want := range map[string]string{telegramURL: "outage", slackBotURL: "outage", webhookURL: "sent"} {
		s := newFakeService(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "100")
			answering(http.StatusOK, `{"o`)(w, r)
		})
		expect(t, address, kindOf(s.post(address, page("critical"))), want)
	}
}
