// Package replays reads what a replay needs: the alerts of a period, and the definitions, profiles and
// overrides around them. The replay itself runs on the caller's machine, and takes no time from paging.
package replays

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/report"
	"rouse/shared/store"
)

const (
	// An alert's id is made within idSlack of its being raised.
	idSlack = time.Minute
	// maxAnswerBytes leaves room in a Lambda's answer, in which the JSON is escaped once more.
	maxAnswerBytes = 2_500_000
)

// A Service has the use cases.
type Service struct{ db *records.DB }

// New returns the service.
func New(db *records.DB) *Service { return &Service{db} }

// Alerts returns a page of the alerts of a period that the caller may view, newest first, and of their groups.
// The times are as they were typed.
func (svc *Service) Alerts(ctx context.Context, caller access.Caller, from, to string, paging records.Paging) (page records.Page[protocol.PastAlert], err error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return page, err
	}
	period, err := report.ParsePeriod(from, to, svc.db.Now())
	if err != nil {
		return page, err
	}
	// Only the timelines show how large a page is.
	for ; ; paging.Limit = max(len(page.Items)/4, 1) {
		if page, err = svc.readPage(ctx, caller, period, paging); err != nil {
			return page, err
		}
		encoded, err := json.Marshal(page.Items)
		if err != nil || len(encoded) <= maxAnswerBytes || len(page.Items) == 1 {
			return page, err
		}
	}
}

func (svc *Service) readPage(ctx context.Context, caller access.Caller, period report.Period, paging records.Paging) (records.Page[protocol.PastAlert], error) {
	found, err := alertindex.List(ctx, svc.db, alertindex.Search{Order: alertindex.Newest, Paging: paging, Filter: alertindex.Filter{
		// A group may be older than its members.
		States: alert.States(), Grouping: alertindex.GroupsAndMembers, Viewer: &caller, Since: period.From.Add(-alert.GroupOpenFor - idSlack),
		Keep: func(e alertindex.Entry) bool { return e.RaisedAt().Before(period.To.Add(idSlack)) },
	}})
	if err != nil {
		return records.Page[protocol.PastAlert]{}, err
	}
	alerts := slices.DeleteFunc(found.Items, func(a *alert.Alert) bool { return a.IsDrill() || !a.Group.Leads && !period.Contains(a.RaisedAt) })
	page := records.Page[protocol.PastAlert]{Items: make([]protocol.PastAlert, len(alerts)), Next: found.Next}
	return page, records.EachIndex(ctx, len(alerts), func(ctx context.Context, i int) (err error) {
		page.Items[i], err = svc.past(ctx, alerts[i])
		return err
	})
}

func (svc *Service) past(ctx context.Context, a *alert.Alert) (protocol.PastAlert, error) {
	var timeline []alert.Entry
	for parts, err := range records.Pages[[]alert.Entry](ctx, svc.db, lifecycle.AlertKey(a.ID).Partition, store.Range{Prefix: lifecycle.TimelinePrefix, Limit: records.MaxPageReads}) {
		if err != nil {
			return protocol.PastAlert{}, err
		}
		for _, part := range parts {
			timeline = append(timeline, *part...)
		}
	}
	past := replay.Past(a, timeline)
	if a.Process == "" || a.Group.Leads {
		return past, nil
	}
	raiser, err := records.Load[process.Process](svc.db.BeginStale(ctx), lifecycle.ProcessKey(a.Process))
	if raiser != nil && raiser.Repairs.Alert != "" && raiser.Repairs.Alert != a.ID {
		past.Derived, past.ReactionOf = true, raiser.Repairs.Alert
	}
	return past, err
}
