package channels

import (
	"encoding/base64"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"rouse/shared/notify"
)

func TestNtfy(t *testing.T) {
	got := sent(t, ntfyURL+"?markdown=yes", "", page("critical"))
	expect(t, "URL", got.url, "https://ntfy.example.com/nightowl")
	expect(t, "body", got.body, "on db1\nsince 03:00\n"+link)
	for name, want := range map[string]string{
		"Title": ordinary, "Priority": "Max", "Click": link, "Actions": "", "Content-Type": "text/plain; charset=utf-8",
		"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte(":tk_s3cr3tvalue")),
	} {
		expect(t, name, got.header.Get(name), want)
	}
}

func TestOnlyACriticalPageIsUrgent(t *testing.T) {
	expect(t, "resolution", sent(t, ntfyURL, "", resolution()).header.Get("Priority"), "Default")
	expect(t, "error", sent(t, ntfyURL, "", page("error")).header.Get("Priority"), "Default")
	expect(t, "emergency", strings.Contains(sent(t, pushoverURL+"?priority=2", "", resolution()).body, "priority"), false)
}

func TestTheURLsPriorityAndClickWin(t *testing.T) {
	got := sent(t, ntfyURL+"?Priority=default&click=https://wiki.example.com", "", page("critical"))
	expect(t, "priority", got.header.Get("Priority"), "Default")
	expect(t, "click", got.header.Get("Click"), "https://wiki.example.com")
}

func TestNtfyTitleStaysOneHeader(t *testing.T) {
	for title, want := range map[string]string{
		"Größe":                    "Größe",
		"=?UTF-8?Q?a=0Ab?=":        "=?UTF-8?Q?a=0Ab?=",
		"a\nActions: view, Go, b:": "a Actions: view, Go, b:",
	} {
		post := page("error")
		post.Title = title
		got, err := new(mime.WordDecoder).DecodeHeader(sent(t, ntfyURL, "", post).header.Get("Title"))
		expect(t, "error", err, nil)
		expect(t, "title", got, want)
	}
}

func TestSlack(t *testing.T) {
	const fields = `"text": "disk_full &gt; 90% &amp; rising\non db1\nsince 03:00", "mrkdwn": false,
		"unfurl_links": false, "unfurl_media": false, "attachments": [{"text": "<` + link + `|Open the alert>"}]`
	hook := sent(t, slackURL, "ok", page("critical"))
	expect(t, "URL", hook.url, "https://hooks.slack.com/services/T00000000/B00000000/s3cr3tXXXXXXXXXXXXXXXXXX")
	expectJSON(t, hook.body, `{`+fields+`}`)

	bot := sent(t, slackBotURL, `{"ok": true}`, page("critical"))
	expect(t, "URL", bot.url, "https://slack.com/api/chat.postMessage")
	expect(t, "token", bot.header.Get("Authorization"), "Bearer xoxb-123456789012-1234567890123-s3cr3tXXXXXXXXXXXXXXXXXX")
	expectJSON(t, bot.body, `{"channel": "C0123456789", `+fields+`}`)
}

func TestTelegramHasNoParseMode(t *testing.T) {
	got := sent(t, telegramURL+"&parsemode=HTML&title=Pager", `{"ok": true}`, page("critical"))
	expect(t, "URL", got.url, "https://api.telegram.org/bot12345:s3cr3t-Token/sendMessage")
	expectJSON(t, got.body, `{"chat_id": "-100777", "text": "`+ordinary+`\non db1\nsince 03:00\n`+link+`",
		"disable_web_page_preview": true, "disable_notification": false, "reply_to_message_id": 0}`)
}

func TestTeams(t *testing.T) {
	post := page("critical")
	post.Text = "**db1**"
	got := sent(t, teamsURL, "", post)
	expect(t, "URL", got.url, "https://prod-1.westus.logic.azure.com:443/workflows/abc?sp=run&sig=s3cr3t")
	expectJSON(t, got.body, `{"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": {
		"type": "AdaptiveCard", "$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "version": "1.2",
		"body": [
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "`+ordinary+`", "weight": "Bolder"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "**db1**"}]}],
		"actions": [{"type": "Action.OpenUrl", "title": "Open the alert", "url": "`+link+`"}]}}]}`)
}

func TestDiscordTextStaysInItsCodeBlock(t *testing.T) {
	post := page("critical")
	post.Text = "```\n# big"
	got := sent(t, discordURL+"/raw?title=Pager", "", post)
	expectJSON(t, got.body, `{"allowed_mentions": {"parse": []}, "flags": 4,
		"content": "`+"```\\n"+ordinary+"\\n'''\\n# big\\n```\\n<"+link+`>"}`)
}

