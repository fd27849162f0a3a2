// Package channels posts notifications to chat, push and SMS services, through
// shoutrrr, and to webhooks.
package channels

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/infra/safehttp"
	"rouse/shared/notify"
)

const (
	// connectTimeout is short, because nothing has been sent yet. safehttp gives TLS as long.
	connectTimeout = 10 * time.Second
	// postTimeout is long, because a service that answers too late gets the post again.
	// The usual proxies and load balancers wait no longer than this either.
	postTimeout = time.Minute
)

// A Poster is a notify.Poster. It keeps nothing between posts but connections.
type Poster struct {
	client *http.Client
}

// New returns a Poster that connects through safehttp.Client.
func New() *Poster { return newPoster(safehttp.Client(0)) }

func newPoster(client *http.Client) *Poster {
	connections := client.Transport.(*http.Transport)
	dial := connections.DialContext
	connections.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		return dial(ctx, network, address)
	}
	return &Poster{client: client}
}

// Post makes one attempt to send the post.
func (p *Poster) Post(ctx context.Context, to notify.Destination, post notify.Post) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	return deliver(to, post, func(request *http.Request) (*http.Response, error) {
		// This also drops shoutrrr's own, shorter timeouts.
		return p.client.Do(request.WithContext(ctx))
	})
}

// Check makes a dry run of a test, up to each target's first request, since shoutrrr
// finds many mistakes in a URL only when it sends.
func (*Poster) Check(address string) error {
	to := notify.Destination{URL: address, SigningKey: []byte("dry run")}
	err := deliver(to, notify.Post{Event: notify.EventTest, Title: "Test"}, func(*http.Request) (*http.Response, error) {
		return nil, errDryRun
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

// errDryRun stands for the answer to a request that Check did not make.
var errDryRun = errors.New("the request was not made")

func deliver(to notify.Destination, post notify.Post, do transport) error {
	// A secret that was read from a file has that file's byte order mark and line end.
	address, err := url.Parse(strings.Trim(to.URL, "\ufeff \t\r\n"))
	if err != nil {
		return refusal("the URL is malformed; percent-encode spaces and any of / ? # %% in a password")
	}
	client := exchange{do: do, redactor: newRedactor(address)}
	if address.Scheme == "http" || address.Scheme == "https" {
		return postWebhook(client, address, to.SigningKey, post)
	}
	return postService(client, address, post)
}
