package scenarios

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/opsgenie/opsgenie-go-sdk-v2/alert"
	"github.com/opsgenie/opsgenie-go-sdk-v2/client"
	"github.com/opsgenie/opsgenie-go-sdk-v2/heartbeat"
	"github.com/sirupsen/logrus"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

const opsgenieTeam = `---
{kind: AlertEscalation, name: Data-{id}, address: data-{id}@example.com}
---
{kind: Team, name: Data-Platform-{id}, escalation: Data-{id}, aliases: [id-{id}]}
---
{kind: Heartbeat, name: Nightly-backup-{id}, source: Ops-{id}, every: 1d}
`

func TestOpsgenieSDKChangesOnlyItsHost(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage + opsgenieTeam)
	key := "old-" + rand.Text()
	printed, err := f.Try(f.Deployment.AdminToken(), key+"\n", "token", "create", "--source", "Ops-{id}", "--stdin")
	testutil.Must(t, err)
	if strings.Contains(printed, key) {
		t.Errorf("the key is printed: %s", printed)
	}

	// With no host, the SDK would call Opsgenie.
	host := strings.TrimPrefix(f.Deployment.URL(), "http://")
	if !strings.HasPrefix(host, "127.0.0.1:") {
		t.Fatalf("%q is not on loopback", host)
	}
	var warnings bytes.Buffer
	config := &client.Config{ApiKey: key, OpsGenieAPIURL: client.ApiUrl(host), Logger: &logrus.Logger{Out: &warnings, Formatter: &logrus.TextFormatter{}, Level: logrus.WarnLevel}}
	alerts, err := alert.NewClient(config)
	testutil.Must(t, err)
	ctx, alias := t.Context(), "db1/disk"
	done := func(result *alert.AsyncAlertResult, err error) (id string) {
		t.Helper()
		testutil.Must(t, err)
		outcome, err := result.RetrieveStatus(ctx)
		testutil.Must(t, err)
		if !outcome.IsSuccess || outcome.Alias != alias || outcome.ProcessedAt.IsZero() {
			t.Fatalf("the outcome is %+v", outcome)
		}
		return outcome.AlertID
	}

	id := done(alerts.Create(ctx, &alert.CreateAlertRequest{
		Message: "Disk full", Alias: alias, Description: "2% free", Tags: []string{"disk"}, Details: map[string]string{"host": "db1"},
		Responders: []alert.Responder{{Type: alert.TeamResponder, Id: f.Expand("id-{id}")}},
	}))
	f.WantText("the page", f.AwaitMail("data", "[ERROR] Disk full").Text, "2% free", "host=db1")
	done(alerts.Acknowledge(ctx, &alert.AcknowledgeAlertRequest{IdentifierType: alert.ALIAS, IdentifierValue: alias}))
	f.AwaitOwnAlerts(key, "ACKNOWLEDGED")
	done(alerts.Unacknowledge(ctx, &alert.UnacknowledgeAlertRequest{IdentifierValue: id}))
	f.AwaitOwnAlerts(key, "OPEN")
	done(alerts.Snooze(ctx, &alert.SnoozeAlertRequest{IdentifierValue: id, EndTime: time.Now().Add(time.Hour)}))
	done(alerts.AddNote(ctx, &alert.AddNoteRequest{IdentifierValue: id, User: "ann", Note: "Growing the volume"}))
	done(alerts.UpdateMessage(ctx, &alert.UpdateMessageRequest{IdentifierValue: id, Message: "Disk fuller"}))
	done(alerts.UpdatePriority(ctx, &alert.UpdatePriorityRequest{IdentifierValue: id, Priority: alert.P4}))
	done(alerts.RemoveTags(ctx, &alert.RemoveTagsRequest{IdentifierValue: id, Tags: "disk"}))
	shown, err := alerts.Get(ctx, &alert.GetAlertRequest{IdentifierType: alert.ALIAS, IdentifierValue: alias})
	testutil.Must(t, err)
	if shown.Id != id || !shown.Snoozed || shown.Message != "Disk fuller" || shown.Priority != alert.P4 || len(shown.Tags) > 0 || shown.Details["host"] != "db1" {
		t.Errorf("the alert is %+v", shown)
	}
	f.AwaitTimeline(id, "ann: Growing the volume")
	done(alerts.Close(ctx, &alert.CloseAlertRequest{IdentifierType: alert.ALIAS, IdentifierValue: alias}))
	f.AwaitOwnAlerts(key, "RESOLVED")
	f.WantMails("duty", "Disk", 0)

	heartbeats, err := heartbeat.NewClient(config)
	testutil.Must(t, err)
	pong, err := heartbeats.Ping(ctx, f.Expand("Nightly backup {id}"))
	testutil.Must(t, err)
	f.WantText("the answer", pong.Message, "PONG")
	f.AwaitRow([]string{"heartbeat", "list"}, "Nightly-backup-{id}", "UP")
	if warnings.Len() > 0 {
		t.Errorf("the SDK warns: %s", &warnings)
	}
}

func TestOtherSendersReachTheirRoutes(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage)
	f.Apply(`{kind: AlertSource, name: Ops-{id}, escalation: One-{id}, mapping: {summary: "${body.title}"}}`)
	token := f.CreateToken("--source", "Ops-{id}")
	f.SendEvent(http.MethodPost, "/v1/webhooks/json?token="+token, "", `{"title": "Mapped"}`, http.StatusOK)
	f.AwaitMail("duty", "Mapped")
	f.SendEvent(http.MethodPost, "/generic/2010-04-15/create_event.json", "", `{"service_key": "`+token+`", "event_type": "trigger", "description": "Old API"}`, http.StatusOK)
	f.AwaitMail("duty", "Old API")
	// Zabbix creates with a slash at the end, and Grafana may close with two.
	f.SendEvent(http.MethodPost, "/v2/alerts/", token, `{"message": "Slashes", "alias": "a"}`, http.StatusAccepted)
	f.SendEvent(http.MethodPost, "/v2/alerts//a/close?identifierType=alias", token, `{}`, http.StatusAccepted)
	f.AwaitOwnAlerts(token, "OPEN", "OPEN", "RESOLVED")
}
