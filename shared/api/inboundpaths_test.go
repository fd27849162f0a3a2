package api

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// Whatever follows the resource reaches the handler as it was sent, and is never redirected.
func FuzzOpsgeniePath(f *testing.F) {
	for _, rest := range []string{"a/close", "/var//close", "../../v1/tokens", ".", "50% ü/notes", "a\nb"} {
		f.Add(rest)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/v2/alerts/{rest...}", func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte(r.PathValue("rest"))) })
	f.Fuzz(func(t *testing.T, rest string) {
		r, w := &http.Request{Method: http.MethodPost, URL: &url.URL{Path: "//v2/alerts/" + rest}}, httptest.NewRecorder()
		if strings.Trim(rest, "/ \t\n\f\r") == "" {
			return
		}
		tidyPath(r)
		mux.ServeHTTP(w, r)
		if w.Code != http.StatusOK || w.Body.String() != rest {
			t.Fatalf("the answer is %d %q", w.Code, w.Body)
		}
	})
}
