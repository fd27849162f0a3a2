package websecurity

import (
	"net/http"
	"net/url"
	"time"

	"rouse/shared/loopback"
)

// A CookieJar names and marks cookies by the configured URL, never by the request.
type CookieJar struct {
	prefix string
	secure bool
	// Unusable says that browsers will drop them, since the URL is plain and remote.
	Unusable bool
}

// NewCookieJar returns the jar for a console that is served at publicURL.
func NewCookieJar(publicURL string) CookieJar {
	public, err := url.Parse(publicURL)
	plain := err == nil && public.Scheme == "http"
	if plain && loopback.Is(public.Hostname()) {
		// Browsers share cookies between the ports of a host.
		return CookieJar{prefix: "rouse-" + public.Port() + "-"}
	}
	return CookieJar{prefix: "__Host-rouse-", secure: true, Unusable: plain}
}

// Name returns the full name of a cookie, for a script that sets it.
func (j CookieJar) Name(name string) string { return j.prefix + name }

// Get returns the value of a cookie, or "".
func (j CookieJar) Get(r *http.Request, name string) string {
	cookie, err := r.Cookie(j.prefix + name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Set makes the cookie Lax, so that a link in a mail arrives signed in.
func (j CookieJar) Set(w http.ResponseWriter, name, value string, lasts time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: j.prefix + name, Value: value, Path: "/", MaxAge: int(lasts.Seconds()),
		HttpOnly: true, Secure: j.secure, SameSite: http.SameSiteLaxMode,
	})
}

// Clear deletes a cookie.
func (j CookieJar) Clear(w http.ResponseWriter, name string) { j.Set(w, name, "", -time.Second) }
