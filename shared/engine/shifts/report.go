package shifts

import (
	"context"
	"fmt"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/protocol"
	"rouse/shared/report"
	"rouse/shared/times"
)

const (
	// countFor is how long alerts are read for one report, within the time that API Gateway gives a request.
	countFor = 20 * time.Second
	// An alert's id is made within idSlack of its being raised.
	idSlack = time.Minute
	// maxProblems keeps each list of a report by problem within one answer.
	maxProblems = 1000
)

// A Query asks for a report. Its fields are as they were typed, and may be empty.
type Query struct{ By, From, To, Night, Weekend string }

// Report sums up a period, as far as the caller may view it.
func (svc *Service) Report(ctx context.Context, caller access.Caller, q Query) (protocol.Report, error) {
	refusal := caller.NeedSomewhere(catalog.AlertView)
	by := strings.ToLower(strings.TrimSpace(q.By))
	if refusal != nil && (by != protocol.ByUser || caller.NeedSomewhere(viewSchedules) != nil) {
		return protocol.Report{}, refusal
	}
	t := svc.db.Begin(ctx)
	period, err := report.ParsePeriod(q.From, q.To, t.Now)
	if err != nil {
		return protocol.Report{}, err
	}
	r := protocol.Report{By: by, From: period.From, To: times.Earlier(period.To, t.Now)}
	switch {
	case by == protocol.ByUser:
		err = reportUsers(t, caller, q, period, &r)
	case by != protocol.ByTeam && by != protocol.BySource && by != protocol.ByProblem:
		err = fault.New(fault.Invalid, "by must be user, team, source or problem, not %.40q", q.By)
	case q.Night != "" || q.Weekend != "":
		err = fault.New(fault.Invalid, "night and weekend are only for a report by user")
	case by == protocol.ByProblem:
		err = findProblems(t, caller, period, &r)
	case by == protocol.ByTeam:
		r.Teams, err = countAlerts(t, caller, period, &r, func(a *alert.Alert) string { return a.Team })
	default:
		r.Sources, err = countAlerts(t, caller, period, &r, func(a *alert.Alert) string { return a.Source })
	}
	return r, err
}

func countAlerts(t *records.Tx, caller access.Caller, period report.Period, r *protocol.Report, nameOf func(*alert.Alert) string) ([]protocol.AlertFigures, error) {
	table := report.Table{}
	err := readAlerts(t, caller, period, r, func(a *alert.Alert) { table.Add(nameOf(a), a) })
	return table.Rows(), err
}

func findProblems(t *records.Tx, caller access.Caller, period report.Period, r *protocol.Report) error {
	problems := report.NewProblems()
	err := readAlerts(t, caller, period, r, problems.Add)
	toAutomate, keepsHealing := problems.ToAutomate(), problems.KeepsHealing()
	if max(len(toAutomate), len(keepsHealing)) > maxProblems {
		r.Notes = append(r.Notes, fmt.Sprintf("It lists only the %d most frequent problems.", maxProblems))
	}
	r.ToAutomate, r.KeepsHealing = toAutomate[:min(len(toAutomate), maxProblems)], keepsHealing[:min(len(keepsHealing), maxProblems)]
	return err
}

// readAlerts counts the period's alerts and groups, newest first, and notes in r what it leaves out.
func readAlerts(t *records.Tx, caller access.Caller, period report.Period, r *protocol.Report, count func(*alert.Alert)) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	if keepFor := current.Settings().KeepFor(); period.From.Before(t.Now.Add(-keepFor)) {
		r.Notes = append(r.Notes, fmt.Sprintf("Alerts are kept for %s, so those that were resolved before %s are missing.", catalog.Duration(keepFor), inNote(t.Now.Add(-keepFor), period)))
	}
	if !caller.Has(catalog.AlertView, access.Everywhere) {
		r.Notes = append(r.Notes, "It counts only the alerts that you may view.")
	}
	search := alertindex.Search{Order: alertindex.Newest, Paging: records.Paging{Limit: records.MaxPageReads}, Filter: alertindex.Filter{
		States: alert.States(), Grouping: alertindex.GroupsAndMembers, Viewer: &caller, Since: period.From.Add(-idSlack),
		Keep: func(e alertindex.Entry) bool { return e.RaisedAt().Before(period.To.Add(idSlack)) },
	}}
	reached := r.To
	for {
		page, err := alertindex.List(t.Ctx, t.DB, search)
		if err != nil {
			return err
		}
		for _, a := range page.Items {
			if period.Contains(a.RaisedAt) {
				count(a)
				reached = a.RaisedAt
			}
		}
		if page.Next == "" {
			return nil
		}
		if t.DB.Now().Sub(t.Now) > countFor {
			r.From = reached
			r.Notes = append(r.Notes, fmt.Sprintf("There were too many alerts to count at once, so it starts at %s. Ask for the time before that separately.", inNote(reached, period)))
			return nil
		}
		search.After = page.Next
	}
}

// inNote writes a time in the zone in which the period was asked for.
func inNote(t time.Time, period report.Period) string {
	return t.In(period.From.Location()).Format("2006-01-02 15:04:05 MST")
}
