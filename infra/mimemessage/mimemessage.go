// Package mimemessage turns a mail into the MIME message that goes over the wire.
package mimemessage

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"rouse/shared/notify"
)

const (
	plainType = "text/plain; charset=UTF-8"
	htmlType  = "text/html; charset=UTF-8"
	encoding  = "quoted-printable"
	// foldAt is the longest that a line with an encoded word may be (RFC 2047).
	foldAt = 76
)

// Compose returns the message, with CRLF line ends. It is ASCII unless an
// address has other characters before its @.
func Compose(from *mail.Address, m notify.Mail, now time.Time) ([]byte, error) {
	sender, err := normalize(from.String())
	if err != nil {
		return nil, fmt.Errorf("the sender %w", err)
	}
	recipient, err := normalize(m.To)
	if err != nil {
		return nil, fmt.Errorf("the recipient %w", err)
	}
	var w writer
	w.Grow(1024 + (len(m.Text)+len(m.HTML))*9/8)
	w.field("Date", now.Format(time.RFC1123Z))
	w.field("From", sender.String())
	w.field("To", recipient.String())
	w.field("Subject", encodeText(m.Subject))
	w.field("Message-ID", "<"+rand.Text()+"@"+Domain(sender.Address)+">")
	// These ask for no out-of-office replies; Exchange heeds only the second.
	w.field("Auto-Submitted", "auto-generated")
	w.field("X-Auto-Response-Suppress", "OOF, AutoReply")
	if m.Alert != "" {
		w.field("X-Rouse-Alert", m.Alert)
		w.field("X-Rouse-Delivery", strconv.Itoa(m.Delivery))
	}
	w.field("MIME-Version", "1.0")
	// Readers show the last part, even if it is empty.
	if m.HTML == "" {
		w.field("Content-Type", plainType)
		w.field("Content-Transfer-Encoding", encoding)
		w.WriteString("\r\n")
		encode(&w, m.Text)
	} else {
		w.alternatives(m.Text, m.HTML)
	}
	return w.Bytes(), nil
}

// A writer has no errors, since a buffer takes all that it is given.
type writer struct{ bytes.Buffer }

// field folds a value of one line between its words.
func (w *writer) field(name, value string) {
	start := w.Len()
	w.WriteString(name + ":")
	empty := w.Len()
	for word := range strings.SplitSeq(value, " ") {
		if word != "" && w.Len() > empty && w.Len()-start+1+len(word) > foldAt {
			w.WriteString("\r\n")
			start = w.Len()
		}
		w.WriteByte(' ')
		w.WriteString(word)
	}
	w.WriteString("\r\n")
}

func (w *writer) alternatives(text, html string) {
	parts := multipart.NewWriter(w)
	w.field("Content-Type", "multipart/alternative; boundary="+parts.Boundary())
	w.WriteString("\r\n")
	add := func(contentType, content string) {
		part, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {contentType}, "Content-Transfer-Encoding": {encoding}})
		encode(part, content)
	}
	add(plainType, text)
	add(htmlType, html)
	_ = parts.Close()
}

func encode(buffer io.Writer, content string) {
	encoder := quotedprintable.NewWriter(buffer)
	_, _ = io.WriteString(encoder, content)
	_ = encoder.Close()
}
