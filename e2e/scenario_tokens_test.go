package e2e

import (
	"net/http"
	"strings"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

func TestSourceTokenReachesOnlyItsAlerts(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage + "---\nkind: AlertSource\nname: Other-{id}\nescalation: One-{id}\n")
	foreign := s.raise("not theirs")
	token := s.token("--source", "Other-{id}")

	raised, err := s.try(token, "", "raise", "Other-{id}", "theirs", "-o", "json")
	must(t, err)
	_, err = s.try(token, "", "alert", "resolve", decode[protocol.Alert](t, raised).ID)
	must(t, err)

	for _, args := range [][]string{
		{"raise", "Ops-{id}", "theirs"},
		{"alert", "show", foreign.ID},
		{"alert", "ack", foreign.ID},
		{"get", "escalation"},
		{"token", "create", "--user", "admin"},
	} {
		_, err := s.try(token, "", args...)
		s.wantRefusal(err, "only its own")
	}
	if listed, _ := s.try(token, "", "alert", "list"); strings.Contains(listed, foreign.ID) {
		t.Error("the token lists another source's alert")
	}
}

func TestServerTokenReachesOnlyItsChecks(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(restarting.yaml() + "---\nkind: ProcessServer\nname: db-{id}\nchecks: [{name: shop, command: exit 0}]\n")
	token := s.token("--server", "db-{id}")
	api, err := client.New(s.on.URL(), token)
	must(t, err)

	_, err = api.ReportCheck(t.Context(), protocol.CheckResult{Server: s.expand("db-{id}"), Check: "shop", Status: protocol.Pass})
	must(t, err)
	_, err = api.ReportCheck(t.Context(), protocol.CheckResult{Server: s.expand("web-{id}"), Check: "shop", Status: protocol.Fail})
	if client.Status(err) != http.StatusForbidden {
		t.Errorf("reporting for another server gave %v, want 403", err)
	}
	for _, args := range [][]string{{"alert", "list"}, {"get", "ProcessDefinition"}, {"delete", "ProcessServer", "web-{id}"}} {
		_, err := s.try(token, "", args...)
		s.wantRefusal(err, "only its own")
	}

	misplaced := s.startAgent(token)
	status := exitStatus(misplaced.wait())
	if status != 1 {
		t.Errorf("an agent with another server's token ended with %d, want 1", status)
	}
	s.wantText("the agent's refusal", misplaced.said(), "web-{id}", "db-{id}")
}

func TestRevokedTokenIsRefused(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage)
	token := decode[protocol.Token](t, s.run("token", "create", "--source", "Ops-{id}", "-o", "json"))
	_, err := s.try(token.Secret, "", "raise", "Ops-{id}", "before")
	must(t, err)
	await(t, "the token to be listed", func() bool { return strings.Contains(s.run("token", "list"), token.ID) })
	if strings.Contains(s.run("token", "list", "-o", "json"), token.Secret) {
		t.Error("the list shows the token's secret")
	}

	s.run("token", "revoke", token.ID)
	_, err = s.try(token.Secret, "", "raise", "Ops-{id}", "after")
	s.wantRefusal(err, "token")
	if status, _ := visit(t, http.MethodGet, s.on.URL()+"/v1/alerts"); status != http.StatusUnauthorized {
		t.Errorf("a request with no token answered %d, want 401", status)
	}
}
