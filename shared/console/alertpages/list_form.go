package alertpages

import (
	"cmp"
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
	"rouse/shared/protocol"
	"rouse/shared/timeparse"
)

// The tabs that are not of one state.
const unresolvedTab, allTab = "unresolved", "all"

// A searchForm is the query of the list, as it was typed.
type searchForm struct {
	web.FilledForm
	Tabs []stateTab
	// Teams and Sources are those that the caller may view.
	Teams, Sources []web.Option
	// InAllStates is the address of the same search in every state, unless it is that already.
	InAllStates string
}

// A stateTab is one choice of the states that are listed.
type stateTab struct {
	Title, Link string
	Current     bool
}

func readSearchForm(req *web.Request) (searchForm, error) {
	f := searchForm{FilledForm: web.FillForm(req.HTTP.URL.Query())}
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return f, err
	}
	options := func(kind catalog.Kind) []web.Option {
		options := []web.Option{{Label: "Any"}}
		for _, definition := range view.OfKind(kind) {
			options = append(options, web.OptionsOf(definition.Head().Name)...)
		}
		return options
	}
	f.Teams, f.Sources = options(catalog.KindTeam), options(catalog.KindSource)
	for _, title := range []string{"Unresolved", "All", "Open", "Acknowledged", "Repairing", "Silenced", "Unrouted", "Resolved"} {
		tab := strings.ToLower(title)
		replaced := url.Values{"after": nil, "state": {tab}}
		// Without a state, a search from the first tab is of them all.
		if tab == unresolvedTab && f.usualTab() == unresolvedTab {
			replaced["state"] = nil
		}
		f.Tabs = append(f.Tabs, stateTab{title, listAddress(req, replaced), tab == f.tab()})
	}
	if f.tab() != allTab {
		f.InAllStates = listAddress(req, url.Values{"after": nil, "state": {allTab}})
	}
	return f, nil
}

func (f searchForm) get(name string) string { return strings.TrimSpace(f.Values.Get(name)) }

func (f searchForm) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.get(name) != "" })
}

// NamesALabel reports a search with a term that may have been meant as text.
func (f searchForm) NamesALabel() bool {
	return strings.Contains(f.get("q"), "=") && !strings.Contains(f.get("q"), `"`)
}

func (f searchForm) tab() string { return cmp.Or(strings.ToLower(f.get("state")), f.usualTab()) }

// usualTab has the resolved alerts too for those who look for something, since most alerts are.
func (f searchForm) usualTab() string {
	if f.hasAny("q", "since", "until") {
		return allTab
	}
	return unresolvedTab
}

// Filters names what is set below the search box, which is folded away so that the alerts fit a phone.
func (f searchForm) Filters() (set []string) {
	for _, filter := range [][2]string{{"severity", ""}, {"team", "team "}, {"source", "source "}, {"since", "from "}, {"until", "to "}} {
		if value := f.get(filter[0]); value != "" {
			set = append(set, filter[1]+value)
		}
	}
	if f.hasAny("mine") {
		set = append(set, "mine")
	}
	if f.hasAny("members") {
		set = append(set, "ungrouped")
	}
	if f.get("order") == protocol.NewestFirst {
		set = append(set, "newest first")
	}
	return set
}

// Narrows reports whether it leaves out any alert of its states.
func (f searchForm) Narrows() bool {
	return f.hasAny("q", "severity", "team", "source", "since", "until", "mine")
}

// Severities are the choices of one.
func (searchForm) Severities() []web.Option {
	return append([]web.Option{{Label: "Any"}}, web.OptionsOf(catalog.Severities()...)...)
}

// Orders are the choices of one.
func (searchForm) Orders() []web.Option {
	return []web.Option{{Value: protocol.WorstFirst, Label: "Worst first"}, {Value: protocol.NewestFirst, Label: "Newest first"}}
}

// Day returns the control for an end of the period. A link may give a time, which a date picker would drop.
func (f searchForm) Day(name, label string) web.Control {
	control := f.Field(name, label, "")
	if _, err := time.Parse(time.DateOnly, control.Value); err == nil || control.Value == "" {
		control.Type = "date"
	}
	return control
}

func (f searchForm) search(req *web.Request) (search alertindex.Search, err error) {
	search = alertindex.Search{Paging: req.Paging(), Order: alertindex.Worst}
	// A group has one severity and one date, which are not those of all its members.
	search.Grouping = alertindex.GroupsIf(!f.hasAny("members", "severity", "since", "until"))
	if f.get("order") == protocol.NewestFirst {
		search.Order = alertindex.Newest
	}
	switch state := alert.State(strings.ToUpper(f.tab())); {
	case f.tab() == unresolvedTab:
		search.States = alertindex.Unresolved()
	case f.tab() == allTab:
		search.States = alert.States()
	case slices.Contains(alert.States(), state):
		search.States = []alert.State{state}
	default:
		return search, fault.New(fault.Invalid, "%.40q is not a state of an alert", f.get("state"))
	}
	if search.Severities, err = catalog.ParseSeverities(f.get("severity")); err != nil {
		return search, fault.New(fault.Invalid, "%.200v", err)
	}
	if search.Since, err = readTime(req, f.get("since"), 0); err != nil {
		return search, err
	}
	if search.Until, err = readTime(req, f.get("until"), 1); err != nil {
		return search, err
	}
	owners := alerts.Owners{Team: f.get("team"), Source: f.get("source"), Mine: f.get("mine") != ""}
	search.Filter, err = req.Engine.Alerts.Narrow(req.Ctx, req.Caller, search.Filter, owners, f.get("q"))
	return search, err
}

// readTime adds days to a date alone, so that a period can include its last day.
func readTime(req *web.Request, typed string, days int) (time.Time, error) {
	if typed == "" {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, typed, req.Zone); err == nil {
		return day.AddDate(0, 0, days), nil
	}
	t, err := timeparse.ParseUntil(typed, req.Now())
	if err != nil {
		return t, fault.New(fault.Invalid, "%v", err)
	}
	return t, nil
}
