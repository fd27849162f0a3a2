package smtp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/textproto"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/wneessen/go-mail/smtp"
)

// A mechanism is a way to sign in.
type mechanism struct {
	name  string
	start func(*server) smtp.Auth
}

// mechanisms are in order of preference.
var mechanisms = []mechanism{
	{"PLAIN", func(s *server) smtp.Auth { return smtp.PlainAuth("", s.user, s.password, s.host, s.loopback) }},
	{"LOGIN", func(s *server) smtp.Auth { return smtp.LoginAuth(s.user, s.password, s.host, s.loopback) }},
	{"CRAM-MD5", func(s *server) smtp.Auth { return smtp.CRAMMD5Auth(s.user, s.password) }},
}

// A mechanismError is a failed sign-in after which another mechanism is worth trying at once.
type mechanismError struct{ error }

// authFailures counts each mechanism's failures since it last worked. The one
// with the fewest goes next, so one that works is kept, and with a wrong
// password they take turns.
type authFailures struct {
	mu     sync.Mutex
	counts map[string]int
}

// next also reports whether the mechanism is without failures.
func (f *authFailures) next(offered []mechanism) (_ mechanism, promising bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	best := slices.MinFunc(offered, func(a, b mechanism) int { return f.counts[a.name] - f.counts[b.name] })
	return best, f.counts[best.name] == 0
}

func (f *authFailures) add(m mechanism) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.counts == nil {
		f.counts = map[string]int{}
	}
	f.counts[m.name]++
}

func (f *authFailures) clear(m mechanism) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.counts, m.name)
}

func (s *server) signIn(c *conn) error {
	if s.user == "" {
		return nil
	}
	offered, err := offeredMechanisms(c)
	if err != nil {
		return err
	}
	chosen, _ := s.authFailures.next(offered)
	c.allow(commandTimeout)
	err = c.client.Auth(chosen.start(s))
	if err == nil {
		s.authFailures.clear(chosen)
		return nil
	}
	err = c.failed(step(signingIn+" as "+s.user), s.redact(err))
	// A server that is busy or gone has said nothing about the mechanism.
	if c.broken || classify(err, "", "") != outage {
		return err
	}
	s.authFailures.add(chosen)
	if _, promising := s.authFailures.next(offered); promising {
		return mechanismError{err}
	}
	return err
}

func offeredMechanisms(c *conn) ([]mechanism, error) {
	_, offer := c.client.Extension("AUTH")
	names := strings.Fields(strings.ToUpper(offer))
	offered := slices.DeleteFunc(slices.Clone(mechanisms), func(m mechanism) bool { return !slices.Contains(names, m.name) })
	switch {
	case len(names) == 0:
		return nil, errors.New("it does not offer AUTH; check the port, or remove the user and password from the URL")
	case len(offered) == 0:
		return nil, &stepError{signingIn, fmt.Errorf("it offers %s, and Rouse needs PLAIN, LOGIN or CRAM-MD5", offer)}
	}
	return offered, nil
}

// redact removes the password from a reply that repeats what it was sent.
func (s *server) redact(err error) error {
	const hidden = "[password]"
	encode := base64.StdEncoding.EncodeToString
	hide := strings.NewReplacer(
		encode([]byte("\x00"+s.user+"\x00"+s.password)), hidden,
		encode([]byte(s.password)), hidden,
		s.password, hidden,
	).Replace
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return &textproto.Error{Code: reply.Code, Msg: hide(reply.Msg)}
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return errors.New(hide(explain(err)))
}
