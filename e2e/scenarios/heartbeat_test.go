package scenarios

import (
	"net/http"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestHeartbeatPagesUntilItsJobPings(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	heartbeat := "kind: Heartbeat\nname: Backup-{id}\nsource: Ops-{id}\n"
	f.Apply(fixture.OneStage + "---\n" + heartbeat + "every: 1s\n")
	url := testutil.Decode[struct{ PingURL string }](t, f.Run("get", "heartbeat", "Backup-{id}", "-o", "json")).PingURL
	f.AwaitMail("duty", "missed its ping")

	f.Apply(heartbeat + "every: 1d\n")
	f.WantText("the list", f.Run("heartbeat", "list"), "DOWN", "never", url)
	testutil.Open(t, http.MethodHead, url)
	f.AwaitMail("duty", "[RESOLVED]")
	testutil.Open(t, http.MethodPost, url+"/start")
	testutil.Open(t, http.MethodPost, url+"/3")
	f.AwaitMail("duty", "exit status 3")

	f.WantText("applying what get prints", f.Apply(f.Run("get", "heartbeat", "Backup-{id}", "-o", "yaml"), "-o", "json"), `"changes": []`)
}
