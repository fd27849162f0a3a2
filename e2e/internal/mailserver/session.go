package mailserver

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	netmail "net/mail"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

type session struct {
	server *Server
	to     []string
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if s.server.Down.Load() {
		return &smtp.SMTPError{Code: 451, Message: "down for maintenance"}
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	received, err := parseMail(r)
	if err != nil {
		return err
	}
	// A mail to several people matches no test's address.
	received.To = strings.Join(s.to, ",")
	if err := s.server.keep(received); err != nil {
		return err
	}

	s.server.Gate.RLock()
	defer s.server.Gate.RUnlock()
	return nil
}

func (s *session) Reset() { s.to = nil }

func (s *session) Logout() error { return nil }

type passwordSession struct{ *session }

func (passwordSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s passwordSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, _ string) error {
		if s.server.Down.Load() {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func parseMail(r io.Reader) (parsed Mail, err error) {
	message, err := netmail.ReadMessage(r)
	if err != nil {
		return parsed, err
	}
	parsed.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return parsed, err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return parsed, err
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return parsed, nil
		} else if err != nil {
			return parsed, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return parsed, err
		}
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			parsed.HTML = string(content)
		} else {
			parsed.Text = string(content)
		}
	}
}
