// Package ses sends mail through Amazon SES and reads the bounces that SES
// reports.
package ses

import (
	"context"
	"errors"
	"fmt"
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

const (
	// sendTimeout is long, because a send that is given up may still arrive, and
	// SES cannot tell that the next attempt is the same mail.
	sendTimeout  = 30 * time.Second
	quotaTimeout = 3 * time.Second
)

// The tags that trace a bounce to its mail.
const (
	alertTag    = "rouse-alert"
	deliveryTag = "rouse-delivery"
	digestTag   = "rouse-digest"
)

// A Mailer is a notify.Mailer on SES.
type Mailer struct {
	client           *ses.Client
	from             mimemessage.Address
	configurationSet string
}

var (
	_ notify.Mailer = (*Mailer)(nil)
	_ notify.Quota  = (*Mailer)(nil)
)

// New returns a mailer that sends from a bare address. The configuration set
// decides where bounces are reported.
func New(client *ses.Client, from, configurationSet string) (*Mailer, error) {
	address, err := asciiAddress(from)
	if err != nil {
		return nil, fmt.Errorf("the sender: %w", err)
	}
	return &Mailer{client: client, from: address.Named("Rouse"), configurationSet: configurationSet}, nil
}

// Send implements notify.Mailer.
func (m *Mailer) Send(ctx context.Context, message notify.Mail) error {
	to, err := asciiAddress(message.To)
	if err != nil {
		return &notify.RefusedError{Reply: err.Error()}
	}
	raw, err := mimemessage.Compose(m.from, to, message, time.Now())
	if err != nil {
		return err
	}
	input := &ses.SendRawEmailInput{
		Source:               &m.from.Envelope,
		Destinations:         []string{to.Envelope},
		RawMessage:           &types.RawMessage{Data: raw},
		ConfigurationSetName: &m.configurationSet,
		Tags:                 tags(message),
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	// The engine retries, after it has checked that nobody has acknowledged.
	_, err = m.client.SendRawEmail(ctx, input, noRetries)
	switch {
	case err == nil:
		return nil
	case exceedsRate(err):
		return &notify.ThrottledError{Reply: reply(err).Error()}
	case m.refusesOnly(to.Envelope, err):
		return &notify.RefusedError{Reply: reply(err).Error()}
	}
	return reply(err)
}

// SendRate implements notify.Quota.
func (m *Mailer) SendRate(ctx context.Context) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, quotaTimeout)
	defer cancel()
	quota, err := m.client.GetSendQuota(ctx, nil, noRetries)
	switch {
	case err != nil:
		return 0, reply(err)
	case quota.MaxSendRate <= 0:
		return 0, errors.New("SES names no sending rate")
	}
	return quota.MaxSendRate, nil
}

func noRetries(o *ses.Options) { o.Retryer = aws.NopRetryer{} }

func tags(message notify.Mail) []types.MessageTag {
	switch {
	case message.Alert != "":
		return []types.MessageTag{
			{Name: new(alertTag), Value: new(message.Alert)},
			{Name: new(deliveryTag), Value: new(strconv.Itoa(message.Delivery))},
		}
	case message.Digest != "":
		return []types.MessageTag{{Name: new(digestTag), Value: new(message.Digest)}}
	}
	return nil
}

// exceedsRate leaves out the daily quota, which has the same code. That stops
// all mail for hours, whatever the pace, so it is an outage.
func exceedsRate(err error) bool {
	answer, ok := errors.AsType[smithy.APIError](err)
	return ok && strings.HasPrefix(answer.ErrorCode(), "Throttling") && !strings.Contains(strings.ToLower(answer.ErrorMessage()), "daily")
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
	return names(message, recipient) && !names(message, m.from.Envelope) && !listIsCut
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

// asciiAddress parses an address, and checks that SES can carry it.
func asciiAddress(address string) (mimemessage.Address, error) {
	parsed, err := mimemessage.ParseAddress(address)
	switch {
	case err != nil:
		return parsed, err
	case !mimemessage.IsASCII(parsed.Envelope):
		return parsed, fmt.Errorf("SES cannot carry %s, because the part before the @ is not ASCII", address)
	case !strings.Contains(mimemessage.Domain(parsed.Envelope), "."):
		return parsed, fmt.Errorf("SES cannot carry %s, because the part after the @ is not a full domain name", address)
	}
	return parsed, nil
}
