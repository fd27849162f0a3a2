//go:build unix

package agent_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

// untilGo holds a script until the test makes the file "go", or ends.
const untilGo = `while [ ! -e go ] && [ -e "$PWD/runs" ]; do sleep 0.05; done`

func (s *site) expectHealedQuietly() {
	s.Helper()
	if alert := s.awaitAlert("service", "RESOLVED"); alert.Escalation != "" {
		s.Errorf("people were paged: %+v", alert.Timeline)
	}
	s.expectLines("runs", 1)
}

func TestReactionHealsWithoutASyncOrAPage(t *testing.T) {
	s := newSite(t)
	s.brokenService(`echo "$SourceObjectType $SourceObject $Check $Data"; env | grep -i ^rouse_; touch up`)
	s.inject("/sync", rewriteSync(func(news *protocol.Sync) { news.Activities = nil }))
	s.startAgent()
	s.expectHealedQuietly()
	if got := s.awaitActivity(protocol.Completed).Output; got != "ProcessServer db1 service main\n" {
		t.Errorf("the script printed %q", got)
	}
	s.awaitEmptyJournal()
}

func TestRemoteReactionArrivesBySync(t *testing.T) {
	s := newSite(t)
	s.apply(`{kind: ProcessDefinition, name: Tell, reactionType: Any, server: db1, script: 'echo "$Message"'}`)
	s.startAgent()
	_, err := s.admin.React(t.Context(), "Tell", protocol.ReactionRequest{Message: "$(exit 1)"})
	s.must(err)
	if got := s.awaitActivity(protocol.Completed).Output; got != "$(exit 1)\n" {
		t.Errorf("the script printed %q", got)
	}
}

func TestSlowStarterIsRecheckedWhileItSettles(t *testing.T) {
	s := newSite(t)
	s.brokenService("true")
	s.startAgent()
	s.awaitActivity(protocol.Completed)
	s.awaitResults("service", len(s.reported("service"))+2)
	s.touch("up")
	s.expectHealedQuietly()
}

func TestRunThatBeganBeforeTheScriptEndedIsReplaced(t *testing.T) {
	s := newSite(t)
	s.brokenService(untilGo + "; touch up")
	s.checks(`name: service, every: 1s, timeout: 5m, failures: 1, reaction: Fix,
  command: "test -e up && exit; test -e runs && echo >>hanging && sleep 300; false"`)
	s.startAgent()
	s.awaitLines("hanging", 1)
	s.touch("go")
	s.expectHealedQuietly()
}

func TestFailedReactionPages(t *testing.T) {
	for reason, script := range map[string]string{
		"exit status 3":      "echo trying; exit 3",
		"timed out after 2s": "echo trying; trap '' TERM; cat; sleep 300 | cat",
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSite(t)
			s.brokenService(script, "timeout: 2s")
			s.startAgent()
			s.expectAborted(reason, "trying\n")
			s.awaitAlert("service", "OPEN")
			s.expectLines("runs", 1)
		})
	}
}

func TestLostAnswersNeverRepeatAScript(t *testing.T) {
	for _, call := range []string{"/results", "/start", "/complete"} {
		t.Run(call[1:], func(t *testing.T) {
			s := newSite(t)
			s.brokenService("touch up")
			s.inject(call, dropAnswer)
			s.startAgent()
			s.eventually("the call is retried", func() bool { return s.count(call) >= 3 })
			s.clearFaults()
			s.expectHealedQuietly()
			s.awaitActivity(protocol.Completed)
			s.awaitEmptyJournal()
		})
	}
}

func TestTwoAgentsOfOneServerRunAReactionOnce(t *testing.T) {
	s := newSite(t)
	s.brokenService(untilGo + "; touch up")
	s.startAgent()
	s.data += "2"
	s.startAgent()
	s.awaitLines("runs", 1)
	s.awaitSyncs(4)
	s.touch("go")
	s.awaitActivity(protocol.Completed)
	s.expectHealedQuietly()
}

func TestClaimGrantedBeforeALongBreakDoesNotBeginLate(t *testing.T) {
	s := newSite(t)
	s.brokenService("touch up", "timeout: 1s")
	s.inject("/start", dropAnswer)
	s.startAgent()
	granted := s.awaitActivity(protocol.Active).StartedAt
	s.eventually("the script's time is over", func() bool { return time.Since(granted) > 3*time.Second })
	s.clearFaults()
	s.expectAborted("not run: the agent lost the engine", "")
	s.expectLines("runs", 0)
}

func TestScriptIsStoppedOnlyWhenTheEngineHasTakenItBack(t *testing.T) {
	s := newSite(t)
	s.brokenService(stoppable)
	s.startAgent()
	s.awaitLines("ready", 1)

	s.inject("/sync", rewriteSync(func(news *protocol.Sync) { news.Activities = nil }))
	s.awaitSyncs(2)
	s.expectLines("stopped", 0)

	s.clearFaults()
	activity := s.awaitActivity(protocol.Active)
	server, err := client.New(s.url, s.token)
	s.must(err)
	_, err = server.AbortActivity(t.Context(), activity.ID, protocol.FinishRequest{Session: activity.Session})
	s.must(err)
	s.awaitLines("stopped", 1)
	s.awaitEmptyJournal()
}

// breakDisk makes every write to the data folder fail, even for root.
func (s *site) breakDisk() {
	if err := os.Rename(s.data, s.data+".gone"); err != nil {
		s.Error(err)
	}
}

func TestBrokenDiskStopsReactionsButNotChecks(t *testing.T) {
	s := newSite(t)
	s.startAgent()
	s.awaitSyncs(1)
	s.breakDisk()
	s.brokenService("touch up")

	s.expectAborted("not run: the agent cannot write its journal", "")
	s.awaitAlert("service", "OPEN")
	s.expectLines("runs", 0)
}

func TestScriptDoesNotStartUnlessThatIsJournalled(t *testing.T) {
	s := newSite(t)
	s.brokenService("touch up")
	s.inject("/start", func(w http.ResponseWriter, forward func() *httptest.ResponseRecorder) {
		s.breakDisk()
		noFault(w, forward)
	})
	s.startAgent()
	s.expectAborted("not run: the agent cannot write its journal", "")
	s.expectLines("runs", 0)
}
