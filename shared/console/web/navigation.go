package web

import (
	"slices"
	"strings"
	"sync"

	"rouse/shared/catalog"
)

type navigationGroup struct {
	Title    string
	Sections []section
}

// A section is an entry of the navigation, and all the pages below its path.
type section struct {
	Title, Path string
	Current     bool
	// needs holds privileges of which any one shows the section; none shows it to all.
	needs []catalog.Privilege
}

// sections is made once, since every request of the API passes it too.
var sections = sync.OnceValue(func() []navigationGroup {
	viewing := func(kinds ...catalog.Kind) (privileges []catalog.Privilege) {
		for _, kind := range kinds {
			privileges = append(privileges, kind.Privilege(catalog.VerbView))
		}
		return privileges
	}
	return []navigationGroup{
		{"Now", []section{
			{Title: "Overview", Path: "/"},
			{Title: "Alerts", Path: "/alerts", needs: []catalog.Privilege{catalog.AlertView}},
			{Title: "Silences", Path: "/silences", needs: []catalog.Privilege{catalog.SilenceView}},
			{Title: "Report", Path: "/report", needs: []catalog.Privilege{catalog.AlertView}},
			{Title: "My page", Path: "/me"},
		}},
		{"Fleet", []section{
			{Title: "Checks", Path: "/checks", needs: viewing(catalog.KindServer)},
			{Title: "Servers", Path: "/servers", needs: viewing(catalog.KindServer)},
			{Title: "Processes", Path: "/processes", needs: []catalog.Privilege{catalog.ProcessView}},
			{Title: "Queues", Path: "/queues", needs: append(viewing(catalog.KindQueue), catalog.ProcessView, catalog.SessionOpen)},
			{Title: "Sessions", Path: "/sessions", needs: []catalog.Privilege{catalog.SessionView, catalog.EngineView}},
		}},
		{"Set-up", []section{
			{Title: "People", Path: "/people", needs: viewing(catalog.KindUser)},
			{Title: "Teams", Path: "/teams", needs: viewing(catalog.KindTeam)},
			{Title: "Schedules", Path: "/schedules", needs: viewing(catalog.KindSchedule)},
			{Title: "Escalations", Path: "/escalations", needs: viewing(catalog.KindEscalation)},
			{Title: "Sources", Path: "/sources", needs: viewing(catalog.KindSource)},
			{Title: "Channels", Path: "/channels", needs: viewing(catalog.KindChannel)},
			{Title: "Heartbeats", Path: "/heartbeats", needs: viewing(catalog.KindHeartbeat)},
			{Title: "Maintenance", Path: "/maintenance", needs: viewing(catalog.KindMaintenanceWindow)},
			{Title: "Reactions", Path: "/reactions", needs: viewing(catalog.KindProcess)},
			{Title: "Definitions", Path: "/definitions", needs: viewing(catalog.Kinds()...)},
			{Title: "History", Path: "/history", needs: viewing(catalog.Kinds()...)},
		}},
	}
})

// SectionOf returns the path of the section that holds a page, or "".
func SectionOf(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if first == "tasks" {
		return "/queues"
	}
	for _, group := range sections() {
		if slices.ContainsFunc(group.Sections, func(s section) bool { return s.Path == "/"+first }) {
			return "/" + first
		}
	}
	return ""
}

func (req *Request) navigation() (groups []navigationGroup) {
	current := SectionOf(req.HTTP.URL.Path)
	for _, group := range sections() {
		shown := navigationGroup{Title: group.Title}
		for _, s := range group.Sections {
			s.Current = s.Path == current
			if len(s.needs) == 0 || slices.ContainsFunc(s.needs, req.May) {
				shown.Sections = append(shown.Sections, s)
			}
		}
		if len(shown.Sections) > 0 {
			groups = append(groups, shown)
		}
	}
	return groups
}
