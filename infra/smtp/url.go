package smtp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/net/idna"

	"rouse/shared/loopback"
)

// A server is how to reach a mail server and sign in to it.
type server struct {
	host, address  string
	loopback       bool
	encryption     encryption
	tls            *tls.Config
	helo           string
	user, password string
	connect        func(context.Context) (net.Conn, error)

	// greeted is set once the port is known to speak SMTP.
	greeted      atomic.Bool
	authFailures authFailures
}

type encryption int

const (
	startTLS encryption = iota
	startTLSIfOffered
	implicitTLS
	noTLS
)

var errMalformed = errors.New("is not of the form smtp://[USER:PASSWORD@]HOST[:PORT] or smtps://...; " +
	"in a user or password, write / as %2F, ? as %3F, # as %23, % as %25 and a space as %20")

// parseURL returns errors that complete the sentence "the SMTP URL ...". They
// quote no part that could be a piece of a mistyped password.
func parseURL(rawURL string) (*server, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.Fragment != "" || strings.Contains(u.RawQuery, "@") {
		return nil, errMalformed
	}
	s := &server{user: u.User.Username()}
	s.connect = s.connectTCP
	s.password, _ = u.User.Password()
	if (s.user == "") != (s.password == "") {
		return nil, errors.New("needs both a user and a password, or neither")
	}
	if err := s.setAddress(u); err != nil {
		return nil, err
	}
	if err := s.setOptions(u.RawQuery); err != nil {
		return nil, err
	}
	if s.encryption == noTLS && s.user != "" && !s.loopback {
		return nil, errors.New("would send its password unencrypted; remove tls=off, or the user and password")
	}
	return s, nil
}

func (s *server) setAddress(u *url.URL) (err error) {
	if s.host, err = idna.ToASCII(strings.ToLower(u.Hostname())); err != nil {
		return errors.New("has no valid host")
	}
	s.loopback = loopback.Is(s.host)
	// Nobody can come between two programs on one machine, and a local relay's
	// certificate is seldom made out to localhost.
	s.tls = &tls.Config{ServerName: s.host, InsecureSkipVerify: s.loopback}
	port := "25"
	switch {
	case u.Scheme == "smtps":
		s.encryption, port = implicitTLS, "465"
	case u.Scheme != "smtp":
		return errMalformed
	case s.loopback:
		s.encryption = startTLSIfOffered
	}
	port = cmp.Or(u.Port(), port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return errors.New("has a port outside 1 to 65535")
	}
	s.address = net.JoinHostPort(s.host, port)
	return nil
}

func (s *server) setOptions(query string) error {
	options, err := url.ParseQuery(query)
	if err != nil {
		return errors.New("has options that are not of the form ?NAME=VALUE&NAME=VALUE")
	}
	setters := map[string]func(string) error{"ca": s.trust, "helo": s.setHelo, "tls": s.setTLS}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		set, values := setters[strings.ToLower(name)], options[name]
		if set == nil {
			return fmt.Errorf("has the unknown option %q; the options are ca, helo and tls", name)
		}
		if len(values) != 1 || values[0] == "" {
			return fmt.Errorf("needs exactly one value for %s", name)
		}
		if err := set(values[0]); err != nil {
			return err
		}
	}
	if s.encryption == noTLS && s.tls.RootCAs != nil {
		return errors.New("has both ca and tls=off; remove one")
	}
	return nil
}

// trust replaces the system's authorities. Whoever names one means the
// certificate to be checked, on loopback too.
func (s *server) trust(file string) error {
	pem, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("has a ca that cannot be read: %w", err)
	}
	s.tls.RootCAs, s.tls.InsecureSkipVerify = x509.NewCertPool(), false
	added := s.tls.RootCAs.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\uFEFF")))
	if !added {
		return fmt.Errorf("has a ca, %s, that holds no PEM certificate", file)
	}
	if s.encryption == startTLSIfOffered {
		s.encryption = startTLS
	}
	return nil
}

func (s *server) setHelo(name string) error {
	if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("has a helo that is not an ASCII host name")
	}
	s.helo = name
	return nil
}

func (s *server) setTLS(value string) error {
	switch {
	case strings.EqualFold(value, "legacy"):
		s.allowLegacyTLS()
		return nil
	case !strings.EqualFold(value, "off"):
		return errors.New("takes only tls=off or tls=legacy; TLS is used without an option")
	case s.encryption == implicitTLS:
		return errors.New("has both smtps:// and tls=off; write smtp:// for a server without TLS")
	}
	s.encryption = noTLS
	return nil
}

// allowLegacyTLS adds TLS 1.0 and 1.1, and AES with RSA key exchange.
func (s *server) allowLegacyTLS() {
	s.tls.MinVersion = tls.VersionTLS10
	s.tls.CipherSuites = []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		s.tls.CipherSuites = append(s.tls.CipherSuites, suite.ID)
	}
}
