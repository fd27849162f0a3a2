package emulator

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"time"
)

const (
	functionErrorHeader = "X-Amz-Function-Error"
	// kumo gives up on a Task after 30 seconds, whatever its timeout.
	longestAnswer = 25 * time.Second
)

// A task is an invocation by a machine.
type task struct {
	answer *httptest.ResponseRecorder
	done   chan struct{}
}

// A taskTicket has kumo go round its machine's loop and ask again for the answer of a long
// Task. That is no Call, since AWS would not make it.
type taskTicket struct {
	Outcome     string `json:"outcome"`
	WaitSeconds int    `json:"waitSeconds"`
	Ticket      string `json:"ticket"`
}

// serveInvocation takes what the emulators invoke: a topic's event, or a Task.
func (s *Stack) serveInvocation(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Amz-Invocation-Type") == "Event" {
		s.kumo.forward().ServeHTTP(w, r)
		return
	}
	input, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var asked taskTicket
	_ = json.Unmarshal(input, &asked)
	stored, resumed := s.longTasks.LoadAndDelete(asked.Ticket)
	if !resumed {
		stored = s.startTask(r, input)
	}
	running := stored.(task)
	select {
	case <-running.done:
		relay(w, running.answer)
	case <-time.After(longestAnswer):
		ticket := taskTicket{Outcome: "Waiting", Ticket: rand.Text()}
		s.longTasks.Store(ticket.Ticket, running)
		_ = json.NewEncoder(w).Encode(ticket)
	}
}

func (s *Stack) startTask(r *http.Request, input []byte) task {
	nameOrARN := path.Base(path.Dir(r.URL.Path))
	name := nameOrARN[strings.LastIndex(nameOrARN, ":")+1:]
	call := Call{
		Caller: Escalation, Action: InvokeAction, At: time.Now(), Request: input,
		Needs: []Permission{{Action: InvokeAction, Resource: arn("lambda", "function:"+name)}},
	}
	if name == s.Template.Name(Deliver) {
		call.Caller = Delivery
	}
	started, request := task{httptest.NewRecorder(), make(chan struct{})}, r.Clone(s.t.Context())
	go func() {
		defer close(started.done)
		s.handle(started.answer, request, call)
	}()
	return started
}

// task runs a Task's function. kumo's machines would take a function's error
// for its result, so they get it as a failed request, which they do retry.
func (s *Stack) task(machine string) http.Handler {
	lambda := s.kumo.forward()
	lambda.ModifyResponse = func(response *http.Response) error {
		if s.machines[machine] == s.kumo && response.Header.Get(functionErrorHeader) != "" {
			response.StatusCode = http.StatusInternalServerError
		}
		return nil
	}
	return lambda
}
