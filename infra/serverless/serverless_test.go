package serverless_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"rouse/infra/serverless"
	"rouse/infra/serverless/serverlesstest"
)

// The template declares the variable for `sam local`. No call is made here.
func TestEmptyEndpointRedirectsNothing(t *testing.T) {
	serverlesstest.SetEnvironment(t, "")
	f, err := serverless.New(slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	if endpoint := dynamodb.NewFromConfig(f.Account).Options().BaseEndpoint; endpoint != nil {
		t.Errorf("calls would go to %q", *endpoint)
	}
}

func TestMissingSettingsAreNamed(t *testing.T) {
	serverlesstest.SetEnvironment(t, "http://127.0.0.1:1")
	t.Setenv("ROUSE_TABLE", "")
	t.Setenv("ROUSE_FROM", "")
	if _, err := serverless.New(slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), "ROUSE_TABLE, ROUSE_FROM") {
		t.Errorf("the error is %v", err)
	}
}
