//go:build unix

package agent_test

import (
	"os"
	"strings"
	"testing"

	"rouse/shared/protocol"
)

func (s *site) expectInterrupted() {
	s.Helper()
	for _, entry := range s.awaitAlert("service", "REPAIRING").Timeline {
		if strings.Contains(entry.Text, "was interrupted") {
			return
		}
	}
	s.Error("the timeline does not say that the reaction was interrupted")
}

func TestCrashDuringAScriptReportsItsOutputAndTheCheckDecides(t *testing.T) {
	s := newSite(t)
	s.brokenService("echo rebooting; echo >>ready; " + untilGo + "; echo back")
	first := s.startAgent()
	s.awaitLines("ready", 1)
	s.awaitPIDFile()
	first.kill()

	s.startAgent()

	s.awaitSyncs(2)
	s.awaitActivity(protocol.Active)
	s.touch("go")
	s.expectAborted("went down while the script ran", "rebooting\nback\n")
	s.expectInterrupted()
	s.touch("up")
	s.expectHealedQuietly()
	s.awaitEmptyJournal()
}

// awaitPIDFile waits for the agent to note the script's process, which the script
// itself can outrun.
func (s *site) awaitPIDFile() {
	s.Helper()
	s.eventually("the script is traced", func() bool { return len(s.dataFiles("*.pid")) == 1 })
}

// outliveAgent leaves a script running, which adds a line to "ended" at SIGTERM.
func (s *site) outliveAgent(fields ...string) {
	s.Helper()
	s.brokenService("trap 'echo >>ended; exit' TERM; exec 2>/dev/null; echo working; echo >>ready; "+untilGo, fields...)
	first := s.startAgent()
	s.awaitLines("ready", 1)
	s.awaitPIDFile()
	first.kill()
}

func TestScriptThatOutlivesItsAgentsKeepsItsTimeoutWithoutAnEngine(t *testing.T) {
	s := newSite(t)
	s.outliveAgent("timeout: 8s")
	s.inject("/whoami", cutLink)
	second := s.startAgent()
	second.awaitLog("/whoami")
	second.kill()

	s.startAgent()

	s.awaitLines("ended", 1)
	s.clearFaults()
	s.awaitActivity(protocol.Aborted)
	s.awaitEmptyJournal()
	s.expectLines("runs", 1)
}

func TestScriptThatOutlivesItsAgentEndsWithItsActivity(t *testing.T) {
	s := newSite(t)
	s.outliveAgent()
	s.startAgent().awaitLog("resumed the session")

	_, err := s.admin.AbortProcess(s.Context(), s.awaitActivity(protocol.Active).Process)

	s.must(err)
	s.awaitLines("ended", 1)
	s.awaitEmptyJournal()
}

func TestOutcomeOutlastsAnAgentThatCouldNotReportIt(t *testing.T) {
	for name, end := range map[string]func(*running){"killed": (*running).kill, "stopped": (*running).stop} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.brokenService("echo fixed; touch up")
			s.inject("/complete", cutLink)
			first := s.startAgent()
			first.awaitLog("/complete")
			end(first)
			s.clearFaults()

			s.startAgent()

			if got := s.awaitActivity(protocol.Completed).Output; got != "fixed\n" {
				t.Errorf("reported the output %q", got)
			}
			s.expectHealedQuietly()
			s.awaitEmptyJournal()
		})
	}
}

func TestClaimGrantedBeforeACrashIsNeverBegun(t *testing.T) {
	s := newSite(t)
	s.brokenService("touch up")
	s.inject("/start", dropAnswer)
	first := s.startAgent()
	s.awaitActivity(protocol.Active)
	first.kill()
	s.clearFaults()

	s.startAgent()

	s.expectAborted("not run: the agent stopped before the script began", "")
	s.awaitAlert("service", "OPEN")
	s.expectLines("runs", 0)
}

func TestClaimThatNeverArrivedBeforeACrashIsMadeAfresh(t *testing.T) {
	s := newSite(t)
	s.brokenService("touch up")
	s.inject("/start", cutLink)
	first := s.startAgent()
	first.awaitLog("/start")
	first.kill()
	s.clearFaults()

	s.startAgent()

	s.expectHealedQuietly()
}

func TestHeldActivityWithADamagedJournalIsAborted(t *testing.T) {
	s := newSite(t)
	s.brokenService(untilGo)
	first := s.startAgent()
	s.awaitLines("runs", 1)
	first.kill()
	s.touch("go")
	s.must(os.Truncate(s.dataFiles("*.json")[0], 10))

	s.startAgent().awaitLog("is damaged")

	s.expectAborted("no record of it", "")
	s.expectInterrupted()
	s.expectLines("runs", 1)
}

func TestStoppingLetsAShortScriptFinish(t *testing.T) {
	s := newSite(t)
	s.brokenService("sleep 1; echo fixed")
	agent := s.startAgent()
	s.awaitLines("runs", 1)
	agent.stop()
	if got := s.awaitActivity(protocol.Completed).Output; got != "fixed\n" {
		t.Errorf("reported the output %q", got)
	}
}

func TestStoppingInterruptsALongScript(t *testing.T) {
	s := newSite(t)
	s.brokenService("echo working; sleep 300")
	agent := s.startAgent()
	s.awaitLines("runs", 1)
	agent.stop()
	s.expectAborted("the agent was stopped", "working\n")
	s.expectInterrupted()
}

func TestDaemonOutlivesItsReactionAndTheAgent(t *testing.T) {
	s := newSite(t)
	s.brokenService(`touch up; while [ ! -e go ] && [ -e "$PWD/runs" ]; do echo serving; echo >>beats; sleep 0.05; done &`)
	first := s.startAgent()
	s.awaitActivity(protocol.Completed)
	s.expectHealedQuietly()

	first.stop()
	s.awaitLines("beats", s.lines("beats")+3)
	s.startAgent()
	s.awaitSyncs(1)
	s.awaitLines("beats", s.lines("beats")+3)

	if got := s.dataFiles("*.log"); len(got) != 1 {
		t.Errorf("the daemon's output is in %v", got)
	}
	s.touch("go")
	s.awaitEmptyJournal()
}