func TestPushover(t *testing.T) {
	for options, want := range map[string]string{"": "1//", "?priority=0": "0//", "?priority=2": "2/60/1800"} {
		form, _ := url.ParseQuery(sent(t, pushoverURL+options, "", page("critical")).body)
		expect(t, "priority", form.Get("priority")+"/"+form.Get("retry")+"/"+form.Get("expire"), want)
		expect(t, "url", form.Get("url"), link)
		expect(t, "title", form.Get("title"), ordinary)
		expect(t, "token", form.Get("token"), "s3cr3t")
	}
}

func TestGotify(t *testing.T) {
	for severity, priority := range map[string]string{"critical": "10", "error": "5"} {
		got := sent(t, gotifyURL, "", page(severity))
		expect(t, "URL", got.url, "https://gotify.example.com/sub/message?token=As3cr3tXXXXXXXX")
		expectJSON(t, got.body, `{"title": "`+ordinary+`", "message": "on db1\nsince 03:00\n`+link+`", "priority": `+priority+`,
			"extras": {"client::display": {"contentType": "text/plain"}, "client::notification": {"click": {"url": "`+link+`"}}}}`)
	}
}

func TestAResolutionClosesPagerDutysIncident(t *testing.T) {
	body := sent(t, examples["pagerduty"].url, "", resolution()).body
	expect(t, body, strings.Contains(body, `"event_action":"resolve","dedup_key":"a1"`), true)
}

func TestPushbulletKeepsItsToken(t *testing.T) {
	got := sent(t, examples["pushbullet"].url, examples["pushbullet"].answer, page("error"))
	expect(t, "token", "pushbullet://"+got.header.Get("Access-Token"), examples["pushbullet"].url)
}

func TestGenericTakesAnAddressAfterAPlus(t *testing.T) {
	got := sent(t, "generic+http://example.com/in?template=json", "", page("error"))
	expect(t, "URL", got.url, "http://example.com/in")
	expectJSON(t, got.body, `{"title": "`+ordinary+`", "message": "`+ordinary+`\non db1\nsince 03:00\n`+link+`"}`)
}

func TestWebhook(t *testing.T) {
	before := time.Now().Unix()
	got := sent(t, webhookURL, "", page("critical"))
	expect(t, "URL", got.url, webhookURL)
	expect(t, "type", got.header.Get("Content-Type"), "application/json")
	expectJSON(t, got.body, `{"id": "n1", "event": "page", "title": "`+ordinary+`", "text": "on db1\nsince 03:00", "link": "`+link+`",
		"alert": {"id": "a1", "source": "", "key": "", "summary": "", "severity": "critical", "state": "", "escalation": "",
		"raisedAt": "0001-01-01T00:00:00Z"}}`)
	timestamp := got.header.Get("webhook-timestamp")
	seconds, _ := strconv.ParseInt(timestamp, 10, 64)
	expect(t, "timestamp is now", before <= seconds && seconds <= time.Now().Unix(), true)
	expect(t, "id", got.header.Get("webhook-id"), "n1")
	expect(t, "signature", got.header.Get("webhook-signature"), sign([]byte("key"), "n1", timestamp, []byte(got.body)))
}

