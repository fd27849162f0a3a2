package testutil

import (
	"io"
	"net/http"
	"testing"
)

// Visit does what a browser or a mail scanner would, with no token.
func Visit(t *testing.T, method, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	Must(t, err)
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	Must(t, err)
	return response.StatusCode, string(content)
}

// Open is a visit that must succeed.
func Open(t *testing.T, method, url string) string {
	t.Helper()
	status, body := Visit(t, method, url)
	if status != http.StatusOK {
		t.Fatalf("%s %s answered %d: %s", method, url, status, body)
	}
	return body
}
