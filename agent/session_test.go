//go:build unix

package agent_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

func (s *site) sessions() []protocol.Session {
	s.Helper()
	page, err := s.admin.Sessions(s.Context(), client.Paging{})
	s.must(err)
	return page.Items
}

func (s *site) awaitSession(state string) (session protocol.Session) {
	s.Helper()
	s.eventually("the one session is "+state, func() bool {
		all := s.sessions()
		if len(all) == 1 {
			session = all[0]
		}
		return len(all) == 1 && session.State == state
	})
	return session
}

func TestWrongTokenIsFatal(t *testing.T) {
	s := newSite(t)
	s.apply("kind: ProcessServer\nname: db2")
	for token, words := range map[string]string{
		"nonsense": "the engine refused the token",
		s.newToken(protocol.Subject{Server: "db2"}):    "the token is for server db2, not db1",
		s.newToken(protocol.Subject{Source: "Checks"}): "the token is not a server's",
	} {
		s.token = token
		s.startAgent().expectFailure(words)
	}
}

func TestWrongURLIsFatal(t *testing.T) {
	s := newSite(t)
	for _, status := range []int{http.StatusNotFound, http.StatusMovedPermanently} {
		s.inject("", refuse(status))
		s.startAgent().expectFailure("check the engine's URL")
	}
}

func TestSecondAgentOnOneFolderIsRefused(t *testing.T) {
	s := newSite(t)
	s.startAgent().awaitLog("opened a session")
	s.startAgent().expectFailure("in use by another rouse process")
}

func TestAgentWaitsForTheEngineAndStopsCleanlyMeanwhile(t *testing.T) {
	s := newSite(t)
	s.inject("", cutLink)
	first := s.startAgent()
	first.awaitLog("cannot reach the engine")
	first.stop()

	second := s.startAgent()
	second.awaitLog("cannot reach the engine")
	s.clearFaults()
	second.awaitLog("opened a session")
}

func TestSessionOutlastsARestartAndItsLease(t *testing.T) {
	s := newSite(t)
	first := s.startAgent()
	s.awaitSyncs(0)
	first.kill()
	s.eventually("the lease runs out", func() bool { return s.sessions()[0].State == protocol.Suspended })

	s.startAgent().awaitLog("reopened")

	if got := s.sessions(); len(got) != 1 || got[0].State != protocol.Active || got[0].Name != "db1" {
		t.Errorf("the sessions are %+v", got)
	}
}

func TestUnknownSessionIsReplaced(t *testing.T) {
	s := newSite(t)
	s.must(os.Mkdir(s.data, 0o700))
	s.must(os.WriteFile(filepath.Join(s.data, "session"), []byte("long/forgotten\x00"), 0o600))
	s.startAgent()
	s.awaitSyncs(2)
	saved, err := os.ReadFile(filepath.Join(s.data, "session"))
	if got := s.sessions(); err != nil || len(got) != 1 || got[0].ID != strings.TrimSpace(string(saved)) {
		t.Errorf("saved %q, %v; the sessions are %+v", saved, err, got)
	}
}

func TestRevokedTokenIsLoggedAndChecksGoOn(t *testing.T) {
	s := newSite(t)
	s.checks(`name: ticks, command: "echo >>ticks", every: 1s`)
	agent := s.startAgent()
	s.awaitLines("ticks", 1)
	s.inject("", refuse(http.StatusUnauthorized))
	agent.awaitLog("refuses the token")
	s.awaitLines("ticks", s.lines("ticks")+2)
	agent.stop()
}
