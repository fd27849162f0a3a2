//go:build peers

package console

import (
	"fmt"
	"html"
	"net"
	"net/http"
	"regexp"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// withLoginPage makes the way back start at the provider's own form, as it does at a real one. The
// sandbox gives that page an origin of its own, so it is another site although it is on 127.0.0.1.
func withLoginPage(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != mockoidc.AuthorizationEndpoint:
			next.ServeHTTP(w, r)
		case r.Method == http.MethodGet:
			w.Header().Set("Content-Security-Policy", "sandbox allow-forms allow-scripts")
			fmt.Fprintf(w, `<!doctype html><form method="post" action="%s"><button>Continue</button></form>`, html.EscapeString(r.RequestURI))
		case r.Header.Get("Sec-Fetch-Site") != "cross-site":
			http.Error(w, "the browser does not take the provider for another site", http.StatusBadRequest)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func startProvider(f *fixture.Fixture) *mockoidc.MockOIDC {
	m, err := mockoidc.NewServer(nil)
	testutil.Must(f.T, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Must(f.T, err)
	testutil.Must(f.T, m.AddMiddleware(withLoginPage))
	testutil.Must(f.T, m.Start(listener, nil))
	f.T.Cleanup(func() { _ = m.Server.Close() })

	_, err = f.Try(f.Deployment.AdminToken(), m.ClientSecret, "secret", "set", "okta-{id}")
	testutil.Must(f.T, err)
	f.Apply(fmt.Sprintf("kind: IdentityProvider\nname: Okta\nissuer: %s\nclientId: %q\nsecret: okta-{id}", m.Issuer(), m.ClientID))
	f.T.Cleanup(func() { f.Run("delete", "IdentityProvider", "Okta") })
	return m
}

// With the tag aws, this goes through the emulated API Gateway. It is not parallel, since it
// changes the sign-in page of the shared deployment.
func TestConsoleSignsInThroughAProvider(t *testing.T) {
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(askingSource)
	provider, phone := startProvider(f), newTab(f, browser.PhoneWidth)
	signInAs := func(subject string, verified bool) {
		t.Helper()
		provider.QueueUser(&mockoidc.MockUser{Subject: subject, Email: f.Expand("duty-{id}@example.com"), EmailVerified: verified})
		phone.open("/silences")
		phone.wantNoSidewaysScroll()
		phone.press("Sign in with Okta")
		phone.press("Continue")
	}
	f.WantText("the doctor", f.Doctor(), "IdentityProvider Okta", "/signin/oidc/Okta/callback")

	signInAs("first", false)
	phone.wantNoSidewaysScroll()
	phone.press("Mail me a link")
	phone.want("Open it in this browser")
	link := regexp.MustCompile(`http\S+`).FindString(f.AwaitMail("duty", "Sign in").Text)
	testutil.Open(t, http.MethodGet, link) // As a mail scanner does.
	phone.open(link)
	phone.press("Sign in as duty-{id}")
	phone.want("Silences")
	phone.signOut()

	signInAs("second", true)
	phone.want("already signs in with another Okta account")
	f.WantText("the list", f.Run("identity", "list"), "duty-{id}", "first", "a mailed link")
	f.WantText("the answer", f.Run("identity", "unbind", "duty-{id}", "--provider", "Okta"), "no longer signs in as duty-{id}")
	signInAs("second", true)
	phone.want("Silences", "Menu")
}
