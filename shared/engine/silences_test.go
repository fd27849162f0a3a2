package engine_test

import (
	"net/http"
	"testing"
	"time"

	"rouse/shared/protocol"
)

// Silence takes its matches as key, glob, key, glob.
func (n *harness) Silence(d time.Duration, matches ...string) string {
	n.Helper()
	request := protocol.SilenceRequest{For: protocol.InSeconds(d), Match: map[string]string{}}
	for i := 0; i < len(matches); i += 2 {
		request.Match[matches[i]] = matches[i+1]
	}
	return sure(n.AddSilence(n.ctx, request))(n).ID
}

func TestAlertThatOutlastsASilenceEscalatesThen(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Silence(time.Hour, "Source", "O*", "path", "/var/*")
		n.Silence(90*time.Minute, "labels.path", "*log")
		lasting := n.PageWith(map[string]string{"path": "/var/db/log"}, "")
		passing := n.PageWith(map[string]string{"path": "/var/tmp"}, "")
		n.ExpectState(lasting, "SILENCED")
		sure(n.Resolve(n.ctx, passing))(n)
		n.ExpectNoMail()
		other := n.Page("has no path")
		n.ExpectMail(duty)
		n.Ack(other)

		n.Pass(90*time.Minute - time.Second)
		n.ExpectNoMail()
		n.Pass(time.Second)
		n.ExpectMail(duty)
		expect(n, "the silences left", len(sure(n.Silences(n.ctx, firstPage))(n).Items), 0)
	}, threeStages)
}

func TestSilenceStopsWhatIsEscalatingUntilItIsEnded(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id := n.Page("disk full")
		n.ExpectMail(duty)
		silence := n.Silence(24*time.Hour, "source", "Ops")
		expect(n, "its silence", n.ExpectState(id, "SILENCED").Silence, silence)
		n.Pass(time.Hour)
		n.ExpectNoMail()
		sure(n.EndSilence(n.ctx, silence))(n)
		n.ExpectMail(duty)
		n.ExpectRefusal(failure(n.EndSilence(n.ctx, silence)), http.StatusNotFound)
	}, threeStages)
}

func TestPlannedSilenceBeginsOnTime(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		sure(n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"source": "Ops"}, For: 600, From: time.Now().Add(15 * time.Minute)}))(n)
		n.Page("disk full")
		n.Pass(24 * time.Minute)
		n.ExpectMail(duty)
		n.Pass(time.Minute)
		n.ExpectMail(duty)
	}, threeStages)
}

func TestAlertRisesOutOfItsSilence(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Silence(time.Hour, "severity", "Warning")
		for _, severity := range []string{"warning", "critical"} {
			n.ExpectNoMail()
			sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Key: "k", Summary: "disk", Severity: severity}))(n)
		}
		n.ExpectMail(duty)
	}, threeStages)
}

func TestServiceStoppedOnPurposeStaysStopped(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		db1 := n.Host("db1")
		n.Silence(time.Hour, "server", "db*")
		id := db1.Report(protocol.Fail).Alert.ID
		n.ExpectRefusal(failure(n.React(n.ctx, "Vacuum", protocol.ReactionRequest{})), http.StatusConflict, "db1 is silenced")
		db1.Stay(time.Hour - time.Second)
		began := time.Now()
		db1.Stay(2 * time.Second)
		db1.ReportAt("postgres", protocol.Fail, began)
		n.ExpectState(id, "SILENCED")
		n.ExpectProcesses(0)

		again, _ := db1.Begin()
		expect(n, "the alert", again, id)
		n.ExpectNoMail()
	}, fleet)
}

func TestSilencedFailurePagesIfNoResultFollows(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		db1 := n.Host("db1")
		n.Silence(time.Minute, "source", "Checks", "check", "postgres")
		db1.Report(protocol.Fail)
		db1.Stay(90 * time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "its reaction was not run")
		db1.Report(protocol.Fail)
		n.ExpectProcesses(0)
	}, fleet)
}

