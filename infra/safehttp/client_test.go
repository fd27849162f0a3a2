package safehttp

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// These addresses are only checked. No test may hand one to a client.
func TestLinkLocalAddressesAreRefused(t *testing.T) {
	for _, address := range []string{
		"169.254.169.254", "169.254.0.0", "169.254.255.255", "224.0.0.251",
		"[fe80::1]", "[febf::1]", "[fe80::1%eth0]", "[ff02::1]",
		"[fd00:ec2::254]", "[fd00:ec2::254%eth0]", "[fd00:ec2::23]", "[fd20:ce::254]",
		"[::ffff:169.254.169.254]", "[::ffff:a9fe:a9fe%1]", "[::169.254.169.254]", "[::ffff:0:169.254.169.254]",
		"[64:ff9b::169.254.169.254]", "[64:ff9b:1::a9fe:a9fe]", "[64:ff9b:1:a9fe:a9:fe00::]",
		"[64:ff9b:1:a9:fe:a9fe::]", "[64:ff9b:1:0:a9:fea9:fe00:0]",
		"[2002:a9fe:a9fe::1]", "[2001:0:c000:201::5601:5601]",
	} {
		if err := checkDial("tcp", address+":80", nil); !errors.Is(err, ErrLinkLocal) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOtherAddressesPass(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "10.0.0.1", "192.0.2.1", "169.253.255.255", "169.255.0.0",
		"[::1]", "[fd12::1]", "[2001:db8::a9fe:a9fe]", "[::ffff:192.0.2.1]", "[64:ff9b::192.0.2.1]", "[2002:c000:201::1]",
	} {
		if err := checkDial("tcp", address+":443", nil); err != nil {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOnlyHTTPSGoesThroughAProxy(t *testing.T) {
	proxy := &url.URL{Scheme: "http", Host: "proxy.example.com"}
	for _, c := range []struct {
		scheme, host string
		proxy        *url.URL
		err          error
	}{
		{"https", "chat.example.com", proxy, nil},
		{"http", "chat.example.com", nil, nil},
		{"https", "169.254.169.254", nil, ErrLinkLocal},
		{"https", "[fe80::1%eth0]:8443", nil, ErrLinkLocal},
	} {
		got, err := chooseProxy(&http.Request{URL: &url.URL{Scheme: c.scheme, Host: c.host}}, http.ProxyURL(proxy))
		if got != c.proxy || !errors.Is(err, c.err) {
			t.Errorf("%s://%s: got %v, %v", c.scheme, c.host, got, err)
		}
	}
}

func TestPingFollowsNoRedirect(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/well", http.StatusFound)
		}
	}))
	defer server.Close()
	if err := Ping(t.Context(), server.URL+"/well"); err != nil {
		t.Error(err)
	}
	if err := Ping(t.Context(), server.URL+"/moved"); err == nil || !strings.Contains(err.Error(), "302") {
		t.Errorf("got %v", err)
	}
}