func TestSignatureMatchesTheStandardsExample(t *testing.T) {
	key, _ := base64.StdEncoding.DecodeString("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
	got := sign(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`))
	expect(t, "signature", got, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=")
}

func TestAURLFromAFileReachesALocalServer(t *testing.T) {
	server := httptest.NewServer(answering(http.StatusOK, "{}"))
	defer server.Close()
	address := "\ufeffNTFY://" + server.Listener.Addr().String() + "/pager?disabletls=yes\r\n"
	expect(t, "error", New().Post(t.Context(), destination(address), page("error")), nil)
}

func TestAnUpdateTriggersPagerDutysIncidentAgain(t *testing.T) {
	post := page("critical")
	post.Event = notify.EventUpdate
	body := sent(t, examples["pagerduty"].url, "", post).body
	expect(t, body, strings.Contains(body, `"event_action":"trigger","dedup_key":"a1"`), true)
}

func TestPagerDutyTakesAnyKeyOfTheRightLength(t *testing.T) {
	for _, key := range []string{"0123456789abcdef0123456789abcdef", "R0123456789ABCDEFGHIJKLMNOPQRSTU"} {
		body := sent(t, "pagerduty:///"+key, "", page("error")).body
		expect(t, body, strings.Contains(body, `"routing_key":"`+key+`"`), true)
	}
}

func TestADigestIsAsUrgentAsItsAlerts(t *testing.T) {
	expect(t, "ntfy", sent(t, ntfyURL, "", digest()).header.Get("Priority"), "Max")
	form, _ := url.ParseQuery(sent(t, pushoverURL+"?priority=2", "", digest()).body)
	expect(t, "emergency", form.Get("priority"), "2")
	expect(t, "label", form.Get("url_title"), "Open the alerts")

	resolved := digest()
	resolved.Urgent, resolved.Resolves = false, true
	expect(t, "resolutions ring", strings.Contains(sent(t, pushoverURL+"?priority=2", "", resolved).body, "priority"), false)
}

func TestTheAddressThatAServiceIsAskedAt(t *testing.T) {
	for address, want := range map[string]string{
		"mattermost://example.com/s3cr3t":                  "https://example.com/hooks/s3cr3t",
		"mattermost://example.com/s3cr3t/hooks":            "https://example.com/hooks/s3cr3t",
		"mattermost://example.com/hooks/s3cr3t":            "https://example.com/hooks/s3cr3t",
		"mattermost://example.com/a/chat/hooks/s3cr3t/ops": "https://example.com/a/chat/hooks/s3cr3t",
		"rocketchat://example.com/abc/s3cr3t":              "https://example.com/hooks/abc/s3cr3t",
		"rocketchat://example.com/chat/hooks/abc/s3cr3t":   "https://example.com/chat/hooks/abc/s3cr3t",
		"ntfy://example.com/push/pager":                    "https://example.com/push/pager",
		"bark://:s3cr3t@example.com/bark":                  "https://example.com/bark/push",
		"zulip://b:k@example.com/?stream=ops":              "https://b:k@example.com/api/v1/messages",
		"zulip://b:k@example.com/chat?stream=ops":          "https://b:k@example.com/chat/api/v1/messages",
		"matrix://:k@example.com/chat/?rooms=!a:b":         "https://example.com/chat/_matrix/client/v3/rooms/%21a:b/send/m.room.message/",
		discordURL + "?thread_id=7":                        "https://discord.com/api/v10/webhooks/693853386302554172/s3cr3t?thread_id=7&wait=true",
	} {
		got := sent(t, address, `{"code": 200}`, page("error")).url
		expect(t, address+" gave "+got, strings.HasPrefix(got, want), true)
	}
}

func TestGoogleChatKeepsAnAlertInOneThread(t *testing.T) {
	for _, post := range []notify.Post{page("critical"), resolution()} {
		got := sent(t, examples["googlechat"].url, "", post)
		expect(t, got.body, strings.Contains(got.body, `"thread":{"threadKey":"a1"}`), true)
		expect(t, "URL", got.url, "https://chat.example.com/v1/spaces/A/messages?key=k&messageReplyOption=REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD&token=s3cr3t")
	}
	expect(t, "a digest has a thread", strings.Contains(sent(t, examples["googlechat"].url, "", digest()).body, "thread"), false)
}

func TestMatrixCanDropASecondCopy(t *testing.T) {
	address, other := examples["matrix"].url, page("critical")
	other.ID = "n2"
	first := sent(t, address, "", page("critical")).url
	expect(t, "a retry", sent(t, address, "", page("critical")).url, first)
	expect(t, "another post is taken for a retry", sent(t, address, "", other).url == first, false)
}

func TestALongSMSStaysInGSM7AndNamesItsHost(t *testing.T) {
	post := page("critical")
	post.Title = "“It’s down” – " + strings.Repeat("very ", 200)
	post.Text = "instance=db7:9100\n`df`\t\x00" + strings.Repeat("full ", 200)
	form, _ := url.ParseQuery(sent(t, examples["twilio"].url, "", post).body)
	body := form.Get("Body")
	outsideGSM := func(r rune) bool { return r != '\n' && (r < ' ' || r > '~' || r == '`') }
	expect(t, body, strings.ContainsFunc(body, outsideGSM), false)
	expect(t, body, strings.Contains(body, "... [cut]\ninstance=db7:9100\n"), true)
	expect(t, body, strings.HasSuffix(body, "... [cut]\n"+link) && len(body) <= maxSMS, true)
}

func TestAWebhookThatMayBeTeams(t *testing.T) {
	for _, address := range []string{workflowURL, "https://a.b.environment.api.powerplatform.com/powerautomate/automations/direct/workflows/s3cr3t"} {
		expect(t, "check", New().Check(address), nil)
		body := sent(t, address, "", page("critical")).body
		expect(t, body, strings.Contains(body, `"event":"page"`) && strings.Contains(body, `"AdaptiveCard"`), true)

		expect(t, "body for a flow", sent(t, address+"#json", "", page("critical")).body, sent(t, webhookURL, "", page("critical")).body)
	}
}
