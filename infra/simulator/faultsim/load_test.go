package faultsim

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/store"
)

//go:embed testdata/site.yaml
var site string

// generateLoad simulates people and their systems. They act in bursts on one source,
// since bugs hide in concurrent changes to one alert.
func (sim *simulation) generateLoad(ctx context.Context) {
	sources := pick(sim.interleaver, []string{"Plain", "Once", "Nagging", "Storm", "NaggingStorm", "Checks"}, []string{"Storm", "NaggingStorm"}, []string{"Checks"})
	for sim.sleep(ctx, sim.upTo(time.Minute)) && sim.faults.active {
		source := pick(sim.interleaver, sources...)
		within := pick(sim.interleaver, 30*time.Millisecond, 200*time.Millisecond, 5*time.Second)
		for range 1 + sim.random.IntN(6) {
			sim.after(sim.ctx, sim.upTo(within), func(ctx context.Context) { sim.act(ctx, source) })
		}
	}
}

// injectRace has someone act on a source just as one of its alerts is being written.
func (sim *simulation) injectRace(ctx context.Context, writes []store.Write) {
	for _, w := range writes {
		if a := decodeAlert(w.Item); a != nil && a.Source != "" && a.Source != "Agents" {
			sim.after(sim.ctx, sim.upTo(100*time.Millisecond), func(ctx context.Context) { sim.act(ctx, a.Source) })
			sim.sleep(ctx, sim.upTo(100*time.Millisecond))
			return
		}
	}
}

// act drops errors: whoever gets one has been promised nothing.
func (sim *simulation) act(ctx context.Context, source string) {
	id := sim.someAlert(source)
	switch roll := sim.random.IntN(100); {
	case roll < 3:
		_ = sim.apply(ctx)
	case roll < 5:
		sim.standBy(ctx)
	case roll < 11:
		sim.silence(ctx, source)
	case roll < 50 || id == "":
		sim.raise(ctx, source)
	case roll < 72:
		sim.logf("someone acknowledges %s", sim.name(id))
		sim.acknowledging[id] = true
		if a, err := sim.engine().Alerts.Acknowledge(ctx, sim.admin, id); err == nil && a.State != alert.Acknowledged {
			sim.violate(noneAfterAcknowledgement, "acknowledging %s left it %s", sim.name(id), a.State)
		}
	case roll < 96:
		sim.logf("someone resolves %s", sim.name(id))
		sim.resolving[id] = true
		_, _ = sim.engine().Alerts.Resolve(ctx, sim.admin, id)
	default:
		sim.logf("someone escalates %s", sim.name(id))
		_, _ = sim.engine().Alerts.Escalate(ctx, sim.admin, id)
	}
}

// someAlert returns one of a source's unresolved alerts or groups, or "".
func (sim *simulation) someAlert(source string) string {
	var ids []string
	for _, id := range sim.order {
		if a := sim.alerts[id]; a.Source == source && a.State != alert.Resolved {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return pick(sim.interleaver, ids...)
}

func (sim *simulation) raise(ctx context.Context, source string) {
	if source == "Checks" {
		pick(sim.interleaver, sim.checks...).changeStatus()
		return
	}
	key := pick(sim.interleaver, "a", "b", "c")
	content := alert.Content{
		Type: catalog.SourceAdhoc, Source: source, Key: key, Summary: key + " is down", Labels: map[string]string{"team": "db", "host": key},
		Severity: pick(sim.interleaver, catalog.Warning, catalog.Warning, catalog.Error, catalog.Critical),
	}
	sim.logf("someone raises %s %s as %s", source, key, content.Severity)
	if a, err := sim.engine().Alerts.Raise(ctx, sim.admin, content); err == nil {
		sim.accept(taskOf(ctx), a)
	}
}

func (sim *simulation) silence(ctx context.Context, source string) {
	match := pick(sim.interleaver, map[string]string{"source": source}, map[string]string{"host": "a"}, map[string]string{"severity": "warning"})
	sim.logf("someone silences %v", match)
	planned := alert.Silence{Match: match, From: sim.now.Add(pick(sim.interleaver, 0, 0, time.Minute))}
	added, err := sim.engine().Silences.Add(ctx, sim.admin, planned, time.Second+sim.upTo(4*time.Minute))
	if err != nil || !sim.chance(0.5) {
		return
	}
	running := sim.sleep(ctx, sim.upTo(time.Minute))
	if running {
		sim.logf("someone ends the silence of %v", match)
		_, _ = sim.engine().Silences.End(ctx, sim.admin, added.ID)
	}
}

func (sim *simulation) standBy(ctx context.Context) {
	sim.logf("someone orders STANDBY")
	_, _ = sim.engine().Sessions.Standby(ctx, sim.admin, "")
	running := sim.sleep(ctx, sim.upTo(2*time.Minute))
	if running {
		sim.logf("someone orders ONLINE")
		_, _ = sim.engine().Sessions.Online(ctx, sim.admin, "")
	}
}

// apply regroups alerts, and deletes the stage that some have reached.
func (sim *simulation) apply(ctx context.Context) error {
	grouping, second := pick(sim.interleaver, "[labels.team]", "[labels.team]", "[]"), sim.random.IntN(2)
	sim.logf("someone applies groupBy %s and stage Second%d", grouping, second)
	text := strings.NewReplacer("GROUPING", grouping, "SECOND", fmt.Sprint("Second", second)).Replace(site)
	if _, err := sim.engine().Definitions.Apply(ctx, sim.admin, []catalog.File{{Name: "site.yaml", Content: text}}, catalog.Prune{}, false); err != nil {
		return err
	}
	_, _ = sim.engine().Definitions.Delete(ctx, sim.admin, []catalog.Ref{{Kind: catalog.KindEscalation, Name: fmt.Sprint("Second", 1-second)}}, false)
	return nil
}
