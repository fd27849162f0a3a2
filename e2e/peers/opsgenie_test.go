//go:build peers

package peers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
)

// With the build tag aws too, this runs against the emulated stack.
func TestPeerAlertmanagerThroughItsOpsgenieReceiver(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage + `---
{kind: AlertEscalation, name: Data-{id}, address: data-{id}@example.com}
---
{kind: Team, name: Data-Platform-{id}, escalation: Data-{id}}
`)
	token := f.CreateToken("--source", "Ops-{id}")
	report := startAlertmanager(f, "DiskFull", sendingTo(fmt.Sprintf(
		`opsgenie_configs: [{api_url: %q, api_key: %q, update_alerts: true, responders: [{type: team, name: %q}]}]`,
		f.Deployment.URL(), token, f.Expand("Data Platform {id}"))))

	report("db1", time.Now().Add(time.Hour))
	page := f.AwaitMail("data", "[ERROR] [FIRING:1] DiskFull")
	f.WantText("the page", page.Text, "instance=db1", "https://wiki.example.com/disk")
	id := strings.Fields(strings.Split(f.Run("alert", "list", "--team", "Data-Platform-{id}"), "\n")[1])[0]
	f.Run("alert", "ack", id)

	// The group grows, so Alertmanager creates the alert again and then updates it.
	report("db2", time.Now().Add(time.Hour))
	f.AwaitRow([]string{"alert", "list", "--team", "Data-Platform-{id}"}, "ACKNOWLEDGED", "[FIRING:2]")
	report("db1", time.Now())
	report("db2", time.Now())
	f.AwaitMail("data", "[RESOLVED]")
	f.AwaitOwnAlerts(token, "RESOLVED")
	f.WantMails("data", "[ERROR]", 1)
	f.WantMails("duty", "DiskFull", 0)
	if doctor, _ := f.Try(f.Deployment.AdminToken(), "", "doctor"); strings.Contains(doctor, f.Expand("sender AlertSource Ops-{id}")) {
		t.Errorf("a request was refused:\n%s", doctor)
	}
}
