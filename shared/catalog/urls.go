package catalog

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// No message here repeats a URL, since it may hold a credential.

// validateWebURL returns an http or https URL with no credentials, or nil after an
// error. Instead says what to do about credentials.
func validateWebURL(f yamldoc.Field, written *string, instead string) *url.URL {
	validateTarget(f, written)
	u, err := url.Parse(*written)
	switch {
	case err != nil || !isWeb(u) || u.Hostname() == "":
		f.Errorf("must be a URL that starts with https:// or http:// and names a host")
	case u.Port() != "" && !isPort(u.Port()):
		f.Errorf("must have a port from 1 to 65535")
	case u.User != nil:
		refuseCredential(f, instead)
	}
	if f.Refused() {
		return nil
	}
	return u
}

func refuseCredential(f yamldoc.Field, instead string) {
	f.Errorf("holds a credential, which everyone who may view definitions could read; %s", instead)
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func isPort(s string) bool {
	port, err := strconv.ParseUint(s, 10, 16)
	return err == nil && port > 0
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
