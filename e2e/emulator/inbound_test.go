//go:build aws

package emulator_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/client"
	"rouse/e2e/emulator"
	"rouse/shared/protocol"
)

const alarmARN = "arn:aws:cloudwatch:us-east-1:000000000000:alarm:"

func (f fixture) countAlerts(state string) (count int) {
	f.t.Helper()
	for paging := (client.Paging{Limit: 1000}); ; {
		page, err := f.client.Alerts(f.t.Context(), state, paging)
		must(f.t, err)
		count, paging.Cursor = count+len(page.Items), page.Next
		if page.Next == "" {
			return count
		}
	}
}

func TestCloudWatchAlarmsRaiseAndResolve(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{Parameters: map[string]string{"CloudWatchSource": "Ops", "CloudWatchEveryAlarm": "true"}})
	bySNS := func(name, state string, minute int) {
		f.PublishAlarm(fmt.Sprintf(`{"AlarmName": %q, "AlarmArn": %q, "NewStateValue": %q, "StateChangeTime": "2026-03-02T10:%02d:00.000+0000"}`, name, alarmARN+name, state, minute))
	}
	byBridge := func(name, operation, state string, minute int, open int) {
		t.Helper()
		_, err := f.Invoke(emulator.Events, fmt.Appendf(nil, `{"source": "aws.cloudwatch", "time": "2026-03-02T10:%02[5]d:00Z", "resources": [%[2]q],
			"detail": {"alarmName": %[1]q, "operation": %[3]q, "state": {"value": %[4]q, "timestamp": "2026-03-02T10:%02[5]d:00.500+0000"}}}`, name, alarmARN+name, operation, state, minute))
		must(t, err)
		if got := f.countAlerts("OPEN"); got != open {
			t.Fatalf("after %s %s of %s, %d alerts are open, want %d", operation, state, name, got, open)
		}
	}

	bySNS("Latency", "ALARM", 5)
	expectMailed(t, f.Stack, "Latency", "duty")
	byBridge("Latency", "", "ALARM", 5, 1)
	byBridge("Latency", "", "OK", 4, 1)
	byBridge("Latency", "", "INSUFFICIENT_DATA", 6, 1)
	byBridge("TargetTracking-web-AlarmLow-1", "", "ALARM", 6, 1)
	bySNS("Latency", "OK", 7)
	expectMailed(t, f.Stack, "[RESOLVED] Latency", "duty")
	byBridge("Latency", "", "ALARM", 5, 0)

	byBridge("Errors", "", "ALARM", 8, 1)
	byBridge("Errors", "delete", "ALARM", 8, 0)

	f.PublishAlarm("not an alarm")
	emulator.Await(t, "the doctor to tell of the refusal", func() bool {
		diagnosis, err := f.client.Doctor(t.Context(), protocol.DoctorRequest{})
		must(t, err)
		return slices.ContainsFunc(diagnosis.Findings, func(f protocol.Finding) bool {
			return strings.Contains(f.Detail, "cloudwatch, sender AlertSource Ops at SNS")
		})
	})
}

func TestAlarmsAreTakenOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	for want, parameters := range map[string]map[string]string{
		"[] []": nil,
		"[AlarmDeletions] [AlarmDeletionsPermission CloudWatchTopicPermission]": {"CloudWatchSource": "Ops"},
	} {
		template := emulator.ReadTemplate(t, parameters)
		if got := fmt.Sprint(template.Resources("AWS::Events::Rule"), template.Resources("AWS::Lambda::Permission")); got != want {
			t.Errorf("%v gives %s, want %s", parameters, got, want)
		}
	}
}

// A busy machine may not finish in one call, so the body is sent again until it is
// taken, as Alertmanager would.
func TestBodyOfTwoThousandAlerts(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	f.apply("{kind: AlertSource, name: Ops, escalation: StageOne, groupBy: summary}")
	token, err := f.client.CreateToken(t.Context(), protocol.Subject{Source: "Ops"})
	must(t, err)
	alerts := make([]string, 2000)
	for i := range alerts {
		alerts[i] = fmt.Sprintf(`{"status": "firing", "labels": {"alertname": "Down", "host": "web%d"}}`, i)
	}
	for range 2 {
		emulator.Await(t, "the body to be taken", func() bool {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, f.URL+"/v1/webhooks/alertmanager", strings.NewReader(`{"alerts": [`+strings.Join(alerts, ",")+`]}`))
			must(t, err)
			request.SetBasicAuth("alertmanager", token.Secret)
			began := time.Now()
			response, err := http.DefaultClient.Do(request)
			must(t, err)
			defer response.Body.Close()
			t.Logf("%s after %s", response.Status, time.Since(began))
			return response.StatusCode == http.StatusOK
		})
	}
	expectMailed(t, f.Stack, "Down", "duty")
	if open := f.countAlerts("OPEN"); open != len(alerts) {
		t.Errorf("%d alerts are open, want %d", open, len(alerts))
	}
}
