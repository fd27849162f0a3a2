package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/protocol"
)

// The waits after a refusal for too many requests double from the first to the last.
const (
	firstThrottleWait = 250 * time.Millisecond
	lastThrottleWait  = 16 * time.Second
)

// ReplaySetup reads the definitions that the caller may view, with the profiles and with the overrides of a
// period. from and to are as for a report.
func (c *Client) ReplaySetup(ctx context.Context, from, to string) (protocol.ReplaySetup, error) {
	query := url.Values{"from": {from}, "to": {to}}
	setup, err := getPatiently[protocol.ReplaySetup](ctx, c, route("replay", "setup"), query)
	for err == nil && setup.Next != "" {
		var page protocol.ReplaySetup
		query = periodOf(setup)
		query.Set("cursor", setup.Next)
		page, err = getPatiently[protocol.ReplaySetup](ctx, c, route("replay", "setup"), query)
		setup.Definitions, setup.Profiles, setup.Next = setup.Definitions+page.Definitions, setup.Profiles+page.Profiles, page.Next
		setup.Zones, setup.Overrides = append(setup.Zones, page.Zones...), append(setup.Overrides, page.Overrides...)
	}
	return setup, err
}

// ReplayHistory reads the alerts of a setup's period, and how often each user was really paged.
func (c *Client) ReplayHistory(ctx context.Context, setup protocol.ReplaySetup) (protocol.ReplayHistory, error) {
	history := protocol.ReplayHistory{ReplaySetup: setup}
	for a, err := range All(ctx, func(ctx context.Context, paging Paging) (protocol.Page[protocol.PastAlert], error) {
		query := paging.query()
		maps.Copy(query, periodOf(setup))
		return getPatiently[protocol.Page[protocol.PastAlert]](ctx, c, route("replay", "alerts"), query)
	}) {
		if err != nil {
			return history, err
		}
		history.Alerts = append(history.Alerts, a)
	}
	slices.SortFunc(history.Alerts, func(a, b protocol.PastAlert) int {
		return cmp.Or(a.RaisedAt.Compare(b.RaisedAt), strings.Compare(a.ID, b.ID))
	})
	query := periodOf(setup)
	query.Set("by", protocol.ByUser)
	report, err := getPatiently[protocol.Report](ctx, c, route("report"), query)
	history.Recorded = report.Users
	return history, err
}

func periodOf(setup protocol.ReplaySetup) url.Values {
	return url.Values{"from": {setup.From.Format(time.RFC3339Nano)}, "to": {setup.To.Format(time.RFC3339Nano)}}
}

// getPatiently waits while the gateway throttles, so that a long read is not lost to a busy moment.
func getPatiently[Answer any](ctx context.Context, c *Client, path string, query url.Values) (Answer, error) {
	for wait := firstThrottleWait; ; wait *= 2 {
		answer, err := get[Answer](ctx, c, path, query)
		problem, refused := errors.AsType[*protocol.Problem](err)
		if !refused || problem.Status != http.StatusTooManyRequests || wait > lastThrottleWait {
			return answer, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}
