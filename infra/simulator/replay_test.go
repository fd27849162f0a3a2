package simulator

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/report"
)

// BenchmarkReplayOfRepairs plays a month of 10,000 failures on 200 servers, of which a reaction heals
// nine in ten. Those cost more than a sender's alerts, which `make bench` measures.
func BenchmarkReplayOfRepairs(b *testing.B) {
	const alerts, servers = 10_000, 200
	definitions := []string{
		"{kind: AlertSource, name: Checks, type: check, escalation: First}",
		"{kind: AlertEscalation, name: First, address: duty@example.com}",
		`{kind: ProcessDefinition, name: Restart, reactionType: Check, activities: [{name: Restart, script: "true"}]}`,
	}
	for i := range servers {
		definitions = append(definitions, fmt.Sprintf(`{kind: ProcessServer, name: web%d, checks: [{name: http, command: "true", reaction: Restart, settle: 1m}]}`, i))
	}
	from := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	history := protocol.ReplayHistory{ReplaySetup: protocol.ReplaySetup{From: from, To: from.AddDate(0, 1, 0), Definitions: strings.Join(definitions, "\n---\n")}}
	for i := range alerts {
		at, healed, lasts := from.Add(time.Duration(i)*4*time.Minute), i%10 > 0, 10*time.Minute
		if healed {
			lasts = 20 * time.Second
		}
		history.Alerts = append(history.Alerts, protocol.PastAlert{
			ID: fmt.Sprint(i), RaisedAt: at, Type: "check", Server: fmt.Sprint("web", i%servers), Check: "http", Paged: !healed,
			PastReport: protocol.PastReport{Status: "fail"},
			Reaction:   &protocol.PastReaction{Name: "Restart", StartedAt: at, EndedAt: at.Add(5 * time.Second), Healed: healed},
			Events:     []protocol.PastEvent{{At: at.Add(lasts), What: protocol.PastRecovered}},
		})
	}
	sides, err := replay.NewSides(history.ReplaySetup, []catalog.File{{Name: "proposed", Content: definitions[1]}}, catalog.Prune{})
	if err != nil {
		b.Fatal(err)
	}
	off, _ := report.ParseOffHours("", "")
	for b.Loop() {
		result, err := Replay(b.Context(), history, sides, off)
		if err != nil || len(result.People) != 1 || result.People[0].After != alerts/10 {
			b.Fatal(result.People, err)
		}
	}
}
