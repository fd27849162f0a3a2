package agent

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// CheckEncrypted refuses a list of engine URLs, as client.New takes it, if one
// is plain HTTP to another machine. Anyone on the network path could read the
// token, and answer with scripts of their own.
func CheckEncrypted(urls string) error {
	for one := range strings.SplitSeq(urls, ",") {
		parsed, err := url.Parse(strings.TrimSpace(one))
		if err != nil {
			return err
		}
		if parsed.Scheme == "http" && !isLoopback(parsed.Hostname()) {
			return fmt.Errorf("%s is plain HTTP to another machine, so anyone on the way could read the token and send scripts; "+
				"use https://, or give --allow-http", parsed.Redacted())
		}
	}
	return nil
}

// isLoopback looks up no name, since the answer could change afterwards. It
// accepts only the spelling of localhost that net/http exempts from HTTP_PROXY.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
