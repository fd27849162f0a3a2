package simulator

import (
	"context"
	"errors"
	"strings"
	"time"

	"rouse/shared/engine/definitions"
	"rouse/shared/engine/schedules"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/oncall"
)

// Player is the engine.Simulator of every runtime.
type Player struct{}

// Play raises the trial's alert, and follows it.
func (Player) Play(ctx context.Context, file catalog.File, overrides []oncall.Override, trial definitions.Simulation) (definitions.Forecast, error) {
	s, err := New(ctx, []catalog.File{file})
	if err != nil {
		return definitions.Forecast{}, refusal(ctx, err)
	}
	events := []Event{{Action: planned(overrides)}, {Action: Raise{trial.Content}}}
	if trial.AckAfter > 0 {
		events = append(events, Event{trial.AckAfter, Answer{Verb: Acknowledge, Which: Match{Source: trial.Content.Source}}})
	}
	result, err := s.Run(ctx, Scenario{Start: trial.Start, For: trial.For, Events: events})
	if err == nil && len(result.Alerts) == 0 {
		err = errors.New("the alert could not be raised")
	}
	if err != nil {
		return definitions.Forecast{}, refusal(ctx, err)
	}
	forecast := definitions.Forecast{State: result.Alerts[0].State, Outlook: result.Alerts[0].Outlook, Warnings: result.Warnings}
	for _, entry := range result.Timeline {
		// Nobody raises it; the administrator only stands in.
		entry.Text = strings.Replace(entry.Text, "Raised by "+catalog.Administrator+":", "Raised:", 1)
		forecast.Events = append(forecast.Events, definitions.ForecastEvent{After: time.Duration(entry.After), Text: entry.Text})
	}
	return forecast, nil
}

// refusal blames the trial, since a simulation depends on nothing else that could fail.
func refusal(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Invalid, "%v", err)
}

// planned is overrides that were made before the start, in that order.
type planned []oncall.Override

func (overrides planned) happen(r *run) error {
	for _, o := range overrides {
		if !o.To.After(r.now) {
			continue
		}
		cover := schedules.OverrideRequest{Schedule: o.Schedule, User: o.User, InsteadOf: o.InsteadOf, From: o.From.Format(time.RFC3339Nano), To: o.To.Format(time.RFC3339Nano)}
		if _, err := r.engine.Schedules.AddOverride(r.ctx, r.admin, cover); err != nil {
			return err
		}
	}
	return nil
}
