package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"rouse/infra/serverless/serverlesstest"
	"rouse/shared/protocol"
)

type request = events.APIGatewayV2HTTPRequest

func TestReactionLeavesItsMailToAnExecution(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)

	answer := handle(serverlesstest.Sample[request](stack, "reaction"))
	var started protocol.Process
	if err := json.Unmarshal([]byte(answer.Body), &started); err != nil || started.Definition != "TellOwner" || len(started.Activities) != 1 {
		t.Fatalf("got %d %s", answer.StatusCode, answer.Body)
	}
	if got := stack.Received().Deliveries; len(got) != 1 || got[0].Service != "mail" {
		t.Errorf("the executions are %v, want one that sends mail", got)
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
		{"another route", func(r *request) { r.RawPath = "/v1/processes" }, http.StatusNotFound, "this function serves only POST /v1/reactions/{name}"},
		{"no token", func(r *request) { r.Headers = nil }, http.StatusUnauthorized, "send a token"},
		{"unknown reaction", func(r *request) { r.RawPath = "/v1/reactions/Nothing" }, http.StatusNotFound, "Nothing"},
	} {
		event := serverlesstest.Sample[request](stack, "reaction")
		c.change(&event)
		answer := handle(event)
		if answer.StatusCode != c.status || !strings.Contains(answer.Body, c.says) {
			t.Errorf("%s: got %d %s", c.name, answer.StatusCode, answer.Body)
		}
	}
}
