package smtp

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/mail"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gosmtp "github.com/emersion/go-smtp"

	"rouse/shared/notify"
)

const (
	password = "s3cr/t pass"
	// login is the user and password as they are written in a URL.
	login = "rouse:s3cr%2Ft%20pass@"
)

var sender = &mail.Address{Name: "Rouse", Address: "rouse@example.com"}

// A relay is a real SMTP server. Tests set how it behaves before they start it.
type relay struct {
	certificate *tls.Config
	implicitTLS bool
	needsTLS    bool
	mechanisms  []string
	needsAuth   bool
	utf8        bool
	// maxConnections turns further ones away with 421.
	maxConnections int32
	// answer may object to the argument of EHLO, AUTH, MAIL, RCPT or DATA.
	answer func(s *session, verb, argument string) error

	listener                net.Listener
	open, accepted, rejects atomic.Int32
	mu                      sync.Mutex
	mails                   []received
	// heard is what came over the wire, a read at a time.
	heard   []string
	sockets []net.Conn
}

type received struct {
	helo, to, message string
	tls, signedIn     bool
}

func reply(code int, message string) error {
	return &gosmtp.SMTPError{Code: code, EnhancedCode: gosmtp.NoEnhancedCode, Message: message}
}

// objectTo gives the answer to every use of a verb.
func objectTo(verb string, answer error) func(*session, string, string) error {
	return func(_ *session, used, _ string) error {
		if used == verb {
			return answer
		}
		return nil
	}
}

// mailer starts the relay on loopback, and returns a mailer for a URL in which
// PORT stands for its port. Whatever host the URL names, it reaches the relay.
func (r *relay) mailer(t testing.TB, rawURL string) *Mailer {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r.serve(t, listener)
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	m := newMailer(t, strings.Replace(rawURL, "PORT", port, 1))
	if !m.server.loopback {
		m.server.connect = func(context.Context) (net.Conn, error) { return net.Dial("tcp", address) }
	}
	return m
}

func newMailer(t testing.TB, rawURL string) *Mailer {
	t.Helper()
	m, err := New(rawURL, sender)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func (r *relay) serve(t testing.TB, listener net.Listener) {
	server := gosmtp.NewServer(r)
	server.AllowInsecureAuth, server.EnableSMTPUTF8 = true, r.utf8
	server.ErrorLog = log.New(io.Discard, "", 0)
	r.listener = listener
	listener = relayListener{listener, r}
	if r.implicitTLS {
		listener = tls.NewListener(listener, r.certificate)
	} else {
		server.TLSConfig = r.certificate
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(r.stop)
}

func (r *relay) stop() {
	r.listener.Close()
	r.hangUp()
}

func (r *relay) hangUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, socket := range r.sockets {
		socket.Close()
	}
}

func (r *relay) received() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.mails)
}

func (r *relay) rawInput() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.heard)
}

// A relayListener counts, limits and records a relay's connections.
type relayListener struct {
	net.Listener
	relay *relay
}

func (d relayListener) Accept() (net.Conn, error) {
	r := d.relay
	for {
		socket, err := d.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if r.maxConnections > 0 && r.open.Load() >= r.maxConnections {
			r.rejects.Add(1)
			_, _ = io.WriteString(socket, "421 4.7.0 too many connections\r\n")
			socket.Close()
			continue
		}
		r.open.Add(1)
		r.accepted.Add(1)
		tapped := &tap{Conn: socket, relay: r}
		r.mu.Lock()
		r.sockets = append(r.sockets, tapped)
		r.mu.Unlock()
		return tapped, nil
	}
}

type tap struct {
	net.Conn
	relay   *relay
	closing sync.Once
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p)
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	if n > 0 {
		t.relay.heard = append(t.relay.heard, string(p[:n]))
	}
	return n, err
}

func (t *tap) Close() error {
	t.closing.Do(func() { t.relay.open.Add(-1) })
	return t.Conn.Close()
}

// selfSigned returns a certificate for mail.example.com, and the URL option
// that trusts it.
func selfSigned(t *testing.T) (*tls.Config, string) {
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	return signedBy(t, private)
}

func signedBy(t *testing.T, private crypto.Signer) (*tls.Config, string) {
	template := &x509.Certificate{DNSNames: []string{"mail.example.com"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	file := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}, "?ca=" + url.QueryEscape(file)
}

func page(to string) notify.Mail {
	return notify.Mail{To: to, Subject: "disk full", Text: "The disk is full.\n", HTML: "<p>The disk is full."}
}

func send(t testing.TB, m *Mailer, to string) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	return m.Send(ctx, page(to))
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*notify.RefusedError](err)
	return refused
}

func expectOutage(t *testing.T, err error, saying string) {
	t.Helper()
	expectFailure(t, err, outage, saying)
}

func expectFailure(t *testing.T, err error, want kind, saying string) {
	t.Helper()
	got := outage
	switch {
	case errors.As(err, new(*notify.ThrottledError)):
		got = throttled
	case errors.As(err, new(*notify.DeferredError)):
		got = deferred
	case isRefusal(err):
		got = refused
	}
	if err == nil || got != want || !strings.Contains(err.Error(), saying) {
		t.Errorf("got %T %v, want one of kind %d that says %q", err, err, want, saying)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
