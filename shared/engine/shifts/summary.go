package shifts

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
	"rouse/shared/report"
)

// Summary is every kind of Report at once, for which it reads each alert only once.
func (svc *Service) Summary(ctx context.Context, caller access.Caller, period report.Period) (report.Summary, error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return report.Summary{}, err
	}
	// The people come first, since the alerts take all the time that is left.
	t, people := svc.db.Begin(ctx), protocol.Report{}
	if err := reportUsers(t, caller, Query{}, period, &people); err != nil {
		return report.Summary{}, err
	}
	counter, read := report.NewCounter(), protocol.Report{From: period.From, To: period.To}
	if err := readAlerts(t, caller, period, &read, counter.Add); err != nil {
		return report.Summary{}, err
	}
	s := counter.Summary()
	s.Period, s.Cut = report.Period{From: read.From, To: read.To}, read.From.After(period.From)
	s.Users, s.Night, s.Weekend, s.Notes = people.Users, people.Night, people.Weekend, slices.Concat(read.Notes, people.Notes)
	return s, nil
}
