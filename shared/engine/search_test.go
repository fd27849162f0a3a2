package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/client"
	"rouse/shared/alert"
	"rouse/shared/engine/alerts"
	"rouse/shared/protocol"
)

func TestSearchFindsByWordIDLabelSourceAndDate(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		old := n.raiseShared("disk full", "", "team=db", "env=prod")
		sure(n.Resolve(n.ctx, old.ID))(n)
		n.Pass(time.Hour)
		between := time.Now()
		n.raiseShared("disk slow", "", "team=dba", "server=db1")
		member := n.raiseShared("link down", "", "site=lon")
		n.raiseShared("link slow", "", "site=lon")
		n.Page("other disk")

		for search, want := range map[string][]string{
			"DISK": {"disk full", "disk slow", "other disk"}, "disk slow": {"disk slow"}, "team=db": {"disk full"}, "server=db1": {"disk slow"},
			"env=prod": {"disk full"}, "env=pro": nil, "slow site=lon": {"link slow"}, "database": nil,
			old.ID: {"disk full"}, strings.ToLower(alert.ShortID(old.ID)): {"disk full"}, alert.ShortID(member.Group): {"link down"},
		} {
			n.expectFound(n.Client, client.AlertQuery{Search: search, Grouped: true}, want...)
		}
		n.expectFound(n.Client, client.AlertQuery{Search: "disk", Source: "ops"}, "other disk")
		n.expectFound(n.Client, client.AlertQuery{Until: between}, "disk full")
		n.expectFound(n.Client, client.AlertQuery{Search: "disk", Since: between, Until: between.Add(time.Hour), Order: protocol.WorstFirst}, "disk slow", "other disk")
		n.expectFound(n.Client, client.AlertQuery{Search: old.ID, State: "open"})
		n.expectFound(n.asUser("dora"), client.AlertQuery{Search: "disk"}, "disk full")
		n.expectFound(n.asUser("wes"), client.AlertQuery{Search: old.ID})
		for want, query := range map[string]client.AlertQuery{
			"there is no AlertSource": {Source: "Opps"}, "ends before it begins": {Since: between, Until: between.Add(-time.Hour)}, "at most 20 words": {Search: strings.Repeat("a ", 21)},
		} {
			n.ExpectRefusal(failure(n.FindAlerts(n.ctx, query, firstPage)), http.StatusUnprocessableEntity, want)
		}
	}, threeStages, twoTeams)
}

func TestListedGroupHasItsSizeAndNamesAMemberThatIsDown(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		first := n.raiseShared("web1 down", "", "site=lon")
		n.raiseShared("web2 down", "", "site=lon")
		n.raiseShared("web3 down", "", "site=lon")
		sure(n.Resolve(n.ctx, first.ID))(n)
		group := sure(n.GroupedAlerts(n.ctx, "open", firstPage))(n).Items[0]
		expect(n, "the group", fmt.Sprint(group.Summary, " of ", group.MemberCount), "web2 down of 2")
	}, threeStages, twoTeams)
}

// answerAll follows an action through its steps.
func (n *harness) answerAll(c *client.Client, action string, query client.AlertQuery, asOf string) (tally alert.Tally) {
	n.Helper()
	for cursor, more := "", true; more; more = cursor != "" {
		step := sure(c.AnswerMatching(n.ctx, action, query, asOf, cursor))(n)
		tally.Add(alert.Tally(step.BulkTally))
		cursor = step.Next
	}
	n.Pass(0)
	return tally
}

func TestActionOnAllThatMatchLeavesWhatCameAfterTheLook(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.raiseShared("disk a", "")
		n.raiseShared("disk b", "", "site=lon")
		n.raiseShared("disk c", "", "site=lon")
		n.raiseShared("disk d", "", "site=lon", "team=db")
		again := n.raiseShared("disk e", "")
		n.Ack(again.ID)
		grouped := client.AlertQuery{Grouped: true, Source: "Shared"}
		n.Page("of another source")
		n.Pass(time.Second)
		preview := sure(n.PreviewMatching(n.ctx, "resolve", grouped))(n)
		expect(n, "the preview", preview.BulkReach, protocol.BulkReach{Alerts: 2, Groups: 2, InGroups: 3})

		n.Pass(time.Second)
		n.raiseShared("late", "")
		n.raiseShared("late member", "", "site=lon", "team=db")
		sure(n.Unacknowledge(n.ctx, again.ID))(n)
		tally := n.answerAll(n.Client, "resolve", grouped, preview.AsOf)
		expect(n, "the tally", tally, alert.Tally{Alerts: 3, InGroups: 2, Groups: 1, Later: 3})
		n.expectFound(n.Client, client.AlertQuery{State: "resolved"}, "disk a", "disk b", "disk c")

		tally = n.answerAll(n.Client, "resolve", grouped, preview.AsOf)
		expect(n, "the tally of a second time", tally, alert.Tally{Later: 3})
		n.ExpectRefusal(failure(n.AnswerMatching(n.ctx, "resolve", grouped, "now", "")), http.StatusUnprocessableEntity, "preview")
	}, threeStages, twoTeams)
}

