package ses_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	awsses "github.com/aws/aws-sdk-go-v2/service/ses"

	"rouse/e2e/emulator"
	"rouse/infra/ses"
	"rouse/shared/notify"
)

// An account fakes SES in the states that no emulator has.
type account struct {
	paused      bool
	quota, sent int
	rate        float64
	calls       int
	verified    []string
	pending     []string
	// code and message fail every call.
	code, message string
	sends         []url.Values
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	action, result := r.FormValue("Action"), ""
	a.calls++
	switch action {
	case "SendRawEmail":
		a.sends = append(a.sends, r.Form)
	case "GetAccountSendingEnabled":
		result = fmt.Sprintf("<Enabled>%t</Enabled>", !a.paused)
	case "GetSendQuota":
		result = fmt.Sprintf("<Max24HourSend>%d</Max24HourSend><SentLast24Hours>%d</SentLast24Hours>", a.quota, a.sent)
		result += fmt.Sprintf("<MaxSendRate>%g</MaxSendRate>", a.rate)
	case "GetIdentityVerificationAttributes":
		result = "<VerificationAttributes>" + a.identities(r.Form) + "</VerificationAttributes>"
	}
	if a.code != "" || r.Form.Has("Identities.member.101") {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message><![CDATA[%s]]></Message></Error></ErrorResponse>", a.code, a.message)
		return
	}
	fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", action, result)
}

func (a *account) identities(asked url.Values) (entries string) {
	const entry = "<entry><key>%s</key><value><VerificationStatus>%s</VerificationStatus></value></entry>"
	for _, values := range asked {
		if slices.Contains(a.verified, values[0]) {
			entries += fmt.Sprintf(entry, values[0], "Success")
		} else if slices.Contains(a.pending, values[0]) {
			entries += fmt.Sprintf(entry, values[0], "Pending")
		}
	}
	return entries
}

func (a *account) mailer(t *testing.T) *ses.Mailer {
	t.Helper()
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	mailer, err := ses.New(awsses.NewFromConfig(emulator.Endpoint(server.URL).Config("Test")), "rouse@mail.example.com", "pages")
	if err != nil {
		t.Fatal(err)
	}
	return mailer
}

