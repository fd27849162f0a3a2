// Package safehttp makes requests to URLs that users supply: it has the HTTP
// client for them, and the ping that tells a watcher that the pager is well.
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

// Ping requests the URL once. When the pings stop, the watcher there raises the
// alarm which Rouse cannot.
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
