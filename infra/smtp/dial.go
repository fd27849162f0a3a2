package smtp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/textproto"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"rouse/infra/mimemessage"
)

// dialTimeout bounds everything up to a connection that is ready for mail.
const dialTimeout = 10 * time.Second

var (
	errNoAnswer   = fmt.Errorf("no answer within %v", dialTimeout)
	errNoStartTLS = errors.New("it does not offer STARTTLS; use smtps:// if it has a TLS port, " +
		"or add ?tls=off to the URL to send unencrypted")
)

// dial returns a connection that is greeted, encrypted and signed in.
func (s *server) dial(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, dialTimeout, errNoAnswer)
	defer cancel()
	socket, err := s.connect(ctx)
	if err != nil {
		return nil, &stepError{connecting, cmp.Or(context.Cause(ctx), err)}
	}
	c := &conn{socket: socket}
	if err := c.during(ctx, s.open); err != nil {
		socket.Close()
		return nil, s.advise(err)
	}
	return c, nil
}

// connectTCP makes sure of "localhost", which DNS could point anywhere.
func (s *server) connectTCP(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if peer, _ := netip.ParseAddrPort(address); s.loopback && !peer.Addr().IsLoopback() {
			return fmt.Errorf("%s is not this machine", s.host)
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", s.address)
}

func (s *server) open(c *conn) (err error) {
	stream := c.socket
	if s.encryption == implicitTLS {
		stream = tls.Client(stream, s.tls)
	}
	if c.client, err = smtp.NewClient(stream, s.host); err != nil {
		return &stepError{greeting, err}
	}
	if err := c.client.Hello(s.helo); err != nil {
		return &stepError{step("EHLO " + s.helo), err}
	}
	if err := s.startTLS(c); err != nil {
		return err
	}
	return s.signIn(c)
}

func (s *server) startTLS(c *conn) error {
	switch offered := c.offers("STARTTLS"); {
	case s.encryption == startTLS && !offered:
		return errNoStartTLS
	case s.encryption == implicitTLS || s.encryption == noTLS || !offered:
		return nil
	}
	err := c.client.StartTLS(s.tls)
	// A local relay may offer TLS and then find that it has no certificate.
	if err == nil || s.encryption == startTLSIfOffered && replyCode(err) == 454 {
		return nil
	}
	return &stepError{"STARTTLS", err}
}

func (s *server) signIn(c *conn) error {
	if s.user == "" {
		return nil
	}
	_, offer := c.client.Extension("AUTH")
	var mechanism smtp.Auth
	switch offered := strings.Fields(strings.ToUpper(offer)); {
	case slices.Contains(offered, "PLAIN"):
		mechanism = smtp.PlainAuth("", s.user, s.password, s.host, s.loopback)
	case slices.Contains(offered, "LOGIN"):
		mechanism = smtp.LoginAuth(s.user, s.password, s.host, s.loopback)
	case slices.Contains(offered, "CRAM-MD5"):
		mechanism = smtp.CRAMMD5Auth(s.user, s.password)
	case len(offered) == 0:
		return errors.New("it does not offer AUTH; check the port, or remove the user and password from the URL")
	default:
		return &stepError{"AUTH", fmt.Errorf("it offers %s, and Rouse needs PLAIN, LOGIN or CRAM-MD5", offer)}
	}
	if err := c.client.Auth(mechanism); err != nil {
		return &stepError{step("AUTH as " + s.user), s.redact(err)}
	}
	return nil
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
	return errors.New(hide(explain(err)))
}

// advise adds the remedy for the usual mistakes in a URL.
func (s *server) advise(err error) error {
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	failed, _ := errors.AsType[*stepError](err)
	switch {
	case unknownAuthority:
		return fmt.Errorf("%w; to trust a private authority, add ?ca=FILE to the URL", err)
	case notTLS && s.encryption == implicitTLS:
		return fmt.Errorf("%w; for a port that uses STARTTLS, write smtp://", err)
	case errors.Is(err, errNoAnswer) && failed != nil && failed.step == greeting && s.encryption != implicitTLS:
		return fmt.Errorf("%w; for a port that starts with TLS, such as 465, write smtps://", err)
	}
	return err
}

// heloName is the name to greet with. Many relays refuse "localhost", and a name
// without a dot, which is all that a container has.
func heloName(host, senderDomain string) string {
	host = strings.ToLower(host)
	isReal := func(name string) bool {
		return name != "" && mimemessage.IsASCII(name) && name != "localhost" && !strings.HasPrefix(name, "localhost.")
	}
	for _, name := range []string{host, strings.ToLower(senderDomain)} {
		if isReal(name) && strings.Contains(name, ".") {
			return name
		}
	}
	if isReal(host) {
		return host
	}
	return "[127.0.0.1]"
}
