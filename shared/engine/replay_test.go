package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/client"
	"rouse/infra/simulator"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/report"
)

// The clock starts at midnight in UTC, which is 09:00 for ann.
const replayedPeople = `
{kind: User, name: ann, email: ann@example.com, timezone: Asia/Tokyo, roles: [operator]}
---
{kind: User, name: bob, email: bob@example.com, roles: [operator]}
---
{kind: User, name: cat, email: cat@example.com}
---
{kind: Schedule, name: Primary, timezone: UTC, rotations: [{users: [ann], start: "1999-01-04 09:00", every: 1w}]}
---
{kind: AlertEscalation, name: First, address: "schedule:Primary", delay: 10m, next: Second}
---
{kind: AlertEscalation, name: Second, address: "user:bob", delay: 20m, next: Last}
---
{kind: AlertEscalation, name: Last, address: boss@example.com}
---
{kind: AlertSource, name: Ops, escalation: First}
`

const replayedRepairs = `
{kind: AlertSource, name: Checks, type: check, escalation: First}
---
{kind: AlertSource, name: Servers, type: server}
---
{kind: ProcessServer, name: web1, checks: [{name: postgres, command: "true", reaction: Restart, settle: 1m}]}
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, activities: [{name: Restart, script: "true"}]}
`

func (n *harness) replayAs(caller *client.Client, prune catalog.Prune, proposed ...string) replay.Result {
	n.Helper()
	setup := sure(caller.ReplaySetup(n.ctx, "29d", ""))(n)
	sides := sure(replay.NewSides(setup, []catalog.File{{Name: "proposed.yaml", Content: strings.Join(proposed, "\n---\n")}}, prune))(n)
	return sure(simulator.Replay(n.ctx, sure(caller.ReplayHistory(n.ctx, setup))(n), sides, sure(report.ParseOffHours("", ""))(n)))(n)
}

// ExpectReplay takes the people as "ann 1>2", with "night 0>1" if any page is by night.
func (n *harness) ExpectReplay(proposed, want string) replay.Result {
	n.Helper()
	result := n.replayAs(n.Client, catalog.Prune{}, proposed)
	var people []string
	for _, p := range result.People {
		line := fmt.Sprintf("%s %d>%d", strings.TrimSuffix(p.Address, "@example.com"), p.Before, p.After)
		if p.NightBefore+p.NightAfter > 0 {
			line += fmt.Sprintf(" night %d>%d", p.NightBefore, p.NightAfter)
		}
		if p.Recorded != nil && *p.Recorded != p.Before {
			n.Errorf("%s really got %d pages, and %d in the replay", p.User, *p.Recorded, p.Before)
		}
		people = append(people, line)
	}
	slices.Sort(people)
	expect(n, "the pages", strings.Join(people, ", "), want)
	return result
}

func (n *harness) ExpectUnreached(result replay.Result, id, reason string) {
	n.Helper()
	if len(result.Unreached) == 0 || result.Unreached[0].ID != id || !result.Unreached[0].New {
		n.Fatalf("the unreached are %+v; want %s first, and new", result.Unreached, id)
	}
	n.ExpectIn(result.Unreached[0].Reason, reason)
}

const unchanged = "{kind: AlertEscalation, name: Last, address: boss@example.com}"

func TestAReplayCountsPagesByDayAndNightAndSendsNothing(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id := n.Page("Disk full")
		n.Pass(7 * time.Minute)
		n.Ack(id)
		n.Pass(time.Hour)
		n.mailer.take()
		n.ExpectReplay(unchanged, "ann 1>1")
		result := n.ExpectReplay(`{kind: AlertEscalation, name: First, address: "schedule:Primary", delay: 5m, next: Second}`, "ann 1>1, bob 0>1 night 0>1")
		expect(n, "the first person", result.People[0].User, "bob")
		n.ExpectReplay("{kind: User, name: ann, email: ann@example.com, timezone: UTC}", "ann 1>1 night 0>1")
		n.ExpectUnreached(n.ExpectReplay("{kind: AlertSource, name: Ops}", "ann 1>0"), id, "has no escalation")
		n.ExpectNoMail()
		expect(n, "the revision", sure(n.History(n.ctx, client.Paging{}))(n).Items[0].Revision, 1)
	}, replayedPeople)
}

