//go:build linux

package main

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestVerdicts(t *testing.T) {
	for _, tt := range []struct {
		name                   string
		ours, theirs, rejected float64
		want                   string
	}{
		{"just met", 2, 6, 0, "| 6 / 2 | at least 3 | 3.000 | Yes |"},
		{"missed", 2, 5, 0, "| 5 / 2 | at least 3 | 2.500 | No |"},
		{"fast by refusing", 1, 6, 1, "| No: alerts were rejected |"},
		{"the peer did not finish", 1, math.Inf(1), 0, "| over 60 / 1 | at least 3 | - | Unknown: raise -wait |"},
	} {
		rep := newReport(options{Wait: time.Minute})
		rep.add("flood", rouseName, []metric{{"all_mailed_s", tt.ours}, {"rejected", tt.rejected}})
		rep.add("flood", alertmanagerName, []metric{{"all_mailed_s", tt.theirs}})
		if got := rep.markdown(); !strings.Contains(got, tt.want) || len(rep.verdicts()) != 1 {
			t.Errorf("%s: want one verdict, with %q, in:\n%s", tt.name, tt.want, got)
		}
	}
}

func TestDeliveryGoals(t *testing.T) {
	never := math.Inf(1)
	for _, tt := range []struct {
		scenario, flags string
		measured        []metric
		want            string
	}{
		{"refused", "", []metric{{"all_mailed_s", 40}}, "| 40 | at most 40 | - | Yes |"},
		{"delayed", "", []metric{{"all_mailed_s", 40.5}}, "| 40.50 | at most 40 | - | No |"},
		{"delayed", "-limited-n 5000", []metric{{"all_mailed_s", 360}}, "| at most 400 | - | Yes |"},
		{"delayed", "-relay-rate 28", []metric{{"all_mailed_s", 36}}, "| at most 20 | - | No |"},
		{"refused", "-wait 150s", []metric{{"all_mailed_s", never}, {"lost", 357}}, "| over 150 | at most 40 | - | No: alerts were lost |"},
		{"refused", "", []metric{{"refusals", 249}}, "| Yes |"},
		{"refused", "", []metric{{"refusals", 250}}, "| No |"},
		{"behind-refused", "", []metric{{"critical_max_s", 0.5}, {"backlog", 450}}, "| at most 2 | - | Yes |"},
		{"behind-delayed", "", []metric{{"critical_max_s", 0.5}, {"backlog", 0}}, "| Unknown: there was no backlog |"},
		{"far-behind-refused", "-backlog-n 50000", []metric{{"critical_max_s", 3}}, "| at most 2 | - | No |"},
		{"far-behind-delayed", "-wait 10s", []metric{{"critical_max_s", never}}, "| over 10 | at most 2 | - | No |"},
		{"person", "", []metric{{"messages", 15}}, "| Yes |"},
		{"person", "", []metric{{"messages", 16}}, "| No |"},
		{"person", "", []metric{{"count_known_s", 36}}, "| at most 35 | - | No |"},
		{"person", "", []metric{{"count_known_s", 21}, {"overcounted", 10}}, "| No: alerts were overcounted |"},
		{"down", "", []metric{{"cpu_s", 1}}, "| at most 1 | - | Yes |"},
		{"down", "", []metric{{"cpu_s", 0}, {"rejected", 1}}, "| No: alerts were rejected |"},
		{"down-for-one-person", "", []metric{{"written_mb", 11}}, "| at most 10 | - | No |"},
		{"down", "-down 20s", []metric{{"written_mb", 6}}, "| at most 5 | - | No |"},
	} {
		opt, err := parseOptions(strings.Fields(tt.flags))
		if err != nil {
			t.Fatal(err)
		}
		rep := newReport(opt)
		rep.add(tt.scenario, rouseName, tt.measured)
		if got := rep.markdown(); !strings.Contains(got, tt.want) || len(rep.verdicts()) != 1 {
			t.Errorf("%s %s: want one verdict, with %q, in:\n%s", tt.scenario, tt.flags, tt.want, got)
		}
	}
}

func TestOnePageIsJudgedAgainstThePeer(t *testing.T) {
	for ms, want := range map[float64]string{11: "| 1.100 | Yes |", 12: "| 1.200 | No |"} {
		rep := newReport(options{})
		rep.add("latency", rouseName, []metric{{"mail_p50_ms", ms}})
		rep.add("latency", alertmanagerName, []metric{{"mail_p50_ms", 10}})
		if got := rep.markdown(); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestUpperBoundsAreJudged(t *testing.T) {
	for mib, want := range map[float64]string{40: "| 1.250 | Yes |", 48: "| 1.500 | No |"} {
		rep := newReport(options{})
		rep.add("idle", rouseName, []metric{{"rss_mib", mib}})
		rep.add("idle", alertmanagerName, []metric{{"rss_mib", 32}})
		if got := rep.markdown(); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestWaitingIsJudgedOnlyIfAllWaitedAtOnce(t *testing.T) {
	for atOnce, want := range map[float64]string{100: "| Yes |", 99: "| Unknown: raise -delay |"} {
		rep := newReport(options{WaitingN: 100})
		rep.add("waiting", rouseName, []metric{{memoryAt(10), 50}, {memoryAt(100), 50}, {"waiting_at_once", atOnce}})
		if got := rep.markdown(); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}
