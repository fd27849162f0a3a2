package emulator

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ses"
)

// A Mail is a message that SES took.
type Mail struct {
	To, Subject, Text, HTML string
	Tags                    map[string]string
	At                      time.Time
}

// A mailbox holds the mail among the calls that have been looked at.
type mailbox struct {
	mu    sync.Mutex
	calls int
	taken []Mail
}

// Mail returns the messages that SES has taken, oldest first. Any goroutine may
// call it.
func (s *Stack) Mail() []Mail {
	box := &s.mailbox
	box.mu.Lock()
	defer box.mu.Unlock()
	for _, call := range s.Calls()[box.calls:] {
		box.calls++
		if call.Action != SendAction || !call.Done {
			continue
		}
		m, err := mailOf(call)
		if err != nil {
			s.t.Errorf("the mail to %s cannot be read: %v", m.To, err)
		}
		box.taken = append(box.taken, m)
	}
	return slices.Clone(box.taken)
}

func mailOf(call Call) (Mail, error) {
	form := call.form()
	m := Mail{To: form.Get("Destinations.member.1"), Tags: map[string]string{}, At: call.At}
	if form.Has("Destinations.member.2") {
		return m, errors.New("it goes to more than one person")
	}
	for i := 1; form.Has(fmt.Sprintf("Tags.member.%d.Name", i)); i++ {
		m.Tags[form.Get(fmt.Sprintf("Tags.member.%d.Name", i))] = form.Get(fmt.Sprintf("Tags.member.%d.Value", i))
	}
	err := m.read(base64.NewDecoder(base64.StdEncoding, strings.NewReader(form.Get("RawMessage.Data"))))
	return m, err
}

// AwaitMail waits until SES has taken count messages, and returns all so far.
func (s *Stack) AwaitMail(count int) []Mail {
	s.t.Helper()
	Await(s.t, fmt.Sprint(count, " mails"), func() bool { return len(s.Mail()) >= count })
	return s.Mail()
}

func (m *Mail) read(raw io.Reader) error {
	message, err := mail.ReadMessage(raw)
	if err != nil {
		return err
	}
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}
	mediaType, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if mediaType == "text/plain" {
		if message.Header.Get("Content-Transfer-Encoding") == "quoted-printable" {
			message.Body = quotedprintable.NewReader(message.Body)
		}
		content, err := io.ReadAll(message.Body)
		m.Text = string(content)
		return err
	}
	for parts := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			m.HTML = string(content)
		} else {
			m.Text = string(content)
		}
	}
}

func (s *Stack) verifySender() {
	s.t.Helper()
	_, err := ses.NewFromConfig(s.Config(Harness)).VerifyEmailIdentity(s.t.Context(), &ses.VerifyEmailIdentityInput{EmailAddress: new(s.Template.ref("Sender"))})
	must(s.t, err)
}

// BounceEvent is what SES publishes when the mail bounces. bounceType is
// Permanent, Transient (as for an out-of-office reply) or Undetermined.
func (m Mail) BounceEvent(bounceType, diagnostic string) string {
	tags := map[string][]string{}
	for name, value := range m.Tags {
		tags[name] = []string{value}
	}
	event, _ := json.Marshal(object{
		"eventType": "Bounce",
		"mail":      object{"destination": []string{m.To}, "tags": tags},
		"bounce": object{
			"bounceType": bounceType, "bounceSubType": "General",
			"bouncedRecipients": []object{{"emailAddress": m.To, "diagnosticCode": diagnostic}},
		},
	})
	return string(event)
}

// PublishMailEvent publishes a message where the template has SES publish its
// events. The function gets it a moment later.
func (s *Stack) PublishMailEvent(message string) {
	s.t.Helper()
	for _, id := range s.Template.Resources("AWS::SES::ConfigurationSetEventDestination") {
		var destination struct {
			EventDestination struct{ SnsDestination struct{ TopicARN string } }
		}
		s.Template.Properties(id, &destination)
		s.sns("Publish", url.Values{"TopicArn": {destination.EventDestination.SnsDestination.TopicARN}, "Message": {message}})
	}
}

func (s *Stack) createTopics() {
	s.t.Helper()
	for _, id := range s.Template.Resources("AWS::SNS::Topic") {
		s.sns("CreateTopic", url.Values{"Name": {s.Template.Name(id)}})
	}
}

func (s *Stack) subscribe(topic, function string) {
	s.t.Helper()
	s.sns("Subscribe", url.Values{"TopicArn": {topic}, "Protocol": {"lambda"}, "Endpoint": {s.Template.attribute(function + ".Arn")}})
}

func (s *Stack) sns(action string, form url.Values) {
	s.t.Helper()
	form.Set("Action", action)
	form.Set("Version", "2010-03-31")
	_, _, err := s.kumo.post("sns", "/", "application/x-www-form-urlencoded", []byte(form.Encode()))
	must(s.t, err)
}