func TestAllThatMatchLeavesWhatAColleagueHasJustTaken(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Ack(n.Page("seen"))
		unseen, acknowledged := n.Page("unseen"), client.AlertQuery{State: "acknowledged"}
		n.Pass(time.Second)
		preview := sure(n.PreviewMatching(n.ctx, "resolve", acknowledged))(n)
		n.Pass(time.Second)
		n.Ack(unseen)
		expect(n, "the tally", n.answerAll(n.Client, "resolve", acknowledged, preview.AsOf), alert.Tally{Alerts: 1, Later: 1})
		n.ExpectState(unseen, "ACKNOWLEDGED")
	}, threeStages)
}

func TestAcknowledgingMembersCountsTheirGroupOnce(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		for _, summary := range []string{"disk a", "disk b", "link"} {
			n.raiseShared(summary, "", "site=lon")
		}
		disks := client.AlertQuery{Search: "disk"}
		preview := sure(n.PreviewMatching(n.ctx, "acknowledge", disks))(n)
		expect(n, "the preview", preview.BulkReach, protocol.BulkReach{Alerts: 2, Members: 2})
		tally := n.answerAll(n.Client, "acknowledge", disks, preview.AsOf)
		expect(n, "the tally", tally, alert.Tally{Alerts: 3, InGroups: 3, Groups: 1})
		n.expectFound(n.Client, client.AlertQuery{State: "acknowledged"}, "disk a", "disk b", "link")
	}, threeStages, twoTeams)
}

func TestActionOnAllThatMatchKeepsToTheCallersPrivileges(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define("{kind: User, name: dora, email: dora@example.com, roles: [DbResponder, viewer]}")
		n.raiseShared("hers", "", "team=db")
		n.raiseShared("his", "", "team=web")
		dora := n.asUser("dora")
		preview := sure(dora.PreviewMatching(n.ctx, "acknowledge", client.AlertQuery{}))(n)
		expect(n, "the preview", preview.BulkReach, protocol.BulkReach{Alerts: 1, Barred: 1})
		n.ExpectRefusal(failure(dora.AnswerMatching(n.ctx, "resolve", client.AlertQuery{}, preview.AsOf, "")), http.StatusForbidden)
		n.answerAll(dora, "acknowledge", client.AlertQuery{}, preview.AsOf)
		n.expectFound(n.Client, client.AlertQuery{State: "acknowledged"}, "hers")

		token := sure(n.CreateToken(n.ctx, protocol.Subject{User: "olga"}))(n).Secret
		status, _ := n.Send(http.MethodPost, "/v1/alerts/bulk", token, `{"action": "resolve", "match": {"teem": "db"}, "asOf": "`+preview.AsOf+`"}`)
		expect(n, "the status of a mistyped filter", status, http.StatusUnprocessableEntity)
	}, threeStages, twoTeams)
}

func TestActionOnManyGoesInStepsOnAWS(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		const many = alerts.MaxAnswered + 10
		for i := range many {
			n.Page(fmt.Sprint("disk ", i))
		}
		preview := sure(n.PreviewMatching(n.ctx, "acknowledge", client.AlertQuery{}))(n)
		first := sure(n.AnswerMatching(n.ctx, "acknowledge", client.AlertQuery{}, preview.AsOf, ""))(n)
		rest := n.answerAll(n.Client, "acknowledge", client.AlertQuery{}, preview.AsOf)
		expect(n, "the alerts", first.Alerts+rest.Alerts, many)
		expect(n, "that a short step has a next", first.Next != "", first.Alerts == alerts.MaxAnswered)
		n.expectFound(n.Client, client.AlertQuery{State: "open"})
	}, threeStages)
}
