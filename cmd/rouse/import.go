package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/importer"
	written "rouse/importer/output"
	"rouse/importer/raw"
	"rouse/shared/duration"
	"rouse/shared/text"
)

func newImport() *cobra.Command {
	return commandGroup("import", "Convert an Opsgenie or PagerDuty account into definitions",
		newImportFrom(importer.Opsgenie), newImportFrom(importer.PagerDuty), newImportOverrides())
}

// An importResult is the outline of report.md.
type importResult struct {
	Report       string   `json:"report"`
	Definitions  int      `json:"definitions"`
	Schedules    int      `json:"schedules"`
	MayPageFewer int      `json:"mayPageFewer"`
	Faults       []string `json:"faults"`
}

func newImportFrom(service importer.Service) *cobra.Command {
	var folder, from string
	name := strings.ToLower(service.Name)
	cmd := &cobra.Command{
		Use:   name,
		Short: "Convert an account in " + service.Name + ", and prove who is on call",
		Long: fmt.Sprintf(`Convert an account in %[1]s, and prove who is on call.

Put an API key in %[2]s. The command only reads from %[1]s, and
needs no engine. It writes these in the --out folder:

  definitions/    a file for each team, with Tests
  report.md       what was changed, approximated or left out
  overrides.json  coming overrides and maintenance, for 'rouse import overrides'
  raw/            every answer as it came; it can hold keys, and git ignores it

Each schedule is compared with %[1]s's own timeline for the next 90 days. The
command exits 1 if one differs or could not be compared, or if a request failed.`, service.Name, service.KeyVariable),
		Example: fmt.Sprintf("  rouse import %[1]s --out moved\n  rouse import %[1]s --out moved --api-url https://api.eu.%[1]s.com\n  rouse import %[1]s --out again --from moved/raw", name),
		Args:    arguments,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return refuseEmpty(cmd, "out", "from", "api-url") },
	}
	cmd.Flags().StringVar(&folder, "out", "", "write to this `DIR` (required)")
	cmd.Flags().StringVar(&service.API.URL, "api-url", service.API.URL, "ask the API at this `URL`")
	cmd.Flags().StringVar(&from, "from", "", "convert the answers that an earlier import saved in this `DIR`, and ask nothing")
	require(cmd, "out")
	cmd.MarkFlagsMutuallyExclusive("api-url", "from")
	out := addOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reader, err := importReader(cmd, service, from, written.Folder(folder))
		if err != nil {
			return err
		}
		report, err := service.Run(cmd.Context(), reader, written.Folder(folder))
		if err != nil {
			return err
		}
		return showImport(out, report, written.Folder(folder))
	}
	return cmd
}

func importReader(cmd *cobra.Command, service importer.Service, from string, folder written.Folder) (*raw.Reader, error) {
	if from != "" {
		return service.Saved(raw.Folder(from))
	}
	key := strings.TrimSpace(os.Getenv(service.KeyVariable))
	if key == "" {
		return nil, misuse("put an API key that can read the configuration in %s, or give --from", service.KeyVariable)
	}
	progress := importProgress{cmd: cmd}
	asking, err := raw.NewClient(service.API, key, progress.waits)
	if err != nil {
		return nil, usageError{err}
	}
	note(cmd, "Reading from %s.", service.Name)
	reader := service.Fetching(asking, folder, time.Now())
	reader.Progress = progress.reached
	return reader, nil
}

// importProgress writes a line when a list is done, and otherwise one every few seconds.
type importProgress struct {
	cmd   *cobra.Command
	guard sync.Mutex
	last  time.Time
}

func (p *importProgress) say(always bool, format string, args ...any) {
	p.guard.Lock()
	defer p.guard.Unlock()
	if always || time.Since(p.last) > 3*time.Second {
		p.last = time.Now()
		note(p.cmd, format, args...)
	}
}

func (p *importProgress) reached(what string, done, total int) {
	p.say(done == total, "Read %s: %d of %d", what, done, total)
}

func (p *importProgress) waits(why string, wait time.Duration) {
	p.say(wait > 3*time.Second, "A request %s; trying again in %s.", why, duration.Exact(wait))
}

func showImport(out *output, report written.Report, folder written.Folder) error {
	for _, failure := range report.Failures {
		if !failure.Absent {
			note(out.cmd, "GET %s failed: %s", failure.Request, failure.Reason)
		}
	}
	for _, s := range report.Schedules {
		if s.Unproved != "" {
			note(out.cmd, "Schedule %s is not proved: %s.", s.Schedule.Name, s.Unproved)
		} else if len(s.Differences) > 0 {
			first := s.Differences[0]
			note(out.cmd, "Schedule %s differs, first on %s: %s has %s, and Rouse %s.",
				s.Schedule.Name, first.From.Format("Mon 2006-01-02 15:04 MST"), report.Service, orNobody(first.Service), orNobody(first.Rouse))
		}
	}
	result := importResult{
		Report: folder.Path(written.ReportFile), Definitions: len(report.Entries), Schedules: len(report.Schedules),
		MayPageFewer: report.Risks(), Faults: append([]string{}, report.Faults()...),
	}
	err := show(out, result, func(s *screen.Screen, result importResult) {
		s.Line("Wrote %s to %s.", report.Contents(), folder)
		if len(result.Faults) == 0 && result.Schedules > 0 {
			s.Line("The same people are on call as in %s, in every schedule, for the next 90 days.", report.Service)
		}
		s.Line("Read %s next: it has %s on what may page fewer people.", result.Report, text.Count(result.MayPageFewer, "note"))
	})
	if err == nil && len(result.Faults) > 0 {
		return fmt.Errorf("%s; see %s", strings.Join(result.Faults, "; "), result.Report)
	}
	return err
}

func newImportOverrides() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "overrides DIR",
		Short: "Add the coming overrides and maintenance of an import",
		Long: `Add the coming overrides and maintenance of an import.

DIR is the import's --out. Apply its definitions first. Maintenance becomes
silences. What the engine has already, or what has ended, is passed over, so it
is safe to run the command again.`,
		Example: "  rouse apply -f moved/definitions && rouse import overrides moved",
		Args:    arguments,
	}
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		plan, err := written.Folder(args[0]).ReadPlan()
		if err != nil {
			return err
		}
		applied, err := importer.ApplyPlan(ctx, engine, plan, time.Now())
		if err != nil {
			if applied.Overrides+applied.Silences > 0 {
				note(cmd, "Added %s and %s before this. Run the command again for the rest.", text.Count(applied.Overrides, "override"), text.Count(applied.Silences, "silence"))
			}
			return err
		}
		for _, o := range applied.Others {
			note(cmd, "warning: %s has an override that the import lacks: %s from %s to %s. If it is not wanted, run: rouse override remove %s %s",
				o.Schedule, o.User, shiftTime(o.From, o.Timezone), shiftTime(o.To, o.Timezone), o.Schedule, o.ID)
		}
		return show(out, applied, func(s *screen.Screen, a importer.Applied) {
			s.Line("Added %s and %s. Already there: %d. Ended since the import: %d.", text.Count(a.Overrides, "override"), text.Count(a.Silences, "silence"), a.Present, a.Past)
		})
	})
	return cmd
}
