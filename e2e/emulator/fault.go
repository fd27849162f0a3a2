package emulator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"slices"
	"sync/atomic"
)

// A Fault changes what happens to some calls.
type Fault struct {
	// Caller and Action select the calls. An empty one matches all.
	Caller, Action string
	// Times is how many calls it affects. Zero is until it is removed.
	Times int

	// Before runs while the call is held, on another goroutine than the test's.
	Before func(Call)
	// Twice carries the call out two times.
	Twice bool

	// Code, unless empty, answers with that error instead of carrying the call out.
	Code, Message string
	// Status is the error's HTTP status, by default 400.
	Status int
	// Reasons are the codes of a TransactionCanceledException.
	Reasons []string
	// Applied carries the call out all the same, as when an answer is lost.
	Applied bool
}

// Inject adds a fault and returns the function that removes it. A call meets only
// the earliest fault that matches.
func (p *Proxy) Inject(fault Fault) (remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, &fault)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.faults = slices.DeleteFunc(p.faults, func(f *Fault) bool { return f == &fault })
	}
}

// Hold keeps the matching calls waiting until release, which also lets later ones
// pass. arrived reports whether one has come.
func (s *Stack) Hold(caller, action string) (arrived func() bool, release func()) {
	var held atomic.Bool
	ctx, open := context.WithCancel(s.t.Context())
	remove := s.Inject(Fault{Caller: caller, Action: action, Before: func(Call) {
		held.Store(true)
		<-ctx.Done()
	}})
	return held.Load, func() {
		remove()
		open()
	}
}

func (p *Proxy) faultFor(call Call) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, fault := range p.faults {
		if cmp.Or(fault.Caller, call.Caller) != call.Caller || cmp.Or(fault.Action, call.Action) != call.Action {
			continue
		}
		fault.Times--
		if fault.Times == 0 {
			p.faults = slices.Delete(p.faults, i, i+1)
		}
		return *fault
	}
	return Fault{}
}

func (f Fault) handler(call Call) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { f.answer(w, call) })
}

// answer writes the error in the protocol of the call's service.
func (f Fault) answer(w http.ResponseWriter, call Call) {
	w.Header().Set("X-Amzn-Errortype", f.Code)
	w.WriteHeader(cmp.Or(f.Status, http.StatusBadRequest))
	if call.form().Has("Action") {
		fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", f.Code, html.EscapeString(f.Message))
		return
	}
	reasons := make([]object, len(f.Reasons))
	for i, code := range f.Reasons {
		reasons[i] = object{"Code": code}
	}
	_ = json.NewEncoder(w).Encode(object{"__type": f.Code, "message": f.Message, "CancellationReasons": reasons})
}
