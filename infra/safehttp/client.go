package safehttp

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// Client returns an HTTP client for URLs that users supply. It follows no
// redirect and never connects to a link-local address, where clouds hand out a
// machine's credentials. The timeout covers a whole request; zero means none.
// Each client has its own connections, so keep it rather than make one a request.
func Client(timeout time.Duration) *http.Client {
	dialer := net.Dialer{Timeout: 30 * time.Second, Control: checkDial}
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:                  func(r *http.Request) (*url.URL, error) { return chooseProxy(r, http.ProxyFromEnvironment) },
			DialContext:            dialer.DialContext,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    10 * time.Second,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

// checkDial runs after a name is resolved, for each address that is tried.
func checkDial(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return errors.New("the address to connect to is malformed")
	}
	return CheckAddress(target.Addr())
}

// chooseProxy lets only https through a proxy. A proxy resolves names itself, out
// of checkDial's sight; over https, a name that leads to a metadata service fails
// the certificate check before any request is sent.
func chooseProxy(request *http.Request, configured func(*http.Request) (*url.URL, error)) (*url.URL, error) {
	if err := CheckHost(request.URL.Hostname()); err != nil || request.URL.Scheme != "https" {
		return nil, err
	}
	return configured(request)
}
