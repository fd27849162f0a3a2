package smtp

import (
	"net/mail"
	"strings"
	"testing"
)

func TestURLGivesAddressAndEncryption(t *testing.T) {
	for rawURL, want := range map[string]struct {
		address    string
		encryption encryption
	}{
		"smtp://mail.example.com":                          {"mail.example.com:25", startTLS},
		"smtp://me@example.com:p@ss:@mail.example.com:587": {"mail.example.com:587", startTLS},
		"smtps://mail.bücher.example":                      {"mail.xn--bcher-kva.example:465", implicitTLS},
		"smtp://[::1]:1025":                                {"[::1]:1025", startTLSIfOffered},
		"smtp://localhost.example.com":                     {"localhost.example.com:25", startTLS},
		"smtp://me:pass@127.0.0.2?tls=off":                 {"127.0.0.2:25", noTLS},
	} {
		s, err := parseURL(rawURL)
		if err != nil || s.address != want.address || s.encryption != want.encryption {
			t.Errorf("%s: got %+v, %v", rawURL, s, err)
		}
	}
}

func TestBadURLIsExplainedWithoutItsPassword(t *testing.T) {
	const at = "me:hunter2@mail.example.com"
	for rawURL, saying := range map[string]string{
		"":                                       "not of the form",
		at:                                       "not of the form",
		"https://" + at:                          "not of the form",
		"smtp://me:hunter2":                      "not of the form",
		"smtp://me:hunter2/x@mail.example.com":   "%2F",
		"smtp://me:1/hunter2@mail.example.com":   "%2F",
		"smtp://me:1?hunter2@mail.example.com":   "%3F",
		"smtp://me:1#hunter2@mail.example.com":   "%23",
		"smtp://me:hunter2%@mail.example.com":    "%25",
		"smtp://hunter2@mail.example.com":        "both a user and a password",
		"smtp://" + at + ":99999":                "port",
		"smtp://" + at + "?tls=off":              "password unencrypted",
		"smtps://" + at + "?tls=off":             "both smtps:// and tls=off",
		"smtp://" + at + "?tls=false":            "only tls=off or tls=legacy",
		"smtp://" + at + "?password=hunter2":     `unknown option "password"`,
		"smtp://" + at + "?helo=a&helo=b":        "exactly one value for helo",
		"smtp://" + at + "?helo=a%0D%0AQUIT":     "helo",
		"smtp://" + at + "?helo=a;ca=b":          "NAME=VALUE",
		"smtp://" + at + "?ca=testdata/none.pem": "none.pem",
		"smtp://" + at + "?ca=url.go":            "no PEM certificate",
	} {
		_, err := New(rawURL, sender)
		if err == nil || !strings.Contains(err.Error(), saying) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v, want an error that says %q", rawURL, err, saying)
		}
	}
	if _, err := New("smtp://localhost", &mail.Address{Address: "rouse@"}); err == nil {
		t.Error("a sender without a domain was accepted")
	}
}
