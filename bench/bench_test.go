//go:build linux

package main

import (
	"io"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// build uses the race detector if the tests do, so that it compiles nothing anew.
func build(t *testing.T, pkg string) (folder string) {
	folder = t.TempDir()
	args := []string{"build", "-buildvcs=false", "-ldflags=-s", "-o", folder}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, pkg)...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", pkg, err, out)
	}
	return folder
}

func measureOnce(t *testing.T, args ...string) *report {
	t.Helper()
	opt, err := parseOptions(append(args, "-runs", "1", "-settle", "10ms", "-wait", "2m", "-port", "16500"))
	if err != nil {
		t.Fatal(err)
	}
	rep, err := measure(t.Context(), opt, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestScenariosCountWhatHappened(t *testing.T) {
	binary := filepath.Join(build(t, "rouse/cmd/rouse"), "rouse")
	for _, tt := range []struct {
		scenario, sizes string
		want            map[string]float64
	}{
		{"storm", "-n 20", map[string]float64{"mailed": 20, "lost": 0, "rejected": 0}},
		{"repeat", "-repeat-n 20", map[string]float64{"mails": 1, "rejected": 0}},
		{"crash", "-crash-n 5", map[string]float64{"accepted": 5, "mailed": 5}},
		{"refused", "-limited-n 5", map[string]float64{"mailed": 5, "duplicates": 0, "refusals": 0}},
		{"delayed", "-limited-n 5", map[string]float64{"mailed": 5, "duplicates": 0}},
		{"behind-delayed", "-limited-n 5", map[string]float64{"rejected": 0}},
		{"person", "-person-n 5", map[string]float64{"messages": 5, "lost": 0, "overcounted": 0}},
		{"down", "-pending-n 5 -down 10ms", map[string]float64{"rejected": 0}},
		{"waiting", "-waiting-n 10 -delay 1s", map[string]float64{"escalated": 10, "lost": 0}},
		{"apply", "-definitions-n 40", map[string]float64{"first_changes": 40, "one_changed_changes": 1, "unchanged_changes": 0}},
		{
			"agents", "-agents-n 3 -failures-n 2 -latency-n 2 -every 1s -steady 10ms",
			map[string]float64{"failures": 2, "reactions": 2, "sessions_lost": 0},
		},
	} {
		t.Run(tt.scenario, func(t *testing.T) {
			rep := measureOnce(t, append(strings.Fields(tt.sizes), "-rouse", binary, "-scenarios", tt.scenario)...)
			for name, want := range tt.want {
				if got := rep.series(tt.scenario, name, rouseName); !slices.Equal(got, series{want}) {
					t.Errorf("%s is %v, want %v", name, got, want)
				}
			}
			if printed := rep.markdown(); strings.Contains(printed, "never") || strings.Contains(printed, "| over ") {
				t.Errorf("something was not seen to happen:\n%s", printed)
			}
		})
	}
}

func TestAFunctionAsksTheRuntimeAPIForAnEvent(t *testing.T) {
	folder := build(t, "rouse/functions/sweep")
	rep := measureOnce(t, "-scenarios", "lambda", "-functions", folder, "-functions-arm64", folder)
	binary, zipped := rep.series("lambda", "arm64_mib", "sweep"), rep.series("lambda", "arm64_zipped_mib", "sweep")
	if len(zipped) != 1 || zipped[0] <= 0 || zipped[0] >= binary[0] {
		t.Errorf("%v MiB were zipped to %v", binary, zipped)
	}
}
