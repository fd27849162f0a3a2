package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"rouse/shared/protocol"
)

const (
	// smallBodyBytes never waits, so that large bodies cannot keep an alert out.
	smallBodyBytes = 64 << 10
	// budgetBytes is how much of large bodies may be in memory at once. Decoded, they
	// take many times that.
	budgetBytes = 2 * protocol.MaxBodyBytes
	budgetWait  = 5 * time.Second
)

var (
	// ErrBusy is the error of reading a large body whose wait for memory has timed out.
	ErrBusy = errors.New("too many large requests are in progress; send it again")
	slashes = regexp.MustCompile(`//+`)
)

// Admit is the middleware for every route of a runtime, the console's too. It bounds
// the memory that bodies hold.
func Admit(next http.Handler) http.Handler {
	// Under /v1 and /ping no body is read without a credential, so anonymous
	// callers cannot use up that budget.
	authenticated, anonymous := semaphore.NewWeighted(budgetBytes), semaphore.NewWeighted(budgetBytes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		budget, isPing := anonymous, strings.HasPrefix(r.URL.Path, "/ping/")
		if isPing {
			// "$URL/$?" doubles a slash, and curl would not follow the mux's redirect.
			r.URL.Path = slashes.ReplaceAllString(r.URL.Path, "/")
		}
		if isPing || strings.HasPrefix(r.URL.Path, "/v1/") {
			budget = authenticated
		}
		if r.ContentLength < 0 || r.ContentLength > smallBodyBytes {
			body := newLargeBody(w, r, budget)
			// A ping takes the start of any output.
			body.tooLarge = r.ContentLength > protocol.MaxBodyBytes && !isPing
			r.Body = body
			defer body.release(r)
		}
		next.ServeHTTP(w, r)
	})
}

// A largeBody waits for its share of the budget once it has proved large.
type largeBody struct {
	io.ReadCloser
	ctx                context.Context
	header             http.Header
	budget             *semaphore.Weighted
	size, read         int64
	tooLarge, acquired bool
}

func newLargeBody(w http.ResponseWriter, r *http.Request, budget *semaphore.Weighted) *largeBody {
	b := &largeBody{ReadCloser: r.Body, ctx: r.Context(), header: w.Header(), budget: budget, size: protocol.MaxBodyBytes}
	if r.ContentLength > 0 {
		b.size = min(r.ContentLength, b.size)
	}
	// This stays set until the body has ended, or a refusal would wait for the rest of it.
	b.header.Set("Connection", "close")
	return b
}

func (b *largeBody) Read(p []byte) (int, error) {
	switch {
	case b.tooLarge:
		return 0, &http.MaxBytesError{Limit: protocol.MaxBodyBytes}
	case b.acquired:
	case b.read <= smallBodyBytes:
		p = p[:min(int64(len(p)), smallBodyBytes+1-b.read)]
	default:
		ctx, cancel := context.WithTimeout(b.ctx, budgetWait)
		defer cancel()
		if err := b.budget.Acquire(ctx, b.size); err != nil {
			return 0, ErrBusy
		}
		b.acquired = true
	}
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if errors.Is(err, io.EOF) {
		b.header.Del("Connection")
	}
	return n, err
}

// release also gives the request its own body back, by which net/http knows to
// let the client read its answer before it hangs up.
func (b *largeBody) release(r *http.Request) {
	r.Body = b.ReadCloser
	if b.acquired {
		b.budget.Release(b.size)
	}
}
