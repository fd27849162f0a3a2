// Package mimemessage turns a mail into the MIME message that goes over the wire.
package mimemessage

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/mail"
	"strconv"
	"time"

	gomail "github.com/wneessen/go-mail"

	"rouse/shared/notify"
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
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(sender)
	message.ToMailAddress(recipient)
	message.Subject(encodeText(m.Subject))
	message.SetDateWithValue(now)
	message.SetMessageIDWithValue(rand.Text() + "@" + Domain(sender.Address))
	// These ask for no out-of-office replies; Exchange heeds only the second.
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetGenHeader("X-Auto-Response-Suppress", "OOF, AutoReply")
	if m.Alert != "" {
		message.SetGenHeader("X-Rouse-Alert", m.Alert)
		message.SetGenHeader("X-Rouse-Delivery", strconv.Itoa(m.Delivery))
	}
	message.SetBodyString(gomail.TypeTextPlain, m.Text)
	// Readers show the last part, even if it is empty.
	if m.HTML != "" {
		message.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	}
	var raw bytes.Buffer
	if _, err := message.WriteTo(&raw); err != nil {
		return nil, fmt.Errorf("composing the mail: %w", err)
	}
	return raw.Bytes(), nil
}
