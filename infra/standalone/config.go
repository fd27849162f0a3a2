package standalone

import (
	"cmp"
	"log/slog"
	"net"
	"net/mail"
	"net/url"
	"os"
	"strings"

	"rouse/infra/safehttp"
	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// inboxURL, given as the mail server, keeps mail in the built-in inbox.
const inboxURL = "inbox:"

// Config is the command line of rouse serve.
type Config struct {
	DataDir string
	Listen  string
	// SMTP is a mail server's URL, or "inbox:".
	SMTP     string
	From     string
	Fallback string
	// PublicURL starts the links in mail; by default, the address listened on.
	PublicURL string
	// TLSCert and TLSKey are PEM files. With neither, it serves plain HTTP.
	TLSCert, TLSKey string
	// PingURL, if set, is requested each minute while all is well.
	PingURL string
	// Demo is set by rouse demo alone; see console.Config.
	Demo bool
	Log  *slog.Logger
}

// check returns the sender, and leaves Fallback a bare address.
func (c *Config) check() (*mail.Address, error) {
	from, err := mail.ParseAddress(c.From)
	if err != nil {
		return nil, fault.New(fault.Invalid, "--from %q is not a mail address", c.From)
	}
	if c.Fallback, err = catalog.ParseAddress(c.Fallback); err != nil {
		return nil, fault.New(fault.Invalid, "--fallback: %v", err)
	}
	_, port, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return nil, fault.New(fault.Invalid, "--listen %q is not of the form 127.0.0.1:8740", c.Listen)
	}
	if _, err := net.LookupPort("tcp", port); err != nil {
		return nil, fault.New(fault.Invalid, "--listen %q: the port must be a number from 0 to 65535", c.Listen)
	}
	if (c.TLSCert == "") != (c.TLSKey == "") {
		return nil, fault.New(fault.Invalid, "--tls-cert and --tls-key go together")
	}
	if c.PublicURL != "" {
		parsed, err := url.Parse(c.PublicURL)
		if err != nil || safehttp.CheckURL(c.PublicURL) != nil || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
			return nil, fault.New(fault.Invalid, "--url is not of the form https://rouse.example.com")
		}
		if strings.Trim(parsed.Path, "/") != "" {
			return nil, fault.New(fault.Invalid, "--url has the path %.100q, but the console works only at the root; give Rouse a host name or port of its own", parsed.Path)
		}
	}
	if err := safehttp.CheckURL(c.PingURL); c.PingURL != "" && err != nil {
		return nil, fault.New(fault.Invalid, "--ping-url: %v", err)
	}
	return from, nil
}

// listenURL names the machine if the listener is on all its addresses.
func listenURL(listener net.Listener, cert *certificate) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname()
		host = cmp.Or(name, "localhost")
	}
	if cert != nil {
		return "https://" + net.JoinHostPort(cert.host(host), port)
	}
	return "http://" + net.JoinHostPort(host, port)
}
