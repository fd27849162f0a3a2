package smtp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"rouse/infra/mimemessage"
)

const connectTimeout = 10 * time.Second

var errNoStartTLS = errors.New("it does not offer STARTTLS; use smtps:// if it has a TLS port, " +
	"or add ?tls=off to the URL to send unencrypted")

// dial returns a connection that is greeted, encrypted and signed in. Each
// mechanism that it tries takes a connection, since go-mail quits after a failed one.
func (s *server) dial(ctx context.Context) (*conn, error) {
	for {
		c, err := s.dialOnce(ctx)
		if _, again := errors.AsType[mechanismError](err); !again {
			return c, err
		}
	}
}

func (s *server) dialOnce(ctx context.Context) (*conn, error) {
	connectCtx, cancel := context.WithTimeoutCause(ctx, connectTimeout, timeoutError(connectTimeout))
	defer cancel()
	socket, err := s.connect(connectCtx)
	if err != nil {
		return nil, &stepError{connecting, cmp.Or(context.Cause(connectCtx), err)}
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
	c.allow(commandTimeout)
	if c.client, err = smtp.NewClient(stream, s.host); err != nil {
		return c.failed(greeting, err)
	}
	s.greeted.Store(true)
	c.allow(commandTimeout)
	if err := c.client.Hello(s.helo); err != nil {
		return c.failed(step("EHLO "+s.helo), err)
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
	c.allow(commandTimeout)
	err := c.client.StartTLS(s.tls)
	// A local relay may offer TLS and then find that it has no certificate.
	if err == nil || s.encryption == startTLSIfOffered && replyCode(err) == 454 {
		return nil
	}
	return c.failed(startingTLS, err)
}

// advise adds the remedy for the usual mistakes in a URL.
func (s *server) advise(err error) error {
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case unknownAuthority:
		return fmt.Errorf("%w; to trust a private authority, add ?ca=FILE to the URL", err)
	case notTLS && s.encryption == implicitTLS:
		return fmt.Errorf("%w; for a port that uses STARTTLS, write smtp://", err)
	case s.mayExpectTLS(err):
		return fmt.Errorf("%w; the server may be slow, or the port may start with TLS, as 465 does, and need smtps://", err)
	case mayNeedLegacyTLS(err) && s.tls.CipherSuites == nil:
		return fmt.Errorf("%w; if the server has only RSA key exchange or TLS before 1.2, "+
			"turn on TLS 1.2 with ECDHE there, or add ?tls=legacy to the URL", err)
	}
	return err
}

// mayExpectTLS reports a port that has never greeted. One that starts with TLS
// waits for the client, until either side gives up.
func (s *server) mayExpectTLS(err error) bool {
	silent := failedStep(err) == greeting && (isTimeout(err) || errors.Is(err, io.EOF))
	return silent && s.encryption != implicitTLS && !s.greeted.Load()
}

// mayNeedLegacyTLS goes by the text, because crypto/tls has no types for these
// errors. Some servers hang up instead of sending an alert.
func mayNeedLegacyTLS(err error) bool {
	hungUp := failedStep(err) == startingTLS && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET))
	return hungUp || slices.ContainsFunc([]string{
		"tls: handshake failure", "tls: insufficient security", "tls: protocol version", "tls: server selected unsupported protocol",
	}, func(alert string) bool { return strings.Contains(err.Error(), alert) })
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
