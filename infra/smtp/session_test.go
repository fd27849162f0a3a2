package smtp

import (
	"io"

	"github.com/emersion/go-sasl"
	gosmtp "github.com/emersion/go-smtp"
)

// A session is a relay's side of one dialogue.
type session struct {
	relay *relay
	conn  *gosmtp.Conn
	mail  received
	taken int
}

func (r *relay) NewSession(c *gosmtp.Conn) (gosmtp.Session, error) {
	s := &session{relay: r, conn: c, mail: received{helo: c.Hostname()}}
	_, s.mail.tls = c.TLSConnectionState()
	return s, s.ask("EHLO", c.Hostname())
}

func (s *session) ask(verb, argument string) error {
	if s.relay.answer == nil {
		return nil
	}
	return s.relay.answer(s, verb, argument)
}

func (s *session) AuthMechanisms() []string { return s.relay.mechanisms }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	if err := s.ask("AUTH", mechanism); err != nil {
		return nil, err
	}
	verify := func(_, user, given string) error {
		s.mail.signedIn = user == "rouse" && given == password
		if !s.mail.signedIn {
			return reply(535, "5.7.8 bad password "+given)
		}
		return nil
	}
	if mechanism == sasl.Login {
		return &loginServer{verify: verify}, nil
	}
	return sasl.NewPlainServer(verify), nil
}

func (s *session) Mail(from string, _ *gosmtp.MailOptions) error {
	switch {
	case s.relay.needsTLS && !s.mail.tls:
		return reply(530, "5.7.0 Must issue a STARTTLS command first")
	case s.relay.needsAuth && !s.mail.signedIn:
		return reply(530, "5.7.0 Authentication required")
	}
	return s.ask("MAIL", from)
}

func (s *session) Rcpt(to string, _ *gosmtp.RcptOptions) error {
	s.mail.to = to
	return s.ask("RCPT", to)
}

func (s *session) Data(r io.Reader) error {
	message, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	if err := s.ask("DATA", string(message)); err != nil {
		return err
	}
	s.taken++
	s.mail.message = string(message)
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
	s.relay.mails = append(s.relay.mails, s.mail)
	return nil
}

func (s *session) Reset() {}

func (s *session) Logout() error { return nil }

type loginServer struct {
	verify  sasl.PlainAuthenticator
	answers []string
}

func (l *loginServer) Next(response []byte) (challenge []byte, done bool, err error) {
	if response != nil {
		l.answers = append(l.answers, string(response))
	}
	if len(l.answers) < 2 {
		return []byte([]string{"Username:", "Password:"}[len(l.answers)]), false, nil
	}
	return nil, true, l.verify("", l.answers[0], l.answers[1])
}
