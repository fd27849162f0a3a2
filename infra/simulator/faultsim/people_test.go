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

// bustle is what people and their systems do. They act in bursts on one source,
// since it is what happens at once to one alert that goes wrong.
func (n *night) bustle(ctx context.Context) {
	sources := pick(n.interleaver, []string{"Plain", "Once", "Nagging", "Storm", "NaggingStorm", "Checks"}, []string{"Storm", "NaggingStorm"}, []string{"Checks"})
	for n.sleep(ctx, n.upTo(time.Minute)) && n.weather.stormy {
		source := pick(n.interleaver, sources...)
		within := pick(n.interleaver, 30*time.Millisecond, 200*time.Millisecond, 5*time.Second)
		for range 1 + n.dice.IntN(6) {
			n.after(n.ctx, n.upTo(within), func(ctx context.Context) { n.act(ctx, source) })
		}
	}
}

// meddle has someone act on a source just as one of its alerts is being written.
func (n *night) meddle(ctx context.Context, writes []store.Write) {
	for _, w := range writes {
		if a := decodeAlert(w.Item); a != nil && a.Source != "" && a.Source != "Agents" {
			n.after(n.ctx, n.upTo(100*time.Millisecond), func(ctx context.Context) { n.act(ctx, a.Source) })
			n.sleep(ctx, n.upTo(100*time.Millisecond))
			return
		}
	}
}

// act drops errors: whoever gets one has been promised nothing.
func (n *night) act(ctx context.Context, source string) {
	id := n.someAlert(source)
	switch roll := n.dice.IntN(100); {
	case roll < 3:
		_ = n.apply(ctx)
	case roll < 5:
		n.standBy(ctx)
	case roll < 11:
		n.silence(ctx, source)
	case roll < 50 || id == "":
		n.raise(ctx, source)
	case roll < 72:
		n.tell("someone acknowledges %s", n.name(id))
		n.acknowledging[id] = true
		if a, err := n.engine().Alerts.Acknowledge(ctx, n.admin, id); err == nil && a.State != alert.Acknowledged {
			n.breach(noneAfterAcknowledgement, "acknowledging %s left it %s", n.name(id), a.State)
		}
	case roll < 96:
		n.tell("someone resolves %s", n.name(id))
		n.resolving[id] = true
		_, _ = n.engine().Alerts.Resolve(ctx, n.admin, id)
	default:
		n.tell("someone escalates %s", n.name(id))
		_, _ = n.engine().Alerts.Escalate(ctx, n.admin, id)
	}
}

// someAlert returns one of a source's unresolved alerts or groups, or "".
func (n *night) someAlert(source string) string {
	var ids []string
	for _, id := range n.order {
		if a := n.alerts[id]; a.Source == source && a.State != alert.Resolved {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return pick(n.interleaver, ids...)
}

func (n *night) raise(ctx context.Context, source string) {
	if source == "Checks" {
		pick(n.interleaver, n.checks...).upset()
		return
	}
	key := pick(n.interleaver, "a", "b", "c")
	content := alert.Content{
		Type: catalog.SourceAdhoc, Source: source, Key: key, Summary: key + " is down", Labels: map[string]string{"team": "db", "host": key},
		Severity: pick(n.interleaver, catalog.Warning, catalog.Warning, catalog.Error, catalog.Critical),
	}
	n.tell("someone raises %s %s as %s", source, key, content.Severity)
	if a, err := n.engine().Alerts.Raise(ctx, n.admin, content); err == nil {
		n.accept(taskOf(ctx), a)
	}
}

func (n *night) silence(ctx context.Context, source string) {
	match := pick(n.interleaver, map[string]string{"source": source}, map[string]string{"host": "a"}, map[string]string{"severity": "warning"})
	n.tell("someone silences %v", match)
	planned := alert.Silence{Match: match, From: n.now.Add(pick(n.interleaver, 0, 0, time.Minute))}
	added, err := n.engine().Silences.Add(ctx, n.admin, planned, time.Second+n.upTo(4*time.Minute))
	if err != nil || !n.chance(0.5) {
		return
	}
	running := n.sleep(ctx, n.upTo(time.Minute))
	if running {
		n.tell("someone ends the silence of %v", match)
		_, _ = n.engine().Silences.End(ctx, n.admin, added.ID)
	}
}

func (n *night) standBy(ctx context.Context) {
	n.tell("someone orders STANDBY")
	_, _ = n.engine().Sessions.Standby(ctx, n.admin, "")
	running := n.sleep(ctx, n.upTo(2*time.Minute))
	if running {
		n.tell("someone orders ONLINE")
		_, _ = n.engine().Sessions.Online(ctx, n.admin, "")
	}
}

// apply regroups alerts, and deletes the stage that some have reached.
func (n *night) apply(ctx context.Context) error {
	grouping, second := pick(n.interleaver, "[labels.team]", "[labels.team]", "[]"), n.dice.IntN(2)
	n.tell("someone applies groupBy %s and stage Second%d", grouping, second)
	text := strings.NewReplacer("GROUPING", grouping, "SECOND", fmt.Sprint("Second", second)).Replace(site)
	if _, err := n.engine().Definitions.Apply(ctx, n.admin, []catalog.File{{Name: "site.yaml", Content: text}}, catalog.Prune{}, false); err != nil {
		return err
	}
	_, _ = n.engine().Definitions.Delete(ctx, n.admin, []catalog.Ref{{Kind: catalog.KindEscalation, Name: fmt.Sprint("Second", 1-second)}}, false)
	return nil
}
