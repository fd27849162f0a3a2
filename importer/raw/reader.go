package raw

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// parallel is how many requests are under way at once.
const parallel = 4

// A Failure is a request whose answer the import had to do without.
type Failure struct {
	Request, Reason string
	// Absent says that the account does not have the feature, so nothing is missing.
	Absent bool
}

// A Reader decodes a Source's answers, and remembers every request that failed. It is safe for
// concurrent use.
type Reader struct {
	Source Source
	// At is when the answers were fetched.
	At time.Time
	// Progress may be nil.
	Progress func(what string, done, total int)

	guard    sync.Mutex
	failures []Failure
	err      error
}

// Err is what ended the reading, if anything has. No request is made after it.
func (r *Reader) Err() error {
	r.guard.Lock()
	defer r.guard.Unlock()
	return r.err
}

// Failures returns them in order of request.
func (r *Reader) Failures() []Failure {
	r.guard.Lock()
	defer r.guard.Unlock()
	return slices.SortedFunc(slices.Values(r.failures), func(a, b Failure) int { return cmp.Compare(a.Request, b.Request) })
}

// Require ends the reading if a request has failed so far. It is for what all else depends on.
func (r *Reader) Require() {
	r.guard.Lock()
	defer r.guard.Unlock()
	if len(r.failures) > 0 && r.err == nil {
		r.err = fmt.Errorf("GET %s failed: %s", r.failures[0].Request, r.failures[0].Reason)
	}
}

func (r *Reader) fail(request Request, err error) {
	r.guard.Lock()
	defer r.guard.Unlock()
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		r.failures = append(r.failures, Failure{request.String(), refusal.Reason, slices.Contains(request.Absent, refusal.Status)})
	} else if r.err == nil {
		r.err = err
	}
}

// An Envelope is the object that every answer is, by field.
type Envelope map[string]json.RawMessage

func withoutBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\ufeff")) }

func misread(format string, args ...any) error {
	return &Refusal{Reason: "its answer cannot be understood: " + fmt.Sprintf(format, args...)}
}

// get decodes the field of an answer that the keys lead to.
func get[T any](ctx context.Context, r *Reader, request Request, keys []string) (value T, top Envelope, err error) {
	if err := r.Err(); err != nil {
		return value, nil, err
	}
	body, err := r.Source.Get(ctx, request)
	if err != nil {
		return value, nil, err
	}
	body = withoutBOM(body)
	for _, key := range keys {
		var fields Envelope
		if err := json.Unmarshal(body, &fields); err != nil {
			return value, nil, misread("%v", err)
		}
		if top == nil {
			top = fields
		}
		if body = fields[key]; body == nil {
			return value, nil, misread("it has no %q", key)
		}
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return value, nil, misread("%v", err)
	}
	return value, top, nil
}

// Get returns the field of an answer that the keys lead to, and whether that worked.
func Get[T any](ctx context.Context, r *Reader, request Request, keys ...string) (value T, ok bool) {
	got, _, err := get[T](ctx, r, request, keys)
	if err != nil {
		r.fail(request, err)
		return value, false
	}
	return got, true
}

// An Item of a list has a key that no other has, or else an empty one.
type Item interface{ Key() string }

// A Pager reads from a page what to change in the query for the next, or nil after the last. Only
// the query can change, so no answer can send the key elsewhere.
type Pager func(page Envelope, read int) (url.Values, error)

// List returns the items of all the pages that could be read.
func List[T Item](ctx context.Context, r *Reader, request Request, next Pager, keys ...string) (all []T) {
	seen, asked, read := map[string]bool{}, map[string]bool{}, 0
	for {
		asked[request.String()] = true
		items, page, err := get[[]T](ctx, r, request, keys)
		if err != nil {
			r.fail(request, err)
			return all
		}
		had := len(all)
		read += len(items)
		// Pages overlap if the list changes meanwhile.
		for _, item := range items {
			if key := item.Key(); key == "" || !seen[key] {
				seen[key], all = true, append(all, item)
			}
		}
		change, err := next(page, read)
		if err != nil {
			r.fail(request, misread("%v", err))
		}
		if change == nil {
			return all
		}
		following := Request{Path: request.Path, Query: url.Values{}}
		maps.Copy(following.Query, request.Query)
		maps.Copy(following.Query, change)
		if asked[following.String()] || len(all) == had {
			r.fail(request, misread("it says that more follows, but its pages go no further"))
			return all
		}
		request = following
	}
}

// Each reads the details of every item, several at once, and shows how far it is.
func Each[T any](r *Reader, what string, items []T, read func(*T)) {
	var (
		group errgroup.Group
		done  atomic.Int64
	)
	group.SetLimit(parallel)
	for i := range items {
		group.Go(func() error {
			read(&items[i])
			if r.Progress != nil && r.Err() == nil {
				r.Progress(what, int(done.Add(1)), len(items))
			}
			return nil
		})
	}
	_ = group.Wait() // Failures are the Reader's.
}
