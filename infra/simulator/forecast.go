package simulator

import (
	"context"
	"errors"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
	"rouse/shared/oncall"
)

// Player is the engine.Simulator of every runtime.
type Player struct{}

// Play raises the simulation's alert, and follows it.
func (Player) Play(ctx context.Context, file catalog.File, overrides []oncall.Override, simulation definitions.Simulation) (definitions.Forecast, error) {
	s, err := New(ctx, []catalog.File{file})
	if err != nil {
		return definitions.Forecast{}, refusal(ctx, err)
	}
	events := []Event{{Action: existingOverrides(overrides)}, {Action: Raise{Content: simulation.Content}}}
	if simulation.AckAfter > 0 {
		events = append(events, Event{simulation.AckAfter, Answer{Verb: Acknowledge, Which: Match{Source: simulation.Content.Source}}})
	}
	result, err := s.Run(ctx, Scenario{Start: simulation.Start, For: simulation.For, Events: events, Fallback: simulation.Fallback})
	if err == nil && len(result.Alerts) == 0 {
		err = errors.New("the alert could not be raised")
	}
	if err != nil {
		return definitions.Forecast{}, refusal(ctx, err)
	}
	forecast := definitions.Forecast{State: result.Alerts[0].State, Outlook: result.Alerts[0].Outlook, Warnings: result.Warnings}
	for _, entry := range result.Timeline {
		// No real person raised the alert, so the administrator's name is left out.
		entry.Text = strings.Replace(entry.Text, "Raised by "+catalog.Administrator+":", "Raised:", 1)
		forecast.Events = append(forecast.Events, definitions.ForecastEvent{After: time.Duration(entry.After), Text: entry.Text})
	}
	return forecast, nil
}

// refusal reports the error as invalid input, since a simulation depends on nothing
// else that could fail.
func refusal(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Invalid, "%v", err)
}

// existingOverrides is overrides that were made before the start, in that order.
type existingOverrides []oncall.Override

func (overrides existingOverrides) apply(r *run) error {
	for _, o := range overrides {
		if !o.To.After(r.now) {
			continue
		}
		request := oncall.OverrideRequest{Schedule: o.Schedule, User: o.User, InsteadOf: o.InsteadOf, From: o.From.Format(time.RFC3339Nano), To: o.To.Format(time.RFC3339Nano)}
		if _, err := r.engine.Schedules.AddOverride(r.ctx, r.admin, request); err != nil {
			return err
		}
	}
	return nil
}
