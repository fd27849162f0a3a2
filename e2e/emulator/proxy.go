package emulator

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// Harness is the caller of the calls that a test or the emulator makes itself.
const Harness = "Harness"

// A Proxy stands between AWS clients and an emulator. It records their calls
// and can make them fail.
type Proxy struct {
	Endpoint

	// route picks what answers a call.
	route func(Call) http.Handler

	mu     sync.Mutex
	calls  []Call
	faults []*Fault
	meter  meter
}

// NewProxy starts a proxy in front of an emulator.
func NewProxy(t T, emulator Endpoint) *Proxy {
	return newProxy(t, func(Call) http.Handler { return emulator.forward() })
}

func newProxy(t T, route func(Call) http.Handler) *Proxy {
	p := &Proxy{route: route}
	p.Endpoint = Endpoint(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		p.handle(w, r, describe(r, body))
	})))
	return p
}

// Calls returns the calls that have been answered, oldest first.
// The list only ever grows at its end, and must not be changed.
func (p *Proxy) Calls() []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.calls)
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request, call Call) {
	fault := p.faultFor(call)
	if fault.Before != nil {
		fault.Before(call)
	}
	if fault.Twice {
		p.carryOut(r, call)
	}
	if fault.Code == "" {
		relay(w, p.carryOut(r, call))
		return
	}
	if fault.Applied {
		p.carryOut(r, call)
	} else {
		p.record(call, nil)
	}
	fault.answer(w, call)
}

func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes())
}

func (p *Proxy) carryOut(r *http.Request, call Call) *httptest.ResponseRecorder {
	// As on AWS, a call goes on when its caller gives up.
	r = r.Clone(context.WithoutCancel(r.Context()))
	r.Body = io.NopCloser(bytes.NewReader(call.Request))
	r.ContentLength = int64(len(call.Request))
	answer := httptest.NewRecorder()
	began := time.Now()
	p.route(call).ServeHTTP(answer, r)
	call.Took = time.Since(began)
	call.Done = answer.Code < http.StatusMultipleChoices
	p.record(call, answer)
	return answer
}

func (p *Proxy) record(call Call, answer *httptest.ResponseRecorder) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if answer != nil && call.service() == "dynamodb" {
		call.ReadUnits, call.WriteUnits = p.meter.measure(call, answer.Body.Bytes())
	}
	p.calls = append(p.calls, call)
}
