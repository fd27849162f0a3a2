// Package reportpages shows the figures of a period, and gives them as CSV.
package reportpages

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/duration"
	"rouse/shared/engine/shifts"
	"rouse/shared/fault"
	"rouse/shared/protocol"
	"rouse/shared/report"
)

// A download has the rows that the page leaves out.
const (
	problemRows = 10
	tableRows   = 100
)

// Routes adds the pages. A report may read very many alerts, so it does not refresh itself.
func Routes(site *web.Site) {
	site.Page("GET /report", show)
	site.Page("GET /report/{by}", download)
}

// An excerpt is the first rows of a table.
type excerpt[Row any] struct {
	Rows []Row
	More int
	// Download is the address of them all.
	Download string
}

func excerptOf[Row any](req *web.Request, by string, rows []Row, limit int) excerpt[Row] {
	shown, address := min(len(rows), limit), *req.HTTP.URL
	address.Path = "/report/" + by
	return excerpt[Row]{rows[:shown], len(rows) - shown, address.RequestURI()}
}

type reportPage struct {
	Form periodForm
	// Summary is nil if the period was refused.
	Summary        *report.Summary
	All            answers
	Healed         excerpt[protocol.RepeatedRepair]
	Paged          excerpt[protocol.PagingProblem]
	Teams, Sources excerpt[answers]
	People         excerpt[load]
}

// answers are the figures of a team or a source.
type answers struct{ protocol.AlertFigures }

func answersOf(figures []protocol.AlertFigures) (rows []answers) {
	for _, f := range figures {
		rows = append(rows, answers{f})
	}
	slices.SortStableFunc(rows, func(a, b answers) int { return cmp.Compare(b.Paged, a.Paged) })
	return rows
}

// Acknowledge is the time from a page to its acknowledgement.
func (a answers) Acknowledge() wait { return waitOf(a.TimeToAcknowledge) }

// Resolve is the time from a page to the end of its alert.
func (a answers) Resolve() wait { return waitOf(a.TimeToResolve) }

type wait struct{ Median, P90 string }

func waitOf(times protocol.Times) wait {
	if times.Count == 0 {
		return wait{Median: "–"}
	}
	return wait{duration.Rounded(times.Median.Duration()), duration.Rounded(times.P90.Duration())}
}

// A load is one person's share of being on call.
type load struct{ protocol.UserFigures }

// Hours writes a length of time as a number of them.
func (load) Hours(length protocol.Seconds) string {
	return strconv.FormatFloat(length.Duration().Hours(), 'f', 1, 64)
}

func loadsOf(figures []protocol.UserFigures) (rows []load) {
	for _, f := range figures {
		rows = append(rows, load{f})
	}
	slices.SortStableFunc(rows, func(a, b load) int { return cmp.Or(cmp.Compare(b.Pages, a.Pages), cmp.Compare(b.OnCall, a.OnCall)) })
	return rows
}

func show(req *web.Request) error {
	if err := req.Caller.NeedSomewhere(catalog.AlertView); err != nil {
		return err
	}
	page := reportPage{Form: readPeriod(req)}
	if len(page.Form.Errors) > 0 {
		return req.ShowAs(http.StatusUnprocessableEntity, "Report", "report", page)
	}
	s, err := req.Engine.Shifts.Summary(req.Ctx, req.Caller, page.Form.period)
	if err != nil {
		return err
	}
	page.Summary, page.All = &s, answers{s.All}
	page.Healed, page.Paged = excerptOf(req, protocol.ByProblem, s.Healed, problemRows), excerptOf(req, protocol.ByProblem, s.Paged, problemRows)
	page.Teams, page.Sources = excerptOf(req, protocol.ByTeam, answersOf(s.Teams), tableRows), excerptOf(req, protocol.BySource, answersOf(s.Sources), tableRows)
	page.People = excerptOf(req, protocol.ByUser, loadsOf(s.Users), tableRows)
	return req.Show("Report", "report", page)
}

func download(req *web.Request) error {
	form, by := readPeriod(req), req.HTTP.PathValue("by")
	if len(form.Errors) > 0 {
		return req.Redirect("/report?" + req.HTTP.URL.RawQuery) // It says what is wrong.
	}
	rows, err := table(req, by, form.period)
	if err != nil {
		return err
	}
	req.Writer.Header().Set("Content-Type", "text/csv; charset=utf-8")
	req.Writer.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="rouse-by-%s-%s-to-%s.csv"`, by, form.period.From.Format(time.DateOnly), lastDay(form.period)))
	_ = report.WriteCSV(req.Writer, rows) // It fails only if the client has gone.
	return nil
}

func table(req *web.Request, by string, period report.Period) ([][]string, error) {
	switch by {
	case protocol.ByUser:
		// This reads no alert.
		r, err := req.Engine.Shifts.Report(req.Ctx, req.Caller, shifts.Query{By: by, From: period.From.UTC().Format(time.RFC3339Nano), To: period.To.UTC().Format(time.RFC3339Nano)})
		return report.FiguresCSV(r), err
	case protocol.ByTeam, protocol.BySource, protocol.ByProblem:
	default:
		return nil, fault.New(fault.NotFound, "there is no such table")
	}
	s, err := req.Engine.Shifts.Summary(req.Ctx, req.Caller, period)
	switch {
	case err != nil:
		return nil, err
	case s.Cut:
		return nil, fault.New(fault.Conflict, "there are too many alerts for one file; choose a period that starts after %s", req.Clock(s.From))
	case by == protocol.ByTeam:
		return report.FiguresCSV(protocol.Report{By: by, Teams: s.Teams}), nil
	case by == protocol.BySource:
		return report.FiguresCSV(protocol.Report{By: by, Sources: s.Sources}), nil
	}
	return s.ProblemsCSV(), nil
}
