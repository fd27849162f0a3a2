package simulator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/fault"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/report"
)

// A replay may take this many steps, which bounds one whose alerts loop for weeks with no answer.
const (
	replaySteps         = 1_000_000
	replayStepsPerAlert = 100
)

// Replay plays a history through both sides at once, and compares what comes of it.
func Replay(ctx context.Context, history protocol.ReplayHistory, sides replay.Sides, off report.OffHours) (replay.Result, error) {
	script := replay.NewScript(history, sides.Present)
	var before, after replay.Outcome
	group, ctx := errgroup.WithContext(ctx)
	play := func(name string, definitions *catalog.Catalog, outcome *replay.Outcome) {
		group.Go(func() (err error) {
			if *outcome, err = playScript(ctx, script, sides.Present, definitions); err != nil {
				return fmt.Errorf("playing the %s definitions: %w", name, err)
			}
			return nil
		})
	}
	play("present", sides.Present, &before)
	play("proposed", sides.Proposed, &after)
	if err := group.Wait(); err != nil {
		return replay.Result{}, err
	}
	return replay.Compare(history, sides, script, before, after, off), nil
}

// A replayer is the part of a run that plays a script.
type replayer struct {
	*run
	script  *replay.Script
	present *catalog.Catalog
	// stored has the script's alerts by their real ids, and raised by those that they have here.
	stored, raised map[string]*playedAlert
	// members are those that have joined each real group.
	members map[string][]*playedAlert
	// byReaction has the alerts that reactions have raised here, by the alert that each was for.
	byReaction map[reactionAlert]string
	// ignored says, of each alert that the script did not raise, whether its pages would count twice.
	ignored  map[string]bool
	silences int
	// ended are the resolved alerts that the store still has, oldest first.
	ended []endedAlert
	tally
}

// A playedAlert is a stored alert, and what has become of it here.
type playedAlert struct {
	*protocol.PastAlert
	// id is empty until it has been raised.
	id string
	// report is the latest, and realGroup the group that it was really in at this time.
	report    protocol.PastReport
	realGroup string
	// byCheck says that the engine takes its reports as results of its check. The next is due at recheckAt.
	byCheck   bool
	recheckAt time.Time
	// groups are those that it has joined here.
	groups []string
	// unrouted and holder say what last kept it from paging, which an acknowledgement would hide.
	unrouted, holder string
	// whyUnreached is set when it ends, in case it turns out to have reached nobody.
	whyUnreached string
}

func playScript(ctx context.Context, script *replay.Script, present, played *catalog.Catalog) (replay.Outcome, error) {
	s, err := of(ctx, played)
	if err != nil {
		return replay.Outcome{}, err
	}
	start := script.Start()
	r := s.newRun(ctx, s.applied, Scenario{Start: start, For: script.To.Sub(start), Fallback: script.Fallback})
	defer r.stopWorkers()
	p := &replayer{
		run: r, script: script, present: present, stored: map[string]*playedAlert{}, raised: map[string]*playedAlert{},
		members: map[string][]*playedAlert{}, byReaction: map[reactionAlert]string{}, ignored: map[string]bool{}, tally: newTally(played),
	}
	r.replayer, r.stepLimit, r.store.forgetful = p, replaySteps+replayStepsPerAlert*len(script.Alerts), true
	r.engine.Delivery.BlankMails = true
	for _, a := range script.Alerts {
		p.stored[a.ID] = &playedAlert{PastAlert: a}
	}
	r.Events = make([]Event, len(script.Steps))
	for i := range script.Steps {
		r.Events[i] = Event{script.Steps[i].At.Sub(start), pastStep{&script.Steps[i]}}
	}
	for _, do := range []func() error{r.begin, p.restoreOverrides, r.play} {
		if err := do(); err != nil {
			return replay.Outcome{}, err
		}
	}
	return p.outcome()
}

func (p *replayer) restoreOverrides() error {
	for schedule, overrides := range p.script.Overrides {
		err := p.update(func(t *records.Tx) error {
			schedules.RestoreOverrides(t, schedule, overrides)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *replayer) update(work func(*records.Tx) error) error {
	return p.engine.Records.Update(p.ctx, work)
}

// A pastStep is a step of a script, as an Action.
type pastStep struct{ *replay.Step }

func (step pastStep) apply(r *run) error {
	p := r.replayer
	switch {
	case step.What == replay.Silences:
		return p.silence(step.Step)
	case step.Alert.IsGroup:
		return p.answerGroup(step.Step)
	}
	a := p.stored[step.Alert.ID]
	switch step.What {
	case replay.Raises, protocol.PastReported:
		a.report = step.PastReport
		return p.takeReport(a, step.What == replay.Raises)
	case replay.Repeats:
		return p.repeat(a)
	case protocol.PastJoined:
		a.realGroup, p.members[step.To] = step.To, append(p.members[step.To], a)
	case protocol.PastLeft:
		a.realGroup = ""
	case protocol.PastResolved, protocol.PastRecovered, protocol.PastExpired:
		return p.end(a, step.PastEvent)
	default:
		id, err := p.idOf(a)
		if id == "" {
			return err
		}
		return p.answer(id, step.PastEvent)
	}
	return nil
}

// isRefusal reports that the engine would not do something, as it may not under other definitions.
func isRefusal(err error) bool {
	_, refused := errors.AsType[*fault.Error](err)
	return refused
}
