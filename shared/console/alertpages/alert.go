package alertpages

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/sync/errgroup"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/text"
)

type alertPage struct {
	View
	Timeline []alert.Entry
	// Earlier is the link to the part of the timeline before this one.
	Earlier     string
	Members     []*lifecycle.Member
	MemberCount int
	// Former are the alerts that left an ended group.
	Former []View
	// Waits say why notifications have not been sent yet.
	Waits      []string
	Inhibition alerts.Inhibition
	Paging     alerts.Paging
	History    []alerts.Earlier
	Work       []lifecycle.Work
	Drawn      bool
	// Process is the id of its reaction's process, or of the one that raised it.
	Process string
	// SilencePath is the page of the silence that holds it, if the caller may open that.
	SilencePath string
	Sheets      sheets
}

// IsLong reports a headline that the heading may have cut.
func (p alertPage) IsLong() bool { return len(p.Headline()) > shortHeadline }

// shortHeadline always fits the three lines of the heading on a phone.
const shortHeadline = 70

// NextIsAStage is false if the next page goes straight to a person, a team or an address.
func (p alertPage) NextIsAStage() bool { return !catalog.IsDirectStage(p.Paging.Next.Stage) }

// LocalDetails are in the reader's zone.
func (p alertPage) LocalDetails() string { return p.DetailsIn(p.req.Zone) }

// RepeatCount allows for an alert that was stored before repeats were counted.
func (p alertPage) RepeatCount() int {
	if p.Group.Leads || !p.LastSeenAt.After(p.RaisedAt) && p.Repeats == 0 {
		return 0
	}
	return max(p.Repeats, 1)
}

// SameProblem is the link to all the alerts of its check or its key.
func (p alertPage) SameProblem() string {
	term := func(name, value string) string {
		if strings.Contains(value, " ") {
			value = `"` + value + `"`
		}
		return name + "=" + value
	}
	query := url.Values{"state": {"all"}, "order": {"newest"}}
	switch {
	case p.Check != "":
		query.Set("q", term("server", p.Server)+" "+term("check", p.Check))
	case strings.Contains(p.Key, `"`):
		return "" // A search cannot hold it.
	case p.Key != "":
		query.Set("q", term("key", p.Key))
	default:
		query.Set("q", term("server", p.Server))
	}
	return alertsPath + "?" + query.Encode()
}

func showAlert(req *web.Request) error { return showAlertWith(req, sheets{}) }

// showAlertWith shows the page with what has been typed in its sheets.
func showAlertWith(req *web.Request, typed sheets) error {
	a, timeline, err := req.Engine.Alerts.Get(req.Ctx, req.Caller, req.HTTP.PathValue("id"), req.Field("before"))
	if err != nil {
		return err
	}
	if err := req.Engine.Alerts.RefreshGroups(req.Ctx, req.Caller, []*alert.Alert{a}); err != nil {
		return err
	}
	page := alertPage{View: ViewOf(req, a), Timeline: timeline.Items, Sheets: typed}
	for i, entry := range page.Timeline {
		page.Timeline[i].Text = entry.TextIn(req.Zone)
	}
	if timeline.Next != "" {
		page.Earlier = pathOf(a.ID) + "?before=" + url.QueryEscape(timeline.Next)
	}
	if err := page.readBackground(); err != nil {
		return err
	}
	if len(page.Work) > 0 || a.IsBeingRepaired() {
		req.RefreshEvery(web.Often)
	}
	if req.May(catalog.ProcessView) {
		page.Process = cmp.Or(a.Repair.Process, a.Process)
	}
	if a.State == alert.Silenced && a.HeldBy().Cause == "" && !a.Silencing.Over && req.Caller.Has(catalog.SilenceView, a.Application) {
		page.SilencePath = "/silences/" + url.PathEscape(a.Silencing.Silence)
	}
	status := http.StatusOK
	if typed.Refused != "" {
		status = typed.status
	}
	return req.ShowAs(status, text.CutChars(page.Title(), shortHeadline), "alert", page)
}

// readBackground reads side by side, since on AWS each read is a request.
func (p *alertPage) readBackground() error {
	ctx, caller, engine, a := p.req.Ctx, p.req.Caller, p.req.Engine, p.Alert
	var reading errgroup.Group
	for _, read := range []func() error{
		func() (err error) { p.Members, p.MemberCount, err = engine.Alerts.Members(ctx, a); return err },
		func() (err error) { p.Waits, err = engine.Alerts.Waits(ctx, a); return err },
		func() (err error) { p.Inhibition, err = engine.Alerts.Inhibition(ctx, caller, a); return err },
		func() (err error) { p.Paging, err = engine.Alerts.Paging(ctx, a); return err },
		func() (err error) { p.History, err = engine.Alerts.History(ctx, caller, a); return err },
		func() (err error) { p.Work, err = engine.Alerts.Work(ctx, caller, a); return err },
		func() error {
			former, err := engine.Alerts.FormerMembers(ctx, caller, a)
			p.Former = Views(p.req, former)
			return err
		},
		func() error {
			view, err := engine.Definitions.View(ctx, caller)
			if err != nil {
				return err
			}
			// The stage may have been deleted, or be out of the caller's view.
			p.Drawn = view.Find(stageOf(a)) != nil
			p.Sheets.assignees = append(web.OptionsOf(catalog.UserAddress+caller.Name), addressees(view, caller.Name)...)
			return nil
		},
	} {
		reading.Go(read)
	}
	return reading.Wait()
}

func pathOf(id string) string { return alertsPath + "/" + url.PathEscape(id) }
