package channels

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestARefusalGivesItsStatusAndReason(t *testing.T) {
	for _, c := range []struct {
		url          string
		status       int
		answer, want string
	}{
		{ntfyURL, 403, `{"code": 40301, "http": 403, "error": "forbidden"}`, "403 Forbidden: forbidden"},
		{slackURL, 404, "no_service", "404 Not Found: no_service"},
		{slackBotURL, 200, `{"ok": false, "error": "not_in_channel"}`, "200 OK but did not confirm the message: not_in_channel"},
		{telegramURL, 400, `{"ok": false, "description": "Bad Request: chat not found"}`, "400 Bad Request: Bad Request: chat not found"},
		{telegramURL, 200, "<html>Please sign in</html>", "200 OK but did not confirm the message"},
		{pushoverURL, 400, `{"errors": ["application token is invalid"]}`, "400 Bad Request: application token is invalid"},
		{teamsURL, 401, `{"error": {"message": "It has expired."}}`, "401 Unauthorized: It has expired."},
		{webhookURL, 304, "", "304 Not Modified, and redirects are not followed"},
	} {
		err := newFakeService(t, answering(c.status, c.answer)).post(c.url, page("critical"))
		expect(t, c.url, fmt.Sprint(err), "the service answered "+c.want)
	}
}

func TestAnEchoedURLIsLeftOut(t *testing.T) {
	const address = "https://duty:p%40ss+w0rd@hooks.example.com/nightowl/Zm9v_barbaz?t=open%20sesame&lonesome"
	for _, echo := range []string{
		address, url.QueryEscape(address), strings.ToUpper(address), strings.ReplaceAll(address, "/", `\/`),
		base64.StdEncoding.EncodeToString([]byte(address)), hex.EncodeToString([]byte("nightowl")),
		"duty p@ss w0rd", "Nightowl night nightowls", "topic_nightowl barbaz", "open sesame lonesome", "n i g h t", "&#110;ightowl",
	} {
		err := newFakeService(t, answering(http.StatusNotFound, "unknown "+echo+" here")).post(address, page("critical"))
		expect(t, echo, fmt.Sprint(err), "the service answered 404 Not Found: unknown … here")
	}
}

func TestAnEndlessAnswerIsCut(t *testing.T) {
	s := newFakeService(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, "and on ")
		}
	})
	got := fmt.Sprint(s.post(webhookURL, page("critical")))
	expect(t, got, strings.Contains(got, "500") && len(got) < 300, true)
}

func TestAFailedConnectionNamesNoHost(t *testing.T) {
	plain := httptest.NewServer(answering(http.StatusOK, "{}"))
	defer plain.Close()
	untrusted := httptest.NewUnstartedServer(answering(http.StatusOK, "{}"))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	for address, want := range map[string]string{
		"ntfy://" + plain.Listener.Addr().String() + "/pager": "the server does not use TLS; for a service, add disabletls=yes to the URL",
		untrusted.URL: "the server's certificate is not trusted, has expired or is for another name",
		rude.URL:      "the connection failed before an answer came",
	} {
		err := New().Post(t.Context(), destination(address), page("critical"))
		expect(t, address, fmt.Sprint(err), want)
		expect(t, address, kindOf(err), "outage")
	}
}

func TestABadURLIsRefusedAlikeByCheckAndPost(t *testing.T) {
	for address, want := range map[string]string{
		"":                                    "must start with",
		"s3cr3t:token":                        "must start with",
		"https://example.com/%s3cr3t":         "malformed",
		"https:///s3cr3t":                     "names no host",
		"ntfy:///s3cr3t":                      "names no host",
		"ntfy://s3cr3t":                       "topic is required; write it as ntfy://HOST/TOPIC",
		"ntfy://example.com/pager?s3cr3t=1":   "not a valid config key",
		"ntfy://example.com/a?scheme=s3cr3t":  "names no host",
		"ntfy+s3cr3t://example.com/a":         "plus sign",
		"telegram://s3cr3t@telegram?chats=1":  "write it as telegram://",
		"gotify://example.com/s3cr3t":         "invalid gotify token",
		"generic://example.com?template=mine": "does not suit generic",
		"teams://?host=https://s3cr3t.com":    "invalid webhook URL format",
		"teams://?host=a?sp=run&sig=s3cr3t":   "percent-encode",
		"matrix://duty:s3cr3t@example.com":    "access token",
		"https://example.com:99999/s3cr3t":    "port",
		"pagerduty:///s3cr3t":                 "write it as pagerduty://",
		"smtp://duty:s3cr3t@example.com":      "smtp is not supported",
		"mqtt://example.com/s3cr3t":           "mqtt is not supported",

		ntfyURL + "?DisableTLSVerification=yes":                       "certificates are always checked",
		"https://hooks.slack.com/services/a/s3cr3t":                   "write the URL as slack://",
		"https://open.feishu.cn/open-apis/bot/v2/hook/s3cr3t":         "write the URL as lark://",
		"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=s3cr3t": "write the URL as wecom://",
	} {
		s := newFakeService(t, answering(http.StatusOK, "{}"))
		got := fmt.Sprint(s.Check(address))
		expect(t, address+": "+got, strings.Contains(got, want) && !strings.Contains(got, "s3cr3t"), true)
		err := s.post(address, page("critical"))
		expect(t, address, fmt.Sprint(err), got)
		expect(t, address, kindOf(err), "refused")
		expect(t, "requests", len(s.requests()), 0)
	}
}

func TestAPanicInShoutrrrIsAnError(t *testing.T) {
	broken := service{open: func(_ *exchange, address *url.URL, _ message) (sender, draft, error) { panic(address.String()) }}
	a := attempt{service: broken, message: newMessage(page("critical"), &url.URL{Scheme: "ntfy", Host: "s3cr3t"})}
	err := a.withSender(nil)
	expect(t, "error", fmt.Sprint(err), "it is malformed")
}

func TestCheckDoesNotConnect(t *testing.T) {
	s := newFakeService(t, answering(http.StatusOK, "{}"))
	expect(t, "webhook", s.Check(webhookURL), nil)
	expect(t, "service", s.Check(ntfyURL), nil)
	expect(t, "requests", len(s.requests()), 0)
}

func TestAWebhookIsNeverSentUnsigned(t *testing.T) {
	s := newFakeService(t, answering(http.StatusOK, ""))
	to := destination(webhookURL)
	to.SigningKey = nil
	expect(t, "error", fmt.Sprint(s.Post(t.Context(), to, page("critical"))), "the webhook has no key to sign with")
	expect(t, "requests", len(s.requests()), 0)
}
