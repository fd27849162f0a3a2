package e2e

import (
	"net/http"
	"testing"
)

func TestHeartbeatPagesUntilItsJobPings(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	heartbeat := "kind: Heartbeat\nname: Backup-{id}\nsource: Ops-{id}\n"
	s.apply(oneStage + "---\n" + heartbeat + "every: 1s\n")
	url := decode[struct{ PingURL string }](t, s.run("get", "heartbeat", "Backup-{id}", "-o", "json")).PingURL
	s.awaitMail("duty", "missed its ping")

	s.apply(heartbeat + "every: 1d\n")
	s.wantText("the list", s.run("heartbeat", "list"), "DOWN", "never", url)
	open(t, http.MethodHead, url)
	s.awaitMail("duty", "[RESOLVED]")
	open(t, http.MethodPost, url+"/start")
	open(t, http.MethodPost, url+"/3")
	s.awaitMail("duty", "exit status 3")

	s.wantText("applying what get prints", s.apply(s.run("get", "heartbeat", "Backup-{id}", "-o", "yaml"), "-o", "json"), `"changes": []`)
}