func TestMailGoesToOnePersonWithItsTags(t *testing.T) {
	a := &account{}
	err := a.mailer(t).Send(t.Context(), notify.Mail{To: "duty@bücher.example", Subject: "disk full", Text: "look", Alert: "01ABC", Delivery: 7})
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]string{
		"Source": "rouse@mail.example.com", "ConfigurationSetName": "pages",
		"Destinations.member.1": "duty@xn--bcher-kva.example", "Destinations.member.2": "",
		"Tags.member.1.Value": "01ABC", "Tags.member.2.Value": "7",
	} {
		if got := a.sends[0].Get(field); got != want {
			t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
	if raw, _ := base64.StdEncoding.DecodeString(a.sends[0].Get("RawMessage.Data")); !strings.Contains(string(raw), "Subject: disk full\r\n") {
		t.Errorf("the message is\n%s", raw)
	}
}

func TestOnlyARefusalOfTheRecipientIsPermanent(t *testing.T) {
	const unverified = "Email address is not verified. The following identities failed the check in region US-EAST-1: "
	for _, c := range []struct {
		code, message string
		refused       bool
	}{
		{"MessageRejected", unverified + "duty@example.com", true},
		{"InvalidParameterValue", "Invalid email address 'duty@example.com'.", true},
		{"MessageRejected", unverified + "rouse@mail.example.com", false},
		{"MessageRejected", unverified + "duty@example.com, Rouse <rouse@mail.example.com>", false},
		{"MessageRejected", unverified + "duty@example.com, ...", false},
		{"MessageRejected", unverified + "off-duty@example.com", false},
		{"MessageRejected", "Sending suspended for this account.", false},
		{"InvalidParameterValue", "Illegal header", false},
		{"Throttling", "Maximum sending rate exceeded.", false},
		{"Throttling", "Daily message quota exceeded.", false},
		{"AccountSendingPausedException", "Email sending is disabled for your account.", false},
		{"ConfigurationSetDoesNotExist", "Configuration set <pages> does not exist.", false},
		{"AccessDenied", "not authorized to perform ses:SendRawEmail on resource: duty@example.com", false},
	} {
		a := &account{code: c.code, message: c.message}
		err := a.mailer(t).Send(t.Context(), notify.Mail{To: "duty@example.com"})
		_, refused := errors.AsType[*notify.RefusedError](err)
		if err == nil || refused != c.refused || !strings.Contains(err.Error(), c.message) || len(a.sends) != 1 {
			t.Errorf("%s, %s: after %d attempts, refused is %t and the error is %v", c.code, c.message, len(a.sends), refused, err)
		}
	}
}

func TestOnlyTheSendingRateThrottles(t *testing.T) {
	for _, c := range []struct {
		code, message string
		throttled     bool
	}{
		{"Throttling", "Maximum sending rate exceeded.", true},
		{"ThrottlingException", "Rate exceeded", true},
		{"Throttling", "Daily message quota exceeded.", false},
		{"ServiceUnavailable", "Try again.", false},
	} {
		a := &account{code: c.code, message: c.message}
		err := a.mailer(t).Send(t.Context(), notify.Mail{To: "duty@example.com"})
		if _, throttled := errors.AsType[*notify.ThrottledError](err); err == nil || throttled != c.throttled || a.calls != 1 {
			t.Errorf("%s: after %d attempts, got %T %v", c.message, a.calls, err, err)
		}
	}
}

func TestSendRateIsAskedForOnce(t *testing.T) {
	for a, want := range map[*account]float64{{rate: 14}: 14, {rate: -1}: 0, {code: "Throttling"}: 0} {
		rate, err := a.mailer(t).SendRate(t.Context())
		if rate != want || (err != nil) != (want == 0) || a.calls != 1 {
			t.Errorf("%+v: got %v, %v", a, rate, err)
		}
	}
}

func TestBounceOfADigestNamesIt(t *testing.T) {
	a := &account{}
	if err := a.mailer(t).Send(t.Context(), notify.Mail{To: "duty@example.com", Digest: "01DEF"}); err != nil {
		t.Fatal(err)
	}
	const event = `{"eventType": "Bounce", "bounce": {"bounceType": "Permanent"}, "mail": {"tags": {%q: [%q]}}}`
	got, ok := ses.ParseBounce(fmt.Sprintf(event, a.sends[0].Get("Tags.member.1.Name"), a.sends[0].Get("Tags.member.1.Value")))
	if !ok || got.Digest != "01DEF" || got.Alert != "" {
		t.Errorf("got %+v, %t", got, ok)
	}
}

func TestAddressThatSESCannotCarryIsRefused(t *testing.T) {
	for _, address := range []string{"jörg@example.com", "root@localhost", "duty@example.com\r\nBcc: other@example.com"} {
		a := &account{}
		err := a.mailer(t).Send(t.Context(), notify.Mail{To: address})
		if _, refused := errors.AsType[*notify.RefusedError](err); !refused || len(a.sends) > 0 {
			t.Errorf("%q: %d sends and the error %v", address, len(a.sends), err)
		}
	}
}

func TestExamine(t *testing.T) {
	domain := []string{"example.com"}
	var many []string
	for i := range 150 {
		many = append(many, fmt.Sprintf("person%d@example.com", i))
	}
	for name, c := range map[string]struct {
		account    account
		recipients []string
		want       []string
	}{
		"verified by a parent domain": {account{quota: 50000, verified: domain}, []string{"duty@other.example"}, nil},
		"verified by address":         {account{quota: -1, verified: []string{"rouse@mail.example.com"}}, nil, nil},
		"verification pending":        {account{quota: 50000, pending: domain}, nil, []string{"FAIL sender: rouse@mail.example.com is not verified"}},
		"paused":                      {account{quota: 50000, verified: domain, paused: true}, nil, []string{"FAIL SES account: sending is paused"}},
		"quota nearly used":           {account{quota: 1000, sent: 800, verified: domain}, nil, []string{"WARN SES quota: 800 of 1000"}},
		"quota used":                  {account{quota: 1000, sent: 1000, verified: domain}, nil, []string{"FAIL SES quota: 1000 of 1000"}},
		"impossible address":          {account{quota: 50000, verified: domain}, []string{"jörg@example.com"}, []string{"FAIL recipient: SES cannot carry jörg"}},
		"sandbox": {
			account{quota: 200, verified: []string{"example.com", "known@other.example"}},
			append(many, "known+pager@other.example", "stranger@other.example"),
			[]string{"WARN SES sandbox", "FAIL recipient: stranger@other.example"},
		},
		"no access": {
			account{code: "AccessDenied", message: "not authorized"}, nil,
			[]string{"FAIL SES account: SES answered AccessDenied", "FAIL SES quota", "FAIL sender"},
		},
	} {
		var got []string
		for _, f := range c.account.mailer(t).Examine(t.Context(), c.recipients) {
			if f.Verdict != notify.OK {
				got = append(got, fmt.Sprintf("%s %s: %s", f.Verdict, f.Subject, f.Detail))
			}
		}
		if !slices.EqualFunc(got, c.want, strings.HasPrefix) {
			t.Errorf("%s: found %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyPermanentBouncesOfAlertsCount(t *testing.T) {
	const tags = `"mail": {"tags": {"ses:configuration-set": ["pages"], "rouse-alert": ["01ABC"], "rouse-delivery": ["7"]}}`
	bounce := func(bounceType, subType, recipient string) string {
		return fmt.Sprintf(`{"eventType": "Bounce", "bounce": {"bounceType": %q, "bounceSubType": %q, "bouncedRecipients": [%s]}, %s}`, bounceType, subType, recipient, tags)
	}
	for message, reason := range map[string]string{
		bounce("Permanent", "General", `{"diagnosticCode": "smtp; 550 user unknown"}`): "550 user unknown",
		bounce("Permanent", "OnAccountSuppressionList", "{}"):                          "suppression list",
		bounce("Permanent", "NoEmail", "{}"):                                           "NoEmail",
		bounce("Transient", "General", "{}"):                                           "",
		bounce("Undetermined", "Undetermined", "{}"):                                   "",
		`{"eventType": "Delivery", ` + tags + `}`:                                      "",
		`{"eventType": "Bounce", "bounce": {"bounceType": "Permanent"}, "mail": {}}`:   "",
		"Successfully validated SNS topic for Amazon SES event publishing.":            "",
	} {
		got, ok := ses.ParseBounce(message)
		if ok != (reason != "") || (ok && (got.Alert != "01ABC" || got.Delivery != 7 || !strings.Contains(got.Reason, reason))) {
			t.Errorf("%s\ngave %+v, %t", message, got, ok)
		}
	}
}
