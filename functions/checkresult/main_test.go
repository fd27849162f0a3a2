package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"rouse/infra/serverless/serverlesstest"
	"rouse/shared/alert"
	"rouse/shared/protocol"
)

type request = events.APIGatewayV2HTTPRequest

func alertOf(t *testing.T, answer events.APIGatewayV2HTTPResponse) *protocol.Alert {
	t.Helper()
	var receipt protocol.CheckReceipt
	if err := json.Unmarshal([]byte(answer.Body), &receipt); err != nil || receipt.Alert == nil {
		t.Fatalf("got %d %s, want a receipt with an alert", answer.StatusCode, answer.Body)
	}
	return receipt.Alert
}

func TestFailedCheckStartsAnEscalation(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)

	raised := alertOf(t, handle(serverlesstest.Sample[request](stack, "checkresult")))
	if got := stack.Received().Escalations; len(got) != 1 || got[0].ID != raised.ID || len(stack.Received().Deliveries) != 1 {
		t.Errorf("the executions are %v, want that of %s", got, raised.ID)
	}
}

// A member that leaves its group wakes it at once, in a function that has no mailer.
func TestPassResolvesTheAlertAndItsGroup(t *testing.T) {
	stack := serverlesstest.New(t)
	stack.Apply("{kind: AlertSource, name: Checks, type: check, escalation: StageOne, groupBy: check}")
	handle := serverlesstest.Start(stack, newHandler)

	raised := alertOf(t, handle(serverlesstest.Sample[request](stack, "checkresult")))
	handle(serverlesstest.Sample[request](stack, "checkresult", "fail", "pass"))
	for _, id := range []string{raised.ID, raised.Group} {
		if state := stack.Alert(id).State; state != alert.Resolved {
			t.Errorf("%s is %s", id, state)
		}
	}
}

func TestRefusals(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)
	for _, c := range []struct {
		name   string
		change func(*request)
		status int
		says   string
	}{
		{"another route", func(r *request) { r.RawPath = "/v1/alerts" }, http.StatusNotFound, "this function serves only POST /v1/checks/results"},
		{"another method", func(r *request) { r.RequestContext.HTTP.Method = http.MethodGet }, http.StatusNotFound, "this function serves only"},
		{"no token", func(r *request) { r.Headers = nil }, http.StatusUnauthorized, "send a token"},
		{"too large", func(r *request) { r.Body = strings.Repeat(" ", protocol.MaxBodyBytes+1) }, http.StatusRequestEntityTooLarge, "4 MiB"},
		{"too deep", func(r *request) { r.Body = strings.Repeat("[", protocol.MaxNesting+1) }, http.StatusBadRequest, "nests over the limit"},
		{"no fields", func(r *request) { r.Body = "{}" }, http.StatusUnprocessableEntity, "required property"},
	} {
		event := serverlesstest.Sample[request](stack, "checkresult")
		c.change(&event)
		answer := handle(event)
		if answer.StatusCode != c.status || !strings.Contains(answer.Body, c.says) || answer.Headers["Content-Type"] != "application/problem+json" {
			t.Errorf("%s: got %d %v %s", c.name, answer.StatusCode, answer.Headers, answer.Body)
		}
	}
}
