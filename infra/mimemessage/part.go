package mimemessage

import (
	"io"
	"strings"

	gomail "github.com/wneessen/go-mail"
)

// maxLine is the longest line that SMTP carries (RFC 5321).
const maxLine = 998

// addPart encodes content only if it must, since quoted-printable doubles the
// time that a message takes to compose. go-mail calls an unencoded part 8bit; it
// encodes one that is called 7bit, and does not say so.
func addPart(message *gomail.Msg, contentType gomail.ContentType, content string) {
	encoding := gomail.EncodingQP
	if !needsEncoding(content) {
		encoding, content = gomail.NoEncoding, strings.ReplaceAll(content, "\n", "\r\n")
	}
	write := func(w io.Writer) (int64, error) {
		n, err := io.WriteString(w, content)
		return int64(n), err
	}
	message.AddAlternativeWriter(contentType, write, gomail.WithPartEncoding(encoding))
}

func needsEncoding(content string) bool {
	for line := range strings.SplitSeq(content, "\n") {
		// A line that starts with a dot gains another on the way.
		if len(line) >= maxLine {
			return true
		}
		for _, b := range []byte(line) {
			if b < ' ' || b > '~' {
				return true
			}
		}
	}
	return false
}
