package console

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/loopback"
	"rouse/shared/text"
)

const (
	sessionCookie = "session"
	flashCookie   = "flash"

	maxFlashBytes = 1500
)

// A cookieJar names and marks cookies by the configured URL, never by the request.
type cookieJar struct {
	prefix string
	secure bool
	// unusable says that browsers will drop them, since the URL is plain and remote.
	unusable bool
}

func newCookieJar(publicURL string) cookieJar {
	public, err := url.Parse(publicURL)
	plain := err == nil && public.Scheme == "http"
	if plain && loopback.Is(public.Hostname()) {
		// Browsers share cookies between the ports of a host.
		return cookieJar{prefix: "rouse-" + public.Port() + "-"}
	}
	return cookieJar{prefix: "__Host-rouse-", secure: true, unusable: plain}
}

func (j cookieJar) get(r *http.Request, name string) string {
	cookie, err := r.Cookie(j.prefix + name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// set makes the cookie Lax, so that a link in a mail arrives signed in.
func (j cookieJar) set(w http.ResponseWriter, name, value string, lasts time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: j.prefix + name, Value: value, Path: "/", MaxAge: int(lasts.Seconds()),
		HttpOnly: true, Secure: j.secure, SameSite: http.SameSiteLaxMode,
	})
}

func (j cookieJar) clear(w http.ResponseWriter, name string) { j.set(w, name, "", -time.Second) }

// A flash is a message for the next page. Its Tone is good or bad.
type flash struct{ Tone, Text string }

func (v *visit) leaveFlash(f flash) {
	encoded := base64.RawURLEncoding.EncodeToString([]byte(text.Cut(f.Text, maxFlashBytes)))
	v.console.cookies.set(v.w, flashCookie, f.Tone+"."+encoded, time.Minute)
}

func (v *visit) takeFlash() flash {
	tone, encoded, found := strings.Cut(v.console.cookies.get(v.r, flashCookie), ".")
	// A page that refreshes itself must not take the message of another.
	if !found || v.r.Header.Get("Rouse-Refresh") != "" {
		return flash{}
	}
	v.console.cookies.clear(v.w, flashCookie)
	message, _ := base64.RawURLEncoding.DecodeString(encoded)
	return flash{Tone: tone, Text: string(message)}
}
