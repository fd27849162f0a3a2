package alertpages

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/fault"
	"rouse/shared/text"
)

const (
	alertsPath = "/alerts"

	// A list refreshes more slowly if it may go through the resolved alerts too.
	refreshUnresolved, refreshAll = 10 * time.Second, time.Minute
	// betweenSteps is the pause in a search that goes on by refreshing its page.
	betweenSteps = 100 * time.Millisecond
)

// These are in the address of a search's next step: its cursor, the alerts that it has found, and when it began.
const cursorField, foundField, lookField = "from", "found", "look"

func listRoutes(site *web.Site) {
	site.Page("GET /alerts", listAlerts)
	site.Page("POST /alerts", answerMany)
}

type alertsPage struct {
	Raising Raising
	Form    searchForm
	Refusal *web.Refusal
	Alerts  []View
	// Total is of all the pages. It is nil if it would say nothing that this one does not.
	Total *alertindex.Total
	Pager web.Pager
	// Here is the address of the page, and Look is when it was read.
	Here string
	Look alerts.Look
	// NextStep goes on with a search that has not filled the page yet. It has reached LookedBackTo.
	NextStep     string
	LookedBackTo time.Time
	// Refreshed says that a script asked for the page.
	Refreshed                  bool
	MayAcknowledge, MayResolve bool
}

// Summary counts the rows.
func (p alertsPage) Summary() string {
	groups := 0
	for _, a := range p.Alerts {
		if a.Group.Leads {
			groups++
		}
	}
	summary := text.Count(len(p.Alerts)-groups, "alert")
	switch {
	case groups == len(p.Alerts):
		summary = text.Count(groups, "group")
	case groups > 0:
		summary += " and " + text.Count(groups, "group")
	}
	switch {
	case p.NextStep != "":
		return summary + " so far"
	case p.Total != nil:
		return summary + " on this page, of " + p.Total.String()
	case p.Pager != web.Pager{}:
		return summary + " on this page"
	}
	return summary
}

func listAlerts(req *web.Request) (err error) {
	if err := req.Caller.NeedSomewhere(catalog.AlertView); err != nil {
		return err
	}
	page := alertsPage{Raising: RaisingOf(req), Here: listAddress(req, nil), Look: req.Engine.Alerts.Look(), Refreshed: req.HTTP.Header.Get("Rouse-Refresh") != ""}
	if page.Form, err = readSearchForm(req); err != nil {
		return err
	}
	err = page.find(req)
	if fault.Is(err, fault.Invalid) {
		page.Refusal = req.Explain(err)
		return req.ShowAs(http.StatusUnprocessableEntity, "Alerts", "alerts", page)
	}
	if err != nil {
		return err
	}
	return req.Show("Alerts", "alerts", page)
}

func (p *alertsPage) find(req *web.Request) error {
	search, err := p.Form.search(req)
	if err != nil {
		return err
	}
	listing, err := p.step(req, search)
	if err != nil {
		return err
	}
	p.Alerts = Views(req, listing.Items)
	if slices.ContainsFunc(search.States, func(state alert.State) bool { return state != alert.Resolved }) {
		p.MayAcknowledge, p.MayResolve = req.May(catalog.AlertAcknowledge), req.May(catalog.AlertResolve)
	}
	if listing.Unfinished {
		ids := make([]string, len(listing.Items))
		for i, a := range listing.Items {
			ids[i] = a.ID
		}
		p.NextStep = listAddress(req, url.Values{cursorField: {listing.Next}, foundField: {strings.Join(ids, ".")}, lookField: {p.Look.String()}})
		p.LookedBackTo = listing.LookedBackTo()
		req.RefreshEvery(betweenSteps)
		return nil
	}
	if req.Field("after") != "" {
		p.Pager.First = listAddress(req, url.Values{"after": nil})
	}
	if listing.Next != "" {
		p.Pager.Next = listAddress(req, url.Values{"after": {listing.Next}})
	}
	if listing.Total.N > len(listing.Items) {
		p.Total = &listing.Total
	}
	switch {
	// It would read every alert again, or start its steps again.
	case !search.Words.IsZero() || req.Field(cursorField) != "":
	case slices.Contains(search.States, alert.Resolved):
		req.RefreshEvery(refreshAll)
	default:
		req.RefreshEvery(refreshUnresolved)
	}
	return nil
}

// step starts the search, or goes on from where the address says that it stopped.
func (p *alertsPage) step(req *web.Request, search alertindex.Search) (listing alertindex.Listing, err error) {
	if req.Field(cursorField) == "" {
		return req.Engine.Alerts.ListAndCount(req.Ctx, req.Caller, search)
	}
	if p.Look, err = alerts.ParseLook(req.Field(lookField)); err != nil {
		return listing, err
	}
	search.After = req.Field(cursorField)
	return req.Engine.Alerts.Resume(req.Ctx, req.Caller, search, strings.FieldsFunc(req.Field(foundField), func(r rune) bool { return r == '.' }))
}

// listAddress is that of the request's list from the start of its page, with some parts replaced.
func listAddress(req *web.Request, replaced url.Values) string {
	query := req.HTTP.URL.Query()
	maps.DeleteFunc(query, func(name string, values []string) bool {
		return values[0] == "" || name == cursorField || name == foundField || name == lookField
	})
	maps.Copy(query, replaced)
	return strings.TrimSuffix(alertsPath+"?"+query.Encode(), "?")
}