func TestAReplayRoutesGroupsAndHoldsAlertsAfresh(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		var ids []string
		for _, name := range []string{"cause", "effect"} {
			request := protocol.RaiseRequest{Source: "Ops", Summary: name, Key: name, Severity: "ticket", Labels: map[string]string{"name": name, "site": "a"}}
			ids = append(ids, sure(n.Raise(n.ctx, request))(n).ID)
			n.Pass(time.Minute)
		}
		for _, id := range slices.Backward(ids) {
			sure(n.Resolve(n.ctx, id))(n)
			n.Pass(time.Second)
		}
		n.ExpectReplay("{kind: AlertSource, name: Ops, escalation: First, groupBy: [labels.site]}", "ann 2>1")
		routes := `routes: [{when: severity == "error", escalation: Last}]`
		n.ExpectReplay("{kind: AlertSource, name: Ops, escalation: First, "+routes+"}", "ann 2>2")
		n.ExpectReplay("{kind: AlertSource, name: Ops, escalation: First, severities: {ticket: error}, "+routes+"}", "ann 2>0, boss 0>2 night 0>2")
		inhibited := n.ExpectReplay(`{kind: InhibitRule, name: Down, cause: labels.name == "cause", effect: labels.name == "effect"}`, "ann 2>1")
		n.ExpectUnreached(inhibited, ids[1], "InhibitRule Down")
		patching := n.ExpectReplay(`{kind: MaintenanceWindow, name: Patching, match: {name: cause}, during: "00:00-01:00", timezone: UTC}`, "ann 2>1")
		n.ExpectUnreached(patching, ids[0], "MaintenanceWindow Patching")
	}, replayedPeople)
}

func TestAReplayGivesAGroupsAnswersToItsMembers(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Ops, escalation: First, groupBy: [source]}")
		n.Page("One")
		id := n.Page("Two")
		n.Pass(time.Minute)
		sure(n.Snooze(n.ctx, id, time.Hour))(n)
		n.Pass(65 * time.Minute)
		n.Ack(id)
		n.Pass(time.Hour)
		n.ExpectReplay("{kind: AlertSource, name: Ops, escalation: First}", "ann 2>4")
	}, replayedPeople)
}

func TestAReplayKeepsOverridesAndSilencesThatTheEngineHasForgotten(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		sure(n.AddOverride(n.ctx, "Primary", protocol.OverrideRequest{User: "cat", To: "+2h"}))(n)
		sure(n.As(protocol.Subject{User: "bob"}).SetProfile(n.ctx, protocol.ProfileRequest{Timezone: new("Asia/Tokyo")}))(n)
		silence := sure(n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"key": "Quiet *"}, For: protocol.InSeconds(time.Hour)}))(n)
		quiet := n.Page("Quiet one")
		n.Pass(time.Minute)
		sure(n.Resolve(n.ctx, quiet))(n)
		sure(n.EndSilence(n.ctx, silence.ID))(n)
		n.Pass(time.Minute)
		loud := n.Page("Quiet no more")
		n.Pass(11 * time.Minute)
		n.Ack(loud)
		n.Pass(9 * 24 * time.Hour)
		result := n.ExpectReplay(unchanged, "bob 1>1, cat 1>1 night 1>1")
		expect(n, "the unreached", len(result.Unreached), 1)
		n.ExpectIn(strings.Join(result.Assumptions, "\n"), "Silences", "Overrides", "profiles")
	}, replayedPeople)
}

func TestAReplayCountsADigestOnceAndDoesNotMissWhatWaitsForOne(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		for i := range 15 {
			n.Page(fmt.Sprint("Storm ", i))
			n.Pass(time.Second)
		}
		expect(n, "the unreached", len(n.ExpectReplay(unchanged, "ann 10>10").Unreached), 0)
		n.Pass(2 * time.Minute)
		expect(n, "ann's alerts", n.ExpectReplay(noDigests, "ann 11>15").People[0].AlertsBefore, 15)
	}, replayedPeople)
}

func TestAReplayPlaysChecksWithTheirRealRepairs(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		web := n.Host("web1")
		healed, activity := web.Begin()
		web.Stay(10 * time.Second)
		web.Complete(activity, "")
		web.Stay(30 * time.Second)
		web.Report(protocol.Pass)
		web.Stay(time.Hour)
		failed, activity := web.Begin()
		web.Complete(activity, "")
		web.Stay(61 * time.Second)
		web.Report(protocol.Fail)
		web.Stay(time.Minute)
		n.Ack(failed)

		result := n.ExpectReplay(unchanged, "ann 1>1")
		expect(n, "the unreached", result.Unreached[0].ID, healed)
		result = n.ExpectReplay(`{kind: ProcessServer, name: web1, checks: [{name: postgres, command: "true"}]}`, "ann 1>2")
		n.ExpectIn(strings.Join(result.Assumptions, "\n"), "healed 1 alert")
		n.ExpectReplay(`{kind: ProcessServer, name: web1, checks: [{name: postgres, command: "true", reaction: Restart, settle: 10s}]}`, "ann 1>2")
		n.ExpectUnreached(n.ExpectReplay("{kind: ProcessServer, name: web1}", "ann 1>0"), failed, "no check postgres")
	}, replayedPeople, replayedRepairs)
}

