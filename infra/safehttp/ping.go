// Package safehttp makes requests to URLs that users supply. It has an HTTP client
// that guards against request forgery, and the ping to an external monitor.
package safehttp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const timeout = 10 * time.Second

// CheckURL refuses what Ping could not call. Like Ping's, its error leaves out
// the URL, which is usually a credential.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("it is not an http or https URL")
	}
	return nil
}

// Ping requests the URL once. The monitor there is a dead man's switch: it raises the
// alarm when the pings stop.
func Ping(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("the ping URL is malformed")
	}
	client := Client(timeout)
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("pinging %s: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("pinging %s: it answered %s", request.URL.Host, response.Status)
	}
	return nil
}
