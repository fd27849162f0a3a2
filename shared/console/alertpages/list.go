package alertpages

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

const (
	alertsPath     = "/alerts"
	maxSearchWords = 10
)

func listRoutes(site *web.Site) {
	site.LivePage("GET /alerts", listAlerts)
	site.Page("POST /alerts", answerMany)
}

// A stateTab is one choice of the states that are listed.
type stateTab struct {
	Title, Link string
	Current     bool
}

// An alertFilter is the query of the list, as it was typed.
type alertFilter struct {
	State, Severity, Query string
	Members, Newest        bool
	alerts.Owners
}

func (f alertFilter) search(paging records.Paging) (alertindex.Search, error) {
	search := alertindex.Search{Paging: paging, Order: alertindex.Worst}
	search.Grouping = alertindex.GroupsIf(!f.Members && f.Query == "")
	if f.Newest {
		search.Order = alertindex.Newest
	}
	switch state := alert.State(strings.ToUpper(f.State)); {
	case state == "":
		search.States = alertindex.Unresolved()
	case state == "ALL":
		search.States = alert.States()
	case slices.Contains(alert.States(), state):
		search.States = []alert.State{state}
	default:
		return search, fault.New(fault.Invalid, "%.40q is not a state of an alert", f.State)
	}
	words := strings.Fields(strings.ToLower(f.Query))
	if len(words) > maxSearchWords {
		return search, fault.New(fault.Invalid, "search for at most %d words", maxSearchWords)
	}
	if len(words) > 0 {
		search.Match = func(a *alert.Alert) bool { return mentions(a, words) }
	}
	if f.Severity != "" {
		severity, err := catalog.ParseSeverity(f.Severity)
		if err != nil {
			return search, fault.New(fault.Invalid, "%.200v", err)
		}
		search.Severities = []catalog.Severity{severity}
	}
	return search, nil
}

func mentions(a *alert.Alert, words []string) bool {
	parts := append(labelsOf(a), a.ID, a.Team, a.Assignee, a.Summary, a.Message, a.Details, a.Source, a.Key, a.Server, a.Check)
	said := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) })
}

func labelsOf(a *alert.Alert) (labels []string) {
	for _, name := range slices.Sorted(maps.Keys(a.Labels)) {
		labels = append(labels, name+"="+a.Labels[name])
	}
	return labels
}

type alertsPage struct {
	Filter     alertFilter
	Tabs       []stateTab
	Severities []catalog.Severity
	Teams      []string
	Alerts     []View
	Here       string
	Pager      web.Pager
	// Total is nil if there is one page, or for a search by words, which the index cannot count.
	Total *alertindex.Total
	// Unfinished says that the page reached its bounds before it was full.
	Unfinished                 bool
	MayAcknowledge, MayResolve bool
}

func listAlerts(req *web.Request) error {
	filter := alertFilter{
		State: req.Field("state"), Severity: req.Field("severity"), Query: req.Field("q"),
		Members: req.Field("members") != "", Newest: req.Field("order") == protocol.NewestFirst,
		Owners: alerts.Owners{Team: req.Field("team"), Mine: req.Field("mine") != ""},
	}
	search, err := filter.search(req.Paging())
	if err != nil {
		return err
	}
	if search.Filter, err = req.Engine.Alerts.OwnedBy(req.Ctx, req.Caller, search.Filter, filter.Owners); err != nil {
		return err
	}
	found, err := req.Engine.Alerts.List(req.Ctx, req.Caller, search)
	if err != nil {
		return err
	}
	page := alertsPage{
		Filter: filter, Tabs: stateTabs(req), Severities: catalog.Severities(),
		Alerts: Views(req, found.Items), Here: req.HTTP.URL.RequestURI(), Pager: req.Pager(found.Next),
		Unfinished: found.Next != "" && len(found.Items) < web.PageSize,
	}
	if search.Match == nil && page.Pager != (web.Pager{}) {
		total, err := req.Engine.Alerts.Count(req.Ctx, req.Caller, search.Filter)
		if err != nil {
			return err
		}
		page.Total = &total
	}
	if page.Teams, err = teamChoices(req, search.Team); err != nil {
		return err
	}
	page.Filter.Team = search.Team
	page.MayAcknowledge = slices.ContainsFunc(page.Alerts, View.MayAcknowledge)
	page.MayResolve = slices.ContainsFunc(page.Alerts, View.MayResolve)
	return req.Show("Alerts", "alerts", page)
}

// teamChoices returns the teams in view, and the chosen one even if it is not.
func teamChoices(req *web.Request, chosen string) (teams []string, err error) {
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return nil, err
	}
	for _, team := range view.OfKind(catalog.KindTeam) {
		teams = append(teams, team.Head().Name)
	}
	if chosen != "" && !slices.Contains(teams, chosen) {
		teams = append(teams, chosen)
	}
	return teams, nil
}

func stateTabs(req *web.Request) (tabs []stateTab) {
	query := req.HTTP.URL.Query()
	query.Del("after")
	for _, title := range []string{"Unresolved", "All", "Open", "Acknowledged", "Repairing", "Silenced", "Unrouted", "Resolved"} {
		query.Set("state", strings.ToLower(title))
		if title == "Unresolved" {
			query.Del("state")
		}
		link := strings.TrimSuffix(alertsPath+"?"+query.Encode(), "?")
		tabs = append(tabs, stateTab{title, link, strings.EqualFold(query.Get("state"), req.Field("state"))})
	}
	return tabs
}

// answerMany acts on each ticked alert, going on past any that refuses, and reports
// how many succeeded.
func answerMany(req *web.Request) error {
	back := req.Field("back")
	ids, err := req.Chosen("alert")
	if err != nil {
		return req.Failed(back, err)
	}
	answer, done, err := answerOf(req)
	if err != nil {
		return req.Failed(back, err)
	}
	var refusals []error
	for _, id := range ids {
		if _, err := answer(req.Ctx, req.Caller, id); err != nil {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) == 0 {
		return req.Done(back, "%s %s.", done, text.Count(len(ids), "alert"))
	}
	reason := strings.Join(req.Explain(refusals[0]).Lines, " ")
	req.SetFlash(web.Flash{Tone: "bad", Text: fmt.Sprintf("%s %d of %s. %s", done, len(ids)-len(refusals), text.Count(len(ids), "alert"), reason)})
	return req.Redirect(back)
}
