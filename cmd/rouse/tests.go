package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rouse/cmd/rouse/internal/screen"
	"rouse/infra/simulator/policytest"
	"rouse/shared/text"
)

// shownEntries is how much of a failed Test's timeline is drawn.
const shownEntries = 60

// A testReport holds the results of all the Tests.
type testReport struct {
	Passed int                  `json:"passed"`
	Failed int                  `json:"failed"`
	Tests  []policytest.Verdict `json:"tests"`
}

func newTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Run the Tests in definition files, without an engine",
		Long: `Run the Tests in definition files, without an engine.

Each Test runs on a virtual clock. The command exits 1 if any of them fails. A
Test looks like this:

  kind: Test
  name: BackupFollows
  start: Saturday 02:00 Europe/London
  for: 2h
  events:
    - {do: raise, source: Ops, summary: Disk full}
    - {at: 20m, do: acknowledge}
  expect:
    - {told: backup-operator@example.com, by: 15m}
    - {notTold: it-manager@example.com}`,
		Example: "  rouse test -f oncall/",
		Args:    arguments,
	}
	var paths []string
	addFiles(cmd, &paths)
	out := addOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := runTests(cmd, paths)
		if err != nil {
			return err
		}
		if err := show(out, report, drawTestReport); err != nil {
			return err
		}
		if report.Failed == 0 {
			return nil
		}
		return fmt.Errorf("%d of %s failed", report.Failed, text.Count(len(report.Tests), "Test"))
	}
	return cmd
}

func runTests(cmd *cobra.Command, paths []string) (report testReport, err error) {
	s, files, err := loadSimulator(cmd, paths)
	if err != nil {
		return report, err
	}
	tests, err := policytest.Read(files, s.Catalog)
	if err != nil {
		return report, invalidTests(err)
	}
	if len(tests) == 0 {
		return report, errors.New("the files hold no document with kind: Test; 'rouse test --help' shows one")
	}
	for _, test := range tests {
		verdict := test.Run(cmd.Context(), s)
		report.Tests = append(report.Tests, verdict)
		if verdict.Passed {
			report.Passed++
		}
	}
	report.Failed = len(tests) - report.Passed
	return report, nil
}

func drawTestReport(s *screen.Screen, report testReport) {
	for _, verdict := range report.Tests {
		if verdict.Passed {
			s.Fields(screen.Row{"PASS", verdict.Name})
			continue
		}
		s.Fields(screen.Row{"FAIL", verdict.Name})
		for _, failure := range verdict.Failures {
			s.Line("%s:", failure.Location)
			s.Diff(fmt.Sprintf("- expected: %s\n+ got:      %s", failure.Expected, failure.Got))
		}
		if verdict.Result != nil {
			drawSimulatedTimeline(s, verdict.Result, shownEntries)
		}
		s.Gap()
	}
	s.Line("%d passed, %d failed.", report.Passed, report.Failed)
}
