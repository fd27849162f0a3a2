//go:build aws

package emulator_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"rouse/client"
	"rouse/e2e/emulator"
	"rouse/shared/protocol"
)

// post hands a function a request as the gateway would, whatever its route.
func (f fixture) post(function, path, body string) (response events.APIGatewayV2HTTPResponse) {
	f.t.Helper()
	request := events.APIGatewayV2HTTPRequest{RawPath: path, Body: body, Headers: map[string]string{
		"authorization": "Bearer " + f.token, "content-type": "application/json", "host": "other.example",
	}}
	request.RequestContext.APIID, request.RequestContext.HTTP.Method = "a1b2c3", http.MethodPost
	event, err := json.Marshal(request)
	must(f.t, err)
	answer, err := f.Invoke(function, event)
	must(f.t, err)
	must(f.t, json.Unmarshal(answer, &response))
	return response
}

func TestRoutesReachTheirOwnFunctions(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	_, err := f.client.ReportCheck(t.Context(), protocol.CheckResult{Server: "db1", Check: "postgres", Status: protocol.Fail})
	must(t, err)
	_, err = f.client.React(t.Context(), "Restart", protocol.ReactionRequest{})
	must(t, err)
	f.AwaitMail(1)

	for _, function := range []string{emulator.CheckResult, emulator.Reaction} {
		if f.count(function, "dynamodb:TransactWriteItems") == 0 {
			t.Errorf("%s stored nothing", function)
		}
		response := f.post(function, "/v1/alerts", `{"source":"Ops","summary":"x"}`)
		if response.StatusCode != http.StatusNotFound {
			t.Errorf("%s answered another route with %+v", function, response)
		}
	}
}

func TestDecodedPathIsNotDecodedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	for _, name := range []string{"100%", "Restart?", "Re%73tart"} {
		response := f.post(emulator.Reaction, "/v1/reactions/"+name, "{}")
		if response.StatusCode != http.StatusNotFound {
			t.Errorf("%s: %+v", name, response)
		}
	}
}

func TestLinksLeadToTheAPIByDefault(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{Parameters: map[string]string{"PublicUrl": ""}})
	f.raise()
	expectIn(t, f.AwaitMail(1)[0].Text, "https://"+f.Template.Name("HttpApi")+".execute-api.us-east-1.amazonaws.com/a/")

	diagnosis := f.post(emulator.API, "/v1/doctor", "{}").Body
	expectIn(t, diagnosis, `"ok":true`)
	expectIn(t, diagnosis, ".execute-api.us-east-1.amazonaws.com")
	if strings.Contains(diagnosis, "{apiId}") || strings.Contains(diagnosis, "other.example") {
		t.Errorf("the API is wrong about its URL: %s", diagnosis)
	}
}

func TestFunctionRecoversFromAFailedStart(t *testing.T) {
	t.Parallel()
	stack := emulator.Start(t, emulator.Options{})
	admin, err := client.New(stack.URL, stack.Token())
	must(t, err)
	remove := stack.Inject(emulator.Fault{Caller: emulator.API, Code: "AccessDeniedException"})
	for range 4 {
		if _, err := admin.Whoami(t.Context()); client.Status(err) != http.StatusServiceUnavailable {
			t.Fatalf("without its store the API answered %v", err)
		}
	}
	remove()
	for range 4 {
		_, err := admin.Whoami(t.Context())
		must(t, err)
	}
}

// expectMetric waits for a line from which CloudWatch would take the metric
// that an alarm watches.
func (f fixture) expectMetric(function, alarmID string) {
	f.t.Helper()
	var alarm struct {
		Namespace, MetricName string
		Dimensions            []struct{ Name, Value string }
	}
	f.Template.Properties(alarmID, &alarm)
	dimension := alarm.Dimensions[0]
	line := fmt.Sprintf(`"CloudWatchMetrics":[{"Namespace":%q,"Dimensions":[[%q]],"Metrics":[{"Name":%q,"Unit":"Count"}]}]},%[2]q:%[4]q,%[3]q:`,
		alarm.Namespace, dimension.Name, alarm.MetricName, dimension.Value)
	emulator.Await(f.t, line, func() bool { return strings.Contains(f.Logs(function), line) })
}

func TestPagerIsWatched(t *testing.T) {
	t.Parallel()
	var pings atomic.Int32
	watcher := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pings.Add(1) }))
	t.Cleanup(watcher.Close)
	f := newFixture(t, "1h", emulator.Options{Parameters: map[string]string{"PingUrl": watcher.URL}})
	must(t, f.Sweep())
	f.expectMetric(emulator.Sweep, "SweepSilentAlarm")
	f.expectMetric(emulator.Sweep, "OverdueAlarm")

	remove := f.BreakMail()
	f.raise()
	emulator.Await(t, "the first probes", func() bool { return f.count(emulator.Delivery, invoke) > 0 })
	must(t, f.Sweep())
	f.expectMetric(emulator.Sweep, "SendsFailingAlarm")
	if pings.Load() != 1 {
		t.Errorf("%d pings, want one from before mail began to fail", pings.Load())
	}

	remove()
	f.AwaitMail(1)
	f.PlaySchedule(100 * time.Millisecond)
	emulator.Await(t, "pings to resume", func() bool { return pings.Load() > 1 })
}
