package fleetpages

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/checks"
	"rouse/shared/fault"
	"rouse/shared/session"
	"rouse/shared/text"
)

const (
	// resultAwaitedFor is how long a press of Check now waits, so that its message can give the result.
	resultAwaitedFor = 3 * time.Second
	// requestFollowedFor is how long a page then refreshes often for a result that has not come.
	requestFollowedFor = 2 * time.Minute
	maxOutputChars     = 200
	noResult           = "none"
)

// A checkRow is the data of the template "check-row".
type checkRow struct {
	*checks.State
	// Alone says that the page is its server's, which tells of the agent.
	Alone bool
	// AlertID is that of its unresolved alert, if the caller may view that.
	AlertID      string
	SeesReaction bool
	// Asked says that Check now was pressed, and the result has yet to come.
	Asked bool
	// WhyNotNow says why Check now cannot be pressed, and Back is where it returns to.
	WhyNotNow, Back string
}

func checkRows(req *web.Request, states []*checks.State, back string) ([]checkRow, error) {
	view, err := editing.ViewOf(req)
	if err != nil {
		return nil, err
	}
	rows := make([]checkRow, len(states))
	for i, state := range states {
		rows[i] = checkRow{
			State: state, Back: back, WhyNotNow: whyNotNow(req, state),
			SeesReaction: view.Find(catalog.Ref{Kind: catalog.KindProcess, Name: state.Reaction}) != nil,
			Asked:        state.Request.Pending() && req.Now().Sub(state.Request.At) < requestFollowedFor,
		}
		if a := state.Alert; a != nil && req.Caller.Has(catalog.AlertView, a.Application) {
			rows[i].AlertID = a.ID
		}
		if rows[i].Asked {
			req.RefreshEvery(web.Often)
		}
	}
	return rows, nil
}

func whyNotNow(req *web.Request, state *checks.State) string {
	switch agent := state.Agent; {
	case !req.Caller.Has(catalog.CheckReport, state.Application):
		return "Needs " + string(catalog.CheckReport)
	case agent.State == session.AgentLost || agent.State == session.AgentAwaited || agent.Unknown:
		return "Needs its agent"
	}
	return ""
}

// Period is the time between its runs.
func (r checkRow) Period() catalog.Duration { return catalog.Duration(r.Definition.Interval()) }

// Target is the style of the check, and what it looks at.
func (r checkRow) Target() web.Option {
	c := r.Definition
	styles := []web.Option{{Value: c.Command, Label: "command"}, {Value: c.Nagios, Label: "nagios"}, {Value: c.Process, Label: "process"}, {Value: c.Service, Label: "service"}, {Value: c.Socket, Label: "socket"}, {Value: c.HTTP, Label: "http"}}
	if i := slices.IndexFunc(styles, func(o web.Option) bool { return o.Value != "" }); i >= 0 {
		return styles[i]
	}
	return web.Option{Value: c.Logfile, Label: "logfile"}
}

// SharedBudget says whose its budget is, unless that is its own server's.
func (r checkRow) SharedBudget() string {
	if r.Budget.Where == "on "+r.Server {
		return ""
	}
	return r.Budget.Where
}

// A statusTab is a link that narrows the list to one status.
type statusTab struct {
	Title, Path, Tone string
	Count             int
	Current           bool
}

type checksPage struct {
	Words, Status string
	Tabs          []statusTab
	Rows          []checkRow
	Lost, Awaited int
	// SurveyedAt is zero if the counts are those of now.
	SurveyedAt time.Time
	NewServer  string
	Pager      web.Pager
}

func listChecks(req *web.Request) error {
	page := checksPage{Words: req.Field("q"), Status: strings.ToLower(req.Field("status"))}
	filter := checks.Filter{Words: page.Words}
	if page.Status != "" {
		i := slices.IndexFunc(checks.Statuses(), func(status check.Status) bool { return wordFor(status) == page.Status })
		if i < 0 {
			return fault.New(fault.Invalid, "the status %.40q is not one of fail, unknown, warn, stale, none and pass", page.Status)
		}
		filter.Statuses = checks.Statuses()[i : i+1]
	}
	board, err := req.Engine.Checks.Board(req.Ctx, req.Caller, filter, req.Paging())
	if err != nil {
		return err
	}
	if page.Rows, err = checkRows(req, board.Items, req.HTTP.URL.RequestURI()); err != nil {
		return err
	}
	page.Tabs, page.Pager = page.tabsOf(board.Counts), req.Pager(board.Next)
	page.Lost, page.Awaited = board.Agents[session.AgentLost], board.Agents[session.AgentAwaited]
	if req.Now().Sub(board.SurveyedAt) > resultAwaitedFor {
		page.SurveyedAt = board.SurveyedAt
	}
	if req.May(catalog.KindServer.Privilege(catalog.VerbCreate)) {
		page.NewServer = editing.KindPageOf(catalog.KindServer).NewPath()
	}
	return req.Show("Checks", "checks", page)
}

func wordFor(status check.Status) string { return cmp.Or(string(status), noResult) }

func (p checksPage) tabsOf(counts map[check.Status]int) []statusTab {
	tab := func(title, status, tone string, count int) statusTab {
		query := url.Values{}
		if p.Words != "" {
			query.Set("q", p.Words)
		}
		if status != "" {
			query.Set("status", status)
		}
		return statusTab{title, (&url.URL{Path: checksPath, RawQuery: query.Encode()}).String(), tone, count, status == p.Status}
	}
	titles := map[check.Status]string{check.Fail: "Failing", check.Unknown: "Broken", check.Warn: "Warning", check.Stale: "Stale", "": "No result", check.Pass: "Passing"}
	tabs := []statusTab{tab("All", "", "", 0)}
	for _, status := range checks.Statuses() {
		tabs = append(tabs, tab(titles[status], wordFor(status), string(status), counts[status]))
		tabs[0].Count += counts[status]
	}
	return tabs
}

func checkNow(req *web.Request) error {
	back := cmp.Or(req.Field("back"), checksPath)
	run, err := req.Engine.Checks.RunNowAndWait(req.Ctx, req.Caller, req.Field("server"), req.Field("check"), resultAwaitedFor)
	if err != nil {
		return req.Failed(back, err)
	}
	if run.Pending() {
		return req.Done(back, "Asked for a run of %s on %s. Its row shows the result when that has come.", run.Check, run.Server)
	}
	said := "Check " + run.Check + " on " + run.Server + " " + run.Result.Status.Phrase()
	if output := text.CutChars(text.OneLine(run.Result.Output), maxOutputChars); output != "" {
		said += ": " + output
	}
	switch said = web.Sentence(said); {
	case run.Result.Unconfirmed:
		return req.Warned(back, "%s Too few runs in a row have failed for that to count yet.", said)
	case run.WhyUnresolved != "":
		return req.Warned(back, "%s Its alert stays: %s.", said, run.WhyUnresolved)
	case run.Result.Status != check.Pass:
		return req.Warned(back, "%s", said)
	}
	return req.Done(back, "%s", said)
}