func TestAReplayPlaysHeartbeatsAndProcesses(t *testing.T) {
	const asks = "{kind: ProcessDefinition, name: Ask, activities: [{name: Ask, operatorMessage: {source: Ops, summary: Proceed, replies: [Go]}}]}"
	inBothRuntimes(t, func(n *harness) {
		n.Launch("Ask")
		n.Pass(time.Minute)
		sure(n.Reply(n.ctx, sure(n.Alerts(n.ctx, "OPEN", client.Paging{}))(n).Items[0].ID, "Go"))(n)
		n.Pass(time.Hour + 5*time.Minute)
		n.ExpectReplay("{kind: AlertSource, name: Jobs, escalation: Last}\n---\n{kind: Heartbeat, name: Backup, every: 1h, grace: 1m, source: Jobs}", "ann 2>1, boss 0>1 night 0>1")
	}, replayedPeople, asks, "{kind: Heartbeat, name: Backup, every: 1h, grace: 1m, source: Ops}")
}

func TestAReplayLetsTheProposedAutoResolveDecide(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Ops, escalation: First, autoResolve: 6m}")
		for range 3 {
			n.Page("Repeated")
			n.Pass(5 * time.Minute)
		}
		n.Pass(time.Hour)
		n.ExpectReplay("{kind: AlertSource, name: Ops, escalation: First}", "ann 1>1, bob 1>1 night 1>1, boss 0>1 night 0>1")
	}, replayedPeople)
}

func TestAReplayRaisesAConfigurationErrorOnlyWhereItWouldHappen(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Missing", Summary: "Lost"}))(n)
		n.Pass(time.Minute)
		result := n.ExpectReplay("{kind: AlertSource, name: Missing, escalation: First}", "ann 0>1, fallback 1>0 night 1>0")
		expect(n, "the newly reached", len(result.NewlyReached), 1)
	}, replayedPeople)
}

func TestAReplayShowsOnlyWhatTheCallerMayView(t *testing.T) {
	const teams = `
{kind: Role, name: WebViewer, applications: [Web], privileges: [Alert.View, AlertSource.View, AlertEscalation.View]}
---
{kind: User, name: eve, email: eve@example.com, roles: [WebViewer]}
---
{kind: AlertSource, name: Web, application: Web, escalation: Web}
---
{kind: AlertEscalation, name: Web, application: Web, address: web@example.com}
---
{kind: AlertSource, name: Shared, application: Web, escalation: First}
`
	inBothRuntimes(t, func(n *harness) {
		for _, source := range []string{"Ops", "Web", "Shared"} {
			sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: source, Summary: "Down"}))(n)
		}
		n.Pass(time.Minute)
		eve := n.As(protocol.Subject{User: "eve"})
		if setup := fmt.Sprint(sure(eve.ReplaySetup(n.ctx, "1d", ""))(n)); strings.Contains(setup, "ann") || strings.Contains(setup, "First") || strings.Contains(setup, fallback) {
			n.Errorf("eve sees %s", setup)
		}
		result := n.replayAs(eve, catalog.Prune{}, "{kind: AlertEscalation, name: Web, application: Web, address: new@example.com}")
		expect(n, "the alerts", result.Alerts, 1)
		n.ExpectIn(strings.Join(result.Assumptions, "\n"), "only the alerts that you may view", "leaves out 1 alert")
		n.ExpectRefusal(failure(n.As(protocol.Subject{Source: "Web"}).ReplaySetup(n.ctx, "1d", "")), http.StatusForbidden)
	}, replayedPeople, teams)
}

func TestAReplayReadsEveryPage(t *testing.T) {
	withEngine(t, func(n *harness) {
		var users []string
		for i := range 1100 {
			users = append(users, fmt.Sprintf("{kind: User, name: u%d, email: u%[1]d@example.com}", i))
		}
		n.Define(strings.Join(users, "\n---\n"), `{kind: AlertSource, name: Ops, escalation: Far}`, `{kind: AlertEscalation, name: Far, address: "user:u999"}`)
		for i := range 100 {
			sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: fmt.Sprint(i), Details: strings.Repeat("\"", 30_000)}))(n)
			n.Pass(time.Minute)
		}
		n.ExpectReplay(unchanged, "u999 100>100 night 100>100")
	})
}

