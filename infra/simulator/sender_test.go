package simulator_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/infra/simulator"
	"rouse/shared/alert"
)

// opsTo has the source Ops page the addresses, at the stage One.
func opsTo(addresses string) string {
	return "{kind: AlertSource, name: Ops, escalation: One}\n---\nkind: AlertEscalation\nname: One\naddress: " + addresses + "\n"
}

// storm raises alerts of Ops at one instant.
func storm(alerts int) simulator.Scenario {
	var raises simulator.Together
	for i := range alerts {
		raises = append(raises, simulator.Raise{Content: alert.Content{Source: "Ops", Summary: fmt.Sprint("fire ", i+1)}})
	}
	scenario := oneAlert(time.Hour)
	scenario.Events = []simulator.Event{{Action: raises}}
	return scenario
}

// pagesOf describes the notifications of an alert.
func pagesOf(result *simulator.Result, number int) (pages []string) {
	for _, n := range result.Notifications {
		if n.Alert == number {
			pages = append(pages, fmt.Sprintf("%s %s %s user=%s digest=%d", n.After, n.Escalation, n.Address, n.User, n.Digest))
		}
	}
	return pages
}

func texts(result *simulator.Result, part string) (found []string) {
	for _, e := range result.Timeline {
		if strings.Contains(e.Text, part) {
			found = append(found, e.After.String()+" "+e.Text)
		}
	}
	return found
}

func want(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(wanted, "\n"))
	}
}

func TestEachAlertOfADigestIsAPageOfTheStageThatSentIt(t *testing.T) {
	s := load(t, opsTo("[user:ann, channel:Hook, channel:HiddenHook]")+`delay: 5s
next: Two
---
{kind: AlertEscalation, name: Two, address: two@example.com}
---
{kind: User, name: ann, email: ann@example.com, channels: Phone}
---
{kind: Channel, name: Phone, secret: phone}
---
{kind: Channel, name: Hook, webhook: "https://example.com/hook"}
---
{kind: Channel, name: HiddenHook, secret: hook, events: update}
`)
	result := run(t, s, storm(13))
	want(t, pagesOf(result, 10),
		"0s One ann@example.com user=ann digest=0", "0s One channel:Phone user=ann digest=0",
		"0s One channel:Hook user= digest=0", "0s One channel:HiddenHook user= digest=0", "5s Two two@example.com user= digest=0")
	want(t, pagesOf(result, 13),
		"0s One channel:Hook user= digest=0", "0s One channel:HiddenHook user= digest=0",
		"20s One ann@example.com user=ann digest=1", "20s One channel:Phone user=ann digest=2", "25s Two two@example.com user= digest=3")
	want(t, texts(result, "digest 3"), slices.Repeat([]string{"25s Mailed two@example.com, in digest 3 (3 alerts)"}, 3)...)
	if again := run(t, s, storm(13)); !reflect.DeepEqual(result, again) {
		t.Errorf("first %+v\nthen %+v", result, again)
	}
}

func TestAPageThatWaitsForADigest(t *testing.T) {
	s := load(t, opsTo("ann@example.com"))
	event := func(after time.Duration, verb simulator.Verb, summary string) simulator.Event {
		return simulator.Event{After: after, Action: simulator.Answer{Verb: verb, Which: simulator.Match{Summary: summary}}}
	}
	t.Run("is withdrawn by an acknowledgement", func(t *testing.T) {
		scenario := storm(13)
		scenario.Events = append(scenario.Events, event(10*time.Second, simulator.Acknowledge, "fire 13"))
		result := run(t, s, scenario)
		want(t, pagesOf(result, 12), "20s One ann@example.com user= digest=1")
		want(t, pagesOf(result, 13))
	})
	t.Run("is not counted again in a digest of resolutions", func(t *testing.T) {
		scenario := storm(13)
		scenario.Events = append(scenario.Events, event(5*time.Minute, simulator.Resolve, ""))
		result := run(t, s, scenario)
		want(t, pagesOf(result, 13), "20s One ann@example.com user= digest=1")
		want(t, texts(result, "digest 2"), slices.Repeat([]string{"5m20s Told ann@example.com that it is resolved, in digest 2 (3 alerts)"}, 3)...)
	})
	t.Run("is in the outlook", func(t *testing.T) {
		scenario := storm(13)
		scenario.For = 10 * time.Second
		want(t, []string{run(t, s, scenario).Alerts[12].Outlook}, "a message about it waits for a digest")
	})
}

func TestAGroupsUpdateIsOnTheTimelineAndIsNoPage(t *testing.T) {
	s := load(t, strings.Replace(opsTo("ann@example.com"), "name: Ops,", "name: Ops, groupBy: source,", 1))
	scenario := storm(1)
	scenario.Events = append(scenario.Events, storm(3).Events...)
	result := run(t, s, scenario)
	want(t, texts(result, "ann@example.com that"), "20s Told ann@example.com that the group now has 4 unresolved")
	if len(result.Notifications) != 1 {
		t.Errorf("the pages are %+v", result.Notifications)
	}
}

func TestSendsOfOneInstantAreInTheOrderOfTheStage(t *testing.T) {
	// Mail and the channel are two services, and the second stage finds Bob served longer ago than Ann.
	s := load(t, opsTo("[ann@example.com, channel:Room]")+`delay: 1m
next: Two
---
{kind: AlertEscalation, name: Two, address: [ann@example.com, channel:Room, bob@example.com]}
---
{kind: Channel, name: Room, url: "ntfy://example.com/room"}
`)
	result := run(t, s, storm(1))
	want(t, pagesOf(result, 1)[2:], "1m Two ann@example.com user= digest=0", "1m Two channel:Room user= digest=0", "1m Two bob@example.com user= digest=0")
	want(t, texts(result, "")[5:], "1m Mailed ann@example.com", "1m Posted to channel:Room", "1m Mailed bob@example.com")
}

func TestAProcessIsFollowedBetweenItsMails(t *testing.T) {
	s := load(t, `
kind: process
name: Tell
activities:
  - {name: First, email: {to: [b@example.com, a@example.com], subject: One}, onComplete: Second}
  - {name: Second, email: {to: [b@example.com, c@example.com], subject: Two}}
`)
	scenario := oneAlert(time.Hour)
	scenario.Events = []simulator.Event{{Action: simulator.Start{Process: "Tell"}}}
	want(t, texts(run(t, s, scenario), "")[1:6],
		"0s A process mailed b@example.com: One", "0s A process mailed a@example.com: One", "0s Tell (process 1) has run First, which completed",
		"0s A process mailed b@example.com: Two", "0s A process mailed c@example.com: Two")
}
