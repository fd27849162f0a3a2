package mimemessage_test

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"
	"time"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

var (
	rouse = &mail.Address{Name: "Rouse", Address: "rouse@example.com"}
	now   = time.Date(2026, 10, 1, 3, 4, 5, 0, time.UTC)
)

func TestHeader(t *testing.T) {
	from := &mail.Address{Name: "Rouse, Köln", Address: "rouse@bücher.example"}
	page := notify.Mail{To: "duty@münchen.example", Subject: "disk full", Text: "x", Alert: "01ABC", Delivery: 3}
	header := compose(t, from, page).Header
	for name, want := range map[string]string{
		"To":               "<duty@xn--mnchen-3ya.example>",
		"Subject":          "disk full",
		"Date":             "Thu, 01 Oct 2026 03:04:05 +0000",
		"Auto-Submitted":   "auto-generated",
		"MIME-Version":     "1.0",
		"X-Rouse-Alert":    "01ABC",
		"X-Rouse-Delivery": "3",
	} {
		if got := header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	sender, err := mail.ParseAddress(header.Get("From"))
	if err != nil || *sender != (mail.Address{Name: from.Name, Address: "rouse@xn--bcher-kva.example"}) {
		t.Errorf("From is %v, %v", sender, err)
	}
	id := header.Get("Message-ID")
	if !strings.HasSuffix(id, "@xn--bcher-kva.example>") || id == compose(t, from, page).Header.Get("Message-ID") {
		t.Errorf("Message-ID %s is not unique on the sender's domain", id)
	}
}

func TestMailsOfAnAlertShareAThread(t *testing.T) {
	names := [4]string{"Message-ID", "In-Reply-To", "References", "X-Rouse-Digest"}
	for _, c := range []struct {
		mail notify.Mail
		want [4]string
	}{
		{notify.Mail{ID: "A.1", Alert: "A"}, [4]string{"<A.1@example.com>", "", "<alert.A@example.com>", ""}},
		{
			notify.Mail{ID: "A.2", InReplyTo: "A.1", Alert: "A"},
			[4]string{"<A.2@example.com>", "<A.1@example.com>", "<alert.A@example.com> <A.1@example.com>", ""},
		},
		{notify.Mail{ID: "D", Digest: "D"}, [4]string{"<D@example.com>", "", "", "D"}},
	} {
		c.mail.To = "duty@example.com"
		header := compose(t, rouse, c.mail).Header
		for i, name := range names {
			if got := header.Get(name); got != c.want[i] {
				t.Errorf("%s of %s is %q, want %q", name, c.mail.ID, got, c.want[i])
			}
		}
	}
}

func TestSubjectReadsAsOneLine(t *testing.T) {
	subjects := map[string]string{
		"größe 磁盘\nfull":                   "größe 磁盘 full",
		"full\r\nBcc: someone@example.com": "full Bcc: someone@example.com",
		"bad \xff byte":                    "bad \uFFFD byte",
	}
	for _, same := range []string{
		"", "=?utf-8?q?not_encoded?=", strings.Repeat("x", 900), strings.Repeat("x", 1024), strings.Repeat("é", 1024),
		"a" + strings.Repeat("🔥", 1023), strings.Repeat("word ", 204) + "end",
	} {
		subjects[same] = same
	}
	for subject, want := range subjects {
		header := compose(t, rouse, notify.Mail{To: "duty@example.com", Subject: subject}).Header
		got, err := new(mime.WordDecoder).DecodeHeader(header.Get("Subject"))
		if err != nil || got != want || header.Get("Bcc") != "" {
			t.Errorf("subject %.40q reads as %.40q, %v", subject, got, err)
		}
	}
}

func TestPartsComeBackWhole(t *testing.T) {
	for _, content := range []string{
		"größe=磁盘 \n.\n--\n" + strings.Repeat("long", 1000) + "\nhttps://rouse.example.com/a/token",
		"plain=3D \n.\n--\nend=\n", strings.Repeat("x", 994), strings.Repeat("x", 999), "nul\x00", "one\r\ntwo\rthree",
	} {
		want := strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n").Replace(content)
		got := parts(t, compose(t, rouse, notify.Mail{To: "duty@example.com", Text: content, HTML: "<p>" + content}))
		if len(got) != 2 || got[0] != "text/plain; charset=UTF-8: "+want || got[1] != "text/html; charset=UTF-8: <p>"+want {
			t.Errorf("the parts are %.100q", got)
		}
	}
	if got := compose(t, rouse, notify.Mail{To: "duty@example.com", Text: "x"}).Header.Get("Content-Type"); !strings.HasPrefix(got, "text/plain") {
		t.Errorf("without HTML, the type is %q", got)
	}
}

func TestEnvelope(t *testing.T) {
	for address, want := range map[string]string{
		"Duty+db@Example.com":       "Duty+db@Example.com",
		"Rouse <rouse@example.com>": "rouse@example.com",
		"duty@MÜNCHEN.example":      "duty@xn--mnchen-3ya.example",
		`"on call"@example.com`:     `"on call"@example.com`,
		"jörg@example.com":          "jörg@example.com",
		"root@localhost":            "root@localhost",
	} {
		if got, err := mimemessage.ParseAddress(address); got.Envelope != want {
			t.Errorf("%s: got %q, %v; want %q", address, got.Envelope, err, want)
		}
	}
}

func TestBadAddressesAreRefused(t *testing.T) {
	for _, address := range []string{
		"", "duty", "a@example.com, b@example.com", "a@example.com\r\nBcc: b@example.com",
		"a@ü_.example", strings.Repeat("a", 250) + "@example.com",
	} {
		if got, err := mimemessage.ParseAddress(address); err == nil {
			t.Errorf("%.40q was read as %q", address, got.Envelope)
		}
	}
}

func BenchmarkCompose(b *testing.B) {
	page := notify.Mail{
		To: "duty@example.com", Subject: "disk full",
		Text: strings.Repeat("The check postgres on db1 failed and so on.\n", 15),
		HTML: strings.Repeat("<tr><td style=\"padding:4px;color:#333\">The check postgres on db1</td></tr>\n", 40),
	}
	from := parse(b, rouse.String())
	b.ReportAllocs()
	for b.Loop() {
		if _, err := mimemessage.Compose(from, parse(b, page.To), page, now); err != nil {
			b.Fatal(err)
		}
	}
}

func parse(t testing.TB, address string) mimemessage.Address {
	parsed, err := mimemessage.ParseAddress(address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// compose also checks that any mail server could carry the message.
func compose(t *testing.T, from *mail.Address, m notify.Mail) *mail.Message {
	t.Helper()
	raw, err := mimemessage.Compose(parse(t, from.String()), parse(t, m.To), m, now)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(raw), "\r\n") {
		limit := 998
		if strings.Contains(line, "=?utf-8?") {
			limit = 76
		}
		if len(line) > limit || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("a line of %d bytes cannot be carried: %.100q", len(line), line)
		}
	}
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// parts returns each part's type and decoded content.
func parts(t *testing.T, message *mail.Message) (all []string) {
	t.Helper()
	mediaType, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if mediaType != "multipart/alternative" {
		t.Fatalf("the type is %q, %v", mediaType, err)
	}
	reader := multipart.NewReader(message.Body, params["boundary"])
	for part, err := reader.NextPart(); err != io.EOF; part, err = reader.NextPart() {
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(part)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, part.Header.Get("Content-Type")+": "+string(content))
	}
	return all
}