func TestAReplayOfUnchangedDefinitionsMatchesWhatHappened(t *testing.T) {
	const busy = `
kind: AlertSource
name: Ops
escalation: First
ackTimeout: 47m
routes:
  - {when: labels.kind == "grouped", groupBy: [labels.kind]}
  - {when: labels.kind == "minor", severity: warning, escalation: Second}
---
{kind: InhibitRule, name: Down, cause: labels.kind == "cause", effect: labels.kind == "effect"}
---
{kind: MaintenanceWindow, name: Patching, match: {kind: minor}, during: "01:00-02:00", timezone: UTC}
`
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.Define(busy)
				n.liveAtRandom(rand.New(rand.NewPCG(seed, 1)), seed%2 == 0)
				recorded := map[string]protocol.UserFigures{}
				for _, figures := range sure(n.Client.Report(n.ctx, client.ReportQuery{}))(n).Users {
					recorded[figures.User] = figures
				}
				result := n.replayAs(n.Client, catalog.Prune{}, unchanged)
				expect(n, "the number of people", len(result.People), 4)
				for _, p := range result.People {
					expect(n, p.Address+" after", [2]int{p.After, p.NightAfter}, [2]int{p.Before, p.NightBefore})
					if p.User != "" {
						expect(n, p.User+" before", [2]int{p.Before, p.NightBefore}, [2]int{recorded[p.User].Pages, recorded[p.User].NightPages})
					}
				}
			}, replayedPeople)
		})
	}
}

// liveAtRandom ignores refusals, such as that of an answer to a resolved alert. A group's members either
// differ in severity or are silenced, since it is chance which of them leaves a silence first.
func (n *harness) liveAtRandom(random *rand.Rand, silencesGroups bool) {
	bob, ids := n.As(protocol.Subject{User: "bob"}), []string{n.Page("First")}
	for range 300 {
		n.Pass(time.Duration(1+random.IntN(240_000)) * time.Millisecond)
		id := ids[len(ids)-1-random.IntN(min(len(ids), 6))]
		kind := []string{"grouped", "grouped", "minor", "cause", "effect", "plain"}[random.IntN(6)]
		severity := []string{"P1", "P2"}[random.IntN(2)]
		if kind == "grouped" && silencesGroups {
			severity = "P1"
		}
		switch random.IntN(20) {
		case 0, 1, 2:
			_, _ = bob.Acknowledge(n.ctx, id)
		case 3, 4, 5, 6:
			_, _ = bob.Resolve(n.ctx, id)
		case 7:
			_, _ = bob.Snooze(n.ctx, id, 13*time.Minute)
		case 8:
			_, _ = bob.Unacknowledge(n.ctx, id)
		case 9:
			_, _ = bob.Escalate(n.ctx, id)
		case 10:
			_, _ = bob.Assign(n.ctx, id, []string{"user:cat", "user:bob", "Second"}[random.IntN(3)])
		case 11:
			if kind == "grouped" && !silencesGroups {
				continue
			}
			_, _ = n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"kind": kind}, For: protocol.InSeconds(17 * time.Minute)})
		case 12:
			_, _ = n.AddOverride(n.ctx, "Primary", protocol.OverrideRequest{User: "cat", To: "+25m"})
		default:
			request := protocol.RaiseRequest{
				Source: "Ops", Summary: kind, Key: fmt.Sprint(kind, random.IntN(8)), Severity: severity, Labels: map[string]string{"kind": kind},
			}
			ids = append(ids, sure(n.Raise(n.ctx, request))(n).ID)
		}
	}
	n.Pass(time.Minute)
}

func TestAReplayPlaysAPageByHand(t *testing.T) {
	withEngine(t, func(n *harness) {
		id := sure(n.PageSomeone(n.ctx, protocol.PageRequest{To: "user:bob", Summary: "Call me"}))(n).ID
		n.Pass(time.Minute)
		expect(n, "the unreached", len(n.ExpectReplay(unchanged, "bob 1>1 night 1>1").Unreached), 0)
		n.ExpectUnreached(n.ExpectReplay("{kind: User, name: bob}", "bob 1>0 night 1>0"), id, "would reach nobody")
	}, replayedPeople)
}

func TestAReplayKeepsASilenceThatLeavesAlertsOut(t *testing.T) {
	withEngine(t, func(n *harness) {
		sure(n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"site": "la", "env!": "prod"}, For: 3600}))(n)
		for _, env := range []string{"test", "prod"} {
			sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: env, Labels: map[string]string{"site": "la", "env": env}}))(n)
			n.Pass(time.Minute)
		}
		n.ExpectReplay(unchanged, "ann 1>1")
	}, replayedPeople)
}
