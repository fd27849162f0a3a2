package simulator_test

import (
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"rouse/infra/simulator"
	"rouse/shared/alert"
	"rouse/shared/catalog"
)

const week = 7 * 24 * time.Hour

func load(t testing.TB, content string) *simulator.Simulator {
	t.Helper()
	s, err := simulator.New(t.Context(), []catalog.File{{Name: "test.yaml", Content: content}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func loop(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("../../shared/engine/testdata/three-stage-loop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func oneAlert(length time.Duration) simulator.Scenario {
	return simulator.Scenario{
		Start: time.Date(2026, time.October, 3, 2, 0, 0, 0, time.UTC), For: length,
		Events: []simulator.Event{{Action: simulator.Raise{Content: alert.Content{Source: "Ops"}}}},
	}
}

func run(t testing.TB, s *simulator.Simulator, scenario simulator.Scenario) *simulator.Result {
	t.Helper()
	result, err := s.Run(t.Context(), scenario)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAWeekOfALoopIsWholeWhateverTheRetention(t *testing.T) {
	t.Parallel()
	result := run(t, load(t, loop(t)+"---\n{kind: Settings, name: default, retention: 1h}"), oneAlert(week))
	pages := 3 + int((week-30*time.Minute)/(5*time.Minute))
	if len(result.Notifications) != pages || len(result.Timeline) != 1+2*pages {
		t.Fatalf("%d notifications and %d entries, want %d pages", len(result.Notifications), len(result.Timeline), pages)
	}
	if last := result.Notifications[pages-1]; last.After != simulator.Offset(week) || last.Escalation != "StageThree" {
		t.Errorf("the last is %+v", last)
	}
}

func TestAScenarioAlwaysGivesTheSameResult(t *testing.T) {
	s := load(t, loop(t)+"---\n{kind: process, name: Tell, activities: [{name: Mail, email: {to: a@example.com, subject: Hello}}]}")
	scenario := oneAlert(time.Hour)
	scenario.Events = append(scenario.Events, simulator.Event{Action: simulator.Start{Process: "Tell"}})
	if first, second := run(t, s, scenario), run(t, s, scenario); !reflect.DeepEqual(first, second) || len(first.Notifications) != 10 {
		t.Errorf("first %+v\nthen %+v", first, second)
	}
}

func TestNoHeartbeatIsMissed(t *testing.T) {
	s := load(t, loop(t)+"---\n{kind: Heartbeat, name: Backup, source: Ops, every: 1m}\n---\n{kind: Heartbeat, name: Report, source: Ops, cron: '@daily'}")
	scenario := oneAlert(week)
	scenario.Events = nil
	if result := run(t, s, scenario); len(result.Timeline) != 0 {
		t.Errorf("a quiet week has %+v", result.Timeline)
	}
}

func crowd(size int) string {
	addresses := make([]string, size)
	for i := range addresses {
		addresses[i] = strconv.Itoa(i) + "@example.com"
	}
	return strings.Join(addresses, ",")
}

func TestAnEndlessLoopIsRefused(t *testing.T) {
	t.Parallel()
	// Each mail of a crowded stage counts for many steps, which keeps this quick.
	crowded := strings.NewReplacer("delay: 5m", "delay: 1s", "address: it-manager@example.com", "address: ["+crowd(200)+"]")
	s := load(t, crowded.Replace(loop(t))+"---\n{kind: Settings, name: default, minResend: 1s}")
	if _, err := s.Run(t.Context(), oneAlert(52*week)); err == nil || !strings.Contains(err.Error(), "simulate a shorter time") {
		t.Errorf("got %v", err)
	}
}

// One instant's sends are many steps, which the limit must interrupt.
func TestAStormForACrowdIsRefused(t *testing.T) {
	t.Parallel()
	s := load(t, opsTo("["+crowd(90)+"]")+"---\n{kind: Settings, name: default, digest: off}")
	if _, err := s.Run(t.Context(), storm(200)); err == nil || !strings.Contains(err.Error(), "steps after 0s") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWeekOfAFiveMinuteLoop(b *testing.B) {
	content := loop(b)
	for b.Loop() {
		run(b, load(b, content), oneAlert(week))
	}
}