func TestSilenceWithdrawsAReactionAndEarnsNoSecond(t *testing.T) {
	withEngine(t, func(n *harness) {
		db1 := n.Host("db1")
		offer := db1.Report(protocol.Fail).Activity
		n.Silence(time.Minute, "server", "db1")
		n.ExpectRefusal(failure(db1.Try(offer)), http.StatusConflict, "SILENCED")
		db1.Stay(time.Minute)
		db1.Report(protocol.Fail)
		n.ExpectMail(duty)
		n.ExpectProcesses(1)
	}, fleet)
}

func TestSilenceReachesOnlyItsAuthorsApplications(t *testing.T) {
	withEngine(t, func(n *harness) {
		everything := protocol.SilenceRequest{Match: map[string]string{"source": "*"}, For: 60}
		sure(n.As(protocol.Subject{User: "walt"}).AddSilence(n.ctx, everything))(n)
		for source, state := range map[string]string{"WebAlerts": "SILENCED", "DbAlerts": "OPEN"} {
			expect(n, source, sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: source, Summary: "x"}))(n).State, state)
		}
		for body, told := range map[string]string{
			`{"match": {}, "for": 60}`:                                              "1 to 10 matches",
			`{"match": {"server": "db["}, "for": 60}`:                               "not a glob",
			`{"match": {"severity": "fatal"}, "for": 60}`:                           "fits none",
			`{"match": {"server": "a"}, "for": 0}`:                                  "from 1s",
			`{"match": {"server": "a"}, "for": 60, "from": "1999-01-01T00:00:00Z"}`: "is past",
		} {
			_, answer := n.Send(http.MethodPost, "/v1/silences", n.token, body)
			n.ExpectIn(answer, "422", told)
		}
	}, teams, "{kind: Role, name: Hush, privileges: Silence.Add, applications: Web}", "{kind: User, name: walt, roles: Hush}")
}

func TestSeverityThatNobodyWasPagedForIsStillARise(t *testing.T) {
	withEngine(t, func(n *harness) {
		raise := func(severity string) string {
			return sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Key: "k", Summary: "disk", Severity: severity}))(n).ID
		}
		n.Silence(time.Hour, "source", "Ops")
		raise("critical")
		id := raise("warning")
		n.Pass(time.Hour)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[WARNING]")
		n.Ack(id)
		raise("critical")
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[CRITICAL]")
	}, threeStages)
}

func TestAlertThatFallsBackIntoItsSilenceWaitsForItsEnd(t *testing.T) {
	// With no timer, an alert that stays due shows in the sweep instead of spinning.
	c := &fakeServerless{}
	c.broken.Store(true)
	withEngineOn(t, c, func(n *harness) {
		db1 := n.Host("db1")
		n.Silence(time.Hour, "severity", "warning")
		id := db1.Report(protocol.Warn).Alert.ID
		db1.Stay(10 * time.Second)
		db1.ReportAt("postgres", protocol.Fail, time.Now().Add(-time.Second))
		db1.Report(protocol.Warn)
		db1.Stay(5 * time.Minute)
		n.ExpectState(id, "SILENCED")
		expect(n, "the overdue", c.lastSweep().Overdue, 0)
	}, fleet)
}

func TestSilenceStopsTheProcessOfAPostAlertScript(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(automation, scripted(`jcsSession.startProcess("Vacuum");`), "{kind: ProcessServer, name: db1}",
			"{kind: ProcessDefinition, name: Vacuum, server: db1, script: vacuumdb}")
		silence := n.Silence(time.Hour, "server", "db1")
		n.ExpectIn(n.Timeline(n.Page("during")), "db1 is silenced")
		n.ExpectMail(duty)
		n.ExpectProcesses(0)
		sure(n.EndSilence(n.ctx, silence))(n)
		n.ExpectIn(n.Timeline(n.Page("after")), "started Vacuum")
	}, threeStages)
}
