package engine_test

import (
	"fmt"
	"testing"

	"rouse/shared/protocol"
)

func TestActingOnAnAlertDoesNotShowIt(t *testing.T) {
	withEngine(t, func(n *harness) {
		bot := n.As(protocol.Subject{User: "bot"})
		raised := sure(bot.Raise(n.ctx, protocol.RaiseRequest{Source: "DbAlerts", Summary: "disk full"}))(n)
		receipt := sure(bot.ReportCheck(n.ctx, protocol.CheckResult{Server: "db1", Check: "postgres", Status: protocol.Fail}))(n)
		answers := []protocol.Alert{
			raised, *receipt.Alert,
			sure(bot.Escalate(n.ctx, raised.ID))(n),
			sure(bot.Acknowledge(n.ctx, raised.ID))(n),
			sure(bot.Reply(n.ctx, raised.ID, "Seen"))(n),
			sure(bot.Resolve(n.ctx, raised.ID))(n),
		}
		expectHidden(n, answers, "Db", "db1", "disk full", "Seen")
		expect(n, "the last state", answers[5].State, "RESOLVED")
	}, teams, userWith("bot", "Db", "Alert.Raise, Alert.Escalate, Alert.Acknowledge, Alert.Reply, Alert.Resolve, Check.Report"))
}

func TestDoctorShowsNoHiddenDefinition(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.ExpectIn(fmt.Sprint(sure(n.Doctor(n.ctx, protocol.DoctorRequest{}))(n)), "db1")
		diagnosis := sure(n.As(protocol.Subject{User: "bot"}).Doctor(n.ctx, protocol.DoctorRequest{}))(n)
		n.ExpectIn(fmt.Sprint(diagnosis), "some checks would tell nobody")
		expectHidden(n, diagnosis, "db1", "dba@example.com")
	}, teams, userWith("bot", "", "Engine.Diagnose"))
}
