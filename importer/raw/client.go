package raw

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"rouse/shared/loopback"
	"rouse/shared/text"
	"rouse/shared/version"
)

const (
	maxAnswerBytes = 64 << 20
	// Being throttled is normal, and failing is not, so that gets fewer tries.
	maxTries, maxFailedTries = 15, 5
	longestWait              = 2 * time.Minute
	// shortestKey keeps a made-up key such as "test" from being taken out of every name.
	shortestKey = 16
	// firstPace is in requests a second. It is PagerDuty's limit.
	firstPace rate.Limit = 16
)

// An API says how to ask a service.
type API struct {
	URL string
	// Scheme goes before the key in the header Authorization.
	Scheme, Accept string
}

// A Client is the Source that asks the service itself. It sends only GETs, and only to one host.
type Client struct {
	api  API
	key  string
	http *retryablehttp.Client
	// pace has no limit until the service throttles, since limits differ from plan to plan.
	pace *rate.Limiter
}

// NewClient returns a client that tells waits how long it pauses, and why.
func NewClient(api API, key string, waits func(why string, wait time.Duration)) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(api.URL))
	switch {
	case err != nil || base.Host == "" || base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return nil, errors.New("the API's URL must be like https://api.example.com")
	case base.Scheme != "https" && (base.Scheme != "http" || !loopback.Is(base.Hostname())):
		return nil, errors.New("the API's URL must start with https://, or the key would travel in the clear")
	case key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the API key has a space or another character that no key has")
	}
	api.URL = strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/v2")
	c := &Client{api: api, key: key, http: retryablehttp.NewClient(), pace: rate.NewLimiter(rate.Inf, 1)}
	c.http.Logger, c.http.RetryMax, c.http.ErrorHandler = nil, maxTries-1, retryablehttp.PassthroughErrorHandler
	c.http.RetryWaitMin, c.http.RetryWaitMax = 250*time.Millisecond, 30*time.Second
	c.http.HTTPClient.Timeout = time.Minute
	c.http.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != base.Scheme || next.URL.Host != base.Host || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	c.http.CheckRetry = c.retries
	c.http.PrepareRetry = func(r *http.Request) error { return c.pace.Wait(r.Context()) }
	c.http.Backoff = func(shortest, longest time.Duration, try int, response *http.Response) time.Duration {
		wait, why := retryablehttp.DefaultBackoff(shortest, longest, try, response), "got no answer"
		if response != nil {
			why = "was answered " + statusText(response.StatusCode)
			if seconds, err := strconv.ParseUint(response.Header.Get("Ratelimit-Reset"), 10, 16); err == nil && response.StatusCode == http.StatusTooManyRequests {
				wait = time.Duration(seconds) * time.Second
			}
		}
		wait = min(wait, longestWait)
		waits(why, wait)
		return wait
	}
	return c, nil
}

// An exchange is what the tries of one request share.
type exchange struct {
	failures int
	body     []byte
}

type exchangeKey struct{}

// retries reads each answer, so that one which breaks off is asked for again too.
func (c *Client) retries(ctx context.Context, response *http.Response, err error) (bool, error) {
	e := ctx.Value(exchangeKey{}).(*exchange)
	var broken error
	if err == nil {
		e.body, broken = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	}
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		c.pace.SetLimit(max(1, min(firstPace, c.pace.Limit()*0.8)))
		return true, nil
	}
	if limit := c.pace.Limit(); limit != rate.Inf {
		c.pace.SetLimit(limit * 1.02)
	}
	again, err := retryablehttp.DefaultRetryPolicy(ctx, response, err)
	e.failures++
	return (again || broken != nil) && e.failures < maxFailedTries, cmp.Or(err, broken)
}

// Get asks until the service answers, or plainly will not.
func (c *Client) Get(ctx context.Context, r Request) ([]byte, error) {
	var e exchange
	request, err := retryablehttp.NewRequestWithContext(context.WithValue(ctx, exchangeKey{}, &e), http.MethodGet, c.api.URL+r.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", c.api.Scheme+c.key)
	request.Header.Set("Accept", c.api.Accept)
	request.Header.Set("User-Agent", "Rouse/"+version.String())
	if err := c.pace.Wait(ctx); err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if response != nil {
		response.Body.Close()
	}
	// An answer may repeat the key, as when it is also that of an integration.
	body := e.body
	if len(c.key) >= shortestKey {
		body = bytes.ReplaceAll(body, []byte(c.key), []byte(text.RedactMark))
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, c.refusal(0, err.Error())
	case response.StatusCode == http.StatusUnauthorized:
		return nil, fmt.Errorf("%s refused the API key (401); check the key, and give --api-url if the account is in the EU", request.URL.Host)
	case response.StatusCode/100 == 3:
		return nil, c.refusal(response.StatusCode, "it was redirected, and the key is sent to no other host than "+request.URL.Host)
	case response.StatusCode != http.StatusOK:
		return nil, c.refusal(response.StatusCode, statusText(response.StatusCode)+" "+string(body))
	case len(e.body) > maxAnswerBytes:
		return nil, c.refusal(response.StatusCode, "the answer is over 64 MiB")
	}
	return body, nil
}

func (c *Client) refusal(status int, reason string) *Refusal {
	return &Refusal{status, text.Cut(text.OneLine(text.Redact(reason, []string{c.key})), 300)}
}

func statusText(status int) string { return fmt.Sprintf("%d %s", status, http.StatusText(status)) }
