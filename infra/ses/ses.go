// Package ses sends mail through Amazon SES and reads the bounces that SES
// reports.
package ses

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ses"
	"github.com/aws/aws-sdk-go-v2/service/ses/types"
	"github.com/aws/smithy-go"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

const sendTimeout = 8 * time.Second

// The tags that trace a bounce to its mail.
const (
	alertTag    = "rouse-alert"
	deliveryTag = "rouse-delivery"
)

// A Mailer is a notify.Mailer on SES.
type Mailer struct {
	client           *ses.Client
	from             *mail.Address
	configurationSet string
}

var _ notify.Mailer = (*Mailer)(nil)

// New returns a mailer that sends from a bare address. The configuration set
// decides where bounces are reported.
func New(client *ses.Client, from, configurationSet string) (*Mailer, error) {
	address, err := asciiAddress(from)
	if err != nil {
		return nil, fmt.Errorf("the sender: %w", err)
	}
	return &Mailer{client: client, from: &mail.Address{Name: "Rouse", Address: address}, configurationSet: configurationSet}, nil
}

// Send implements notify.Mailer.
func (m *Mailer) Send(ctx context.Context, message notify.Mail) (err error) {
	if message.To, err = asciiAddress(message.To); err != nil {
		return &notify.RefusedError{Reply: err.Error()}
	}
	raw, err := mimemessage.Compose(m.from, message, time.Now())
	if err != nil {
		return err
	}
	input := &ses.SendRawEmailInput{
		Source:               &m.from.Address,
		Destinations:         []string{message.To},
		RawMessage:           &types.RawMessage{Data: raw},
		ConfigurationSetName: &m.configurationSet,
	}
	if message.Alert != "" {
		input.Tags = []types.MessageTag{
			{Name: new(alertTag), Value: &message.Alert},
			{Name: new(deliveryTag), Value: new(strconv.Itoa(message.Delivery))},
		}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	// The engine retries, after it has checked that nobody has acknowledged.
	_, err = m.client.SendRawEmail(ctx, input, func(o *ses.Options) { o.Retryer = aws.NopRetryer{} })
	switch {
	case err == nil:
		return nil
	case m.refusesOnly(message.To, err):
		return &notify.RefusedError{Reply: reply(err).Error()}
	}
	return reply(err)
}

// refusesOnly reports whether SES objects to the recipient and to nothing else.
// It uses one code for an unverified sender and for the sandbox's unverified
// recipient, so only the addresses in its message tell them apart. In doubt it
// is an outage, which skips nobody.
func (m *Mailer) refusesOnly(recipient string, err error) bool {
	answer, ok := errors.AsType[smithy.APIError](err)
	if !ok || (answer.ErrorCode() != "MessageRejected" && answer.ErrorCode() != "InvalidParameterValue") {
		return false
	}
	message := answer.ErrorMessage()
	listIsCut := strings.HasSuffix(message, "...") || strings.HasSuffix(message, "…")
	return names(message, recipient) && !names(message, m.from.Address) && !listIsCut
}

func names(message, address string) bool {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" ,:<>\"\n", r) })
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(strings.Trim(word, "'."), address) })
}

// reply words an error for a timeline: what SES said, without the SDK's framing.
func reply(err error) error {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return fmt.Errorf("SES answered %s: %s", answer.ErrorCode(), answer.ErrorMessage())
	}
	return fmt.Errorf("cannot reach SES: %w", err)
}

// asciiAddress returns a bare address in the only form that SES takes.
func asciiAddress(address string) (string, error) {
	envelope, err := mimemessage.Envelope(address)
	switch {
	case err != nil:
		return "", err
	case !mimemessage.IsASCII(envelope):
		return "", fmt.Errorf("SES cannot carry %s, because the part before the @ is not ASCII", address)
	case !strings.Contains(mimemessage.Domain(envelope), "."):
		return "", fmt.Errorf("SES cannot carry %s, because the part after the @ is not a full domain name", address)
	}
	return envelope, nil
}
