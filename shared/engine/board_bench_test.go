package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/records"
)

// BenchmarkBoard reads the first page of the checks of 2,000 servers that have five each.
func BenchmarkBoard(b *testing.B) {
	const servers, checksEach = 2000, 5
	stored, log, now := sure(sqlite.Open(filepath.Join(b.TempDir(), "rouse.db")))(b), slog.New(slog.DiscardHandler), time.Now()
	defer stored.Close()
	e := engine.New(engine.Config{Store: stored, Alarm: timer.New(stored, log), Log: log, LongRunning: true, Now: func() time.Time { return now }})
	admin, _ := access.BuiltIn(access.Administrator)
	var yaml strings.Builder
	yaml.WriteString("{kind: ProcessDefinition, name: Restart, reactionType: Check, script: 'true'}\n---\nkind: CheckSet\nname: All\nchecks:\n")
	for i := range checksEach {
		fmt.Fprintf(&yaml, "- {name: c%d, process: sshd, every: 1d, reaction: Restart}\n", i)
	}
	for i := range servers {
		fmt.Fprintf(&yaml, "---\n{kind: ProcessServer, name: s%d, checkSets: All}\n", i)
	}
	sure(e.Definitions.Apply(b.Context(), admin, []catalog.File{{Name: "fleet.yaml", Content: yaml.String()}}, catalog.Prune{}, false))(b)
	if err := records.EachIndex(b.Context(), servers*checksEach, func(ctx context.Context, i int) error {
		result := checks.Result{Server: fmt.Sprint("s", i/checksEach), Check: fmt.Sprint("c", i%checksEach), Status: check.Pass}
		return failure(e.Checks.Report(ctx, admin, result))
	}); err != nil {
		b.Fatal(err)
	}
	for name, between := range map[string]time.Duration{"surveyed afresh": time.Minute, "survey shared": 0} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				now = now.Add(between)
				board := sure(e.Checks.Board(b.Context(), admin, checks.Filter{}, records.Paging{Limit: 50}))(b)
				expect(b, "the checks that pass", board.Counts[check.Pass], servers*checksEach)
			}
		})
	}
}
