// Package websecurity holds the console's defences in the browser: security headers,
// CSRF protection, safe redirects and the attributes of cookies.
package websecurity

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
)

const (
	// PagePolicy is the Content-Security-Policy of a page.
	PagePolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; manifest-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// DrawingPolicy lets an SVG carry its own style sheet, and do nothing else.
	DrawingPolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"

	maxPathBytes = 2000
)

// SetHeaders sets the security headers of a response, and forbids caching it.
func SetHeaders(header http.Header, policy string) {
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Robots-Tag", "noindex")
}

// SameOrigin refuses the POSTs of other sites, those that would sign in included.
func SameOrigin(publicURL string) *http.CrossOriginProtection {
	origins := http.NewCrossOriginProtection()
	// A proxy may rewrite the Host. Without this, only old browsers behind one are refused.
	if public, err := url.Parse(publicURL); err == nil {
		_ = origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	return origins
}

// FormToken derives the CSRF token of a browser session from its secret.
func FormToken(secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("form"))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// LocalPath returns to if it is a path on this site, and otherwise the first page.
// Browsers read a backslash as a slash, and skip tabs and line breaks.
func LocalPath(to string) string {
	misread := func(r rune) bool { return r == '\\' || r < ' ' || r == 0x7f }
	if !strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//") || strings.ContainsFunc(to, misread) || len(to) > maxPathBytes {
		return "/"
	}
	return to
}
