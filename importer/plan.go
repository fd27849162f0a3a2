package importer

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"rouse/client"
	"rouse/importer/output"
	"rouse/shared/protocol"
)

// Applied counts what ApplyPlan did.
type Applied struct {
	Overrides int `json:"overrides"`
	Silences  int `json:"silences"`
	// Present were there already, and Past have ended since the import.
	Present int `json:"present"`
	Past    int `json:"past"`
	// Others are the overrides of the plan's schedules that only the engine has. They are left alone.
	Others []protocol.Override `json:"others"`
}

// ApplyPlan adds the overrides and silences that the engine does not have yet. It stops at the
// first that is refused, so that running it again keeps their order.
func ApplyPlan(ctx context.Context, engine *client.Client, plan output.Plan, now time.Time) (applied Applied, err error) {
	// All is read first, so that a schedule which has not been applied is found before any change.
	present := map[string][]protocol.Override{}
	schedules := slices.Clone(plan.Schedules)
	for _, o := range plan.Overrides {
		schedules = append(schedules, o.Schedule)
	}
	schedules = slices.Compact(slices.Sorted(slices.Values(schedules)))
	for _, schedule := range schedules {
		present[schedule], err = all(ctx, func(ctx context.Context, paging client.Paging) (protocol.Page[protocol.Override], error) {
			return engine.Overrides(ctx, schedule, paging)
		})
		if client.Status(err) == http.StatusNotFound {
			return applied, fmt.Errorf("%w; have the imported definitions been applied? If you have deleted or renamed that one, change %s too", err, output.PlanFile)
		}
		if err != nil {
			return applied, err
		}
	}
	var silences []protocol.Silence
	if len(plan.Silences) > 0 {
		if silences, err = all(ctx, engine.Silences); err != nil {
			return applied, err
		}
	}
	// A later import may give what has begun a later start.
	sameStart := func(a, b time.Time) bool { return a.Equal(b) || !a.After(now) && !b.After(now) }
	for _, o := range plan.Overrides {
		i := slices.IndexFunc(present[o.Schedule], func(had protocol.Override) bool {
			return had.User == o.User && had.InsteadOf == o.InsteadOf && sameStart(had.From, o.From) && had.To.Equal(o.To)
		})
		switch {
		case !o.To.After(now):
			applied.Past++
		case i >= 0:
			present[o.Schedule] = slices.Delete(present[o.Schedule], i, i+1)
			applied.Present++
		default:
			request := protocol.OverrideRequest{User: o.User, InsteadOf: o.InsteadOf, From: o.From.Format(time.RFC3339), To: o.To.Format(time.RFC3339)}
			if _, err := engine.AddOverride(ctx, o.Schedule, request); err != nil {
				return applied, fmt.Errorf("the override of %s by %s from %s: %w", o.Schedule, o.User, request.From, err)
			}
			applied.Overrides++
		}
	}
	applied.Others = []protocol.Override{}
	for _, schedule := range schedules {
		applied.Others = append(applied.Others, present[schedule]...)
	}
	for _, s := range plan.Silences {
		match := map[string]string{"source": strings.Join(s.Sources, ",")}
		switch {
		case !s.To.After(now):
			applied.Past++
		case slices.ContainsFunc(silences, func(had protocol.Silence) bool {
			return maps.Equal(had.Match, match) && sameStart(had.From, s.From) && had.To.Equal(s.To)
		}):
			applied.Present++
		default:
			request := protocol.SilenceRequest{Match: match, From: s.From, For: protocol.InSeconds(s.To.Sub(s.From)), Comment: s.Comment}
			if _, err := engine.AddSilence(ctx, request); err != nil {
				return applied, fmt.Errorf("the silence of %s from %s: %w", match["source"], s.From.Format(time.RFC3339), err)
			}
			applied.Silences++
		}
	}
	return applied, nil
}

func all[T any](ctx context.Context, list func(context.Context, client.Paging) (protocol.Page[T], error)) (items []T, err error) {
	for item, err := range client.All(ctx, list) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
