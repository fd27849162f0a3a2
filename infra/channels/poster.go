// Package channels posts notifications to chat, push and SMS services, through
// shoutrrr, and to webhooks.
package channels

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/infra/safehttp"
	"rouse/shared/notify"
)

const requestTimeout = 10 * time.Second

// A Poster is a notify.Poster. It keeps nothing between posts but connections.
type Poster struct {
	client *http.Client
}

// New returns a Poster that connects through safehttp.Client.
func New() *Poster { return &Poster{client: safehttp.Client(requestTimeout)} }

// Post makes one attempt to send the post.
func (p *Poster) Post(ctx context.Context, to notify.Destination, post notify.Post) error {
	return deliver(to, post, func(request *http.Request) (*http.Response, error) {
		return p.client.Do(request.WithContext(ctx))
	})
}

// Check makes a dry run of a post, up to its first request, since shoutrrr finds
// many mistakes in a URL only when it sends.
func (*Poster) Check(address string) error {
	to := notify.Destination{URL: address, SigningKey: []byte("dry run")}
	reached := false
	err := deliver(to, notify.Post{Event: "test", Title: "Test"}, func(*http.Request) (*http.Response, error) {
		reached = true
		return nil, errors.ErrUnsupported
	})
	if reached {
		return nil
	}
	return err
}

func deliver(to notify.Destination, post notify.Post, do func(*http.Request) (*http.Response, error)) error {
	// A secret that was read from a file has that file's byte order mark and line end.
	address, err := url.Parse(strings.Trim(to.URL, "\ufeff \t\r\n"))
	if err != nil {
		return errors.New("the URL is malformed; percent-encode spaces and any of / ? # % in a password")
	}
	exchange := &exchange{do: do, redactor: newRedactor(address)}
	if address.Scheme == "http" || address.Scheme == "https" {
		return postWebhook(exchange, address, to.SigningKey, post)
	}
	return postService(exchange, address, post)
}
