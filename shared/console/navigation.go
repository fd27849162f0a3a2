package console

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
			{Title: "Processes", Path: "/processes", needs: []catalog.Privilege{catalog.ProcessView}},
			{Title: "Sessions", Path: "/sessions", needs: []catalog.Privilege{catalog.SessionView, catalog.EngineView}},
		}},
		{"Set-up", []section{
			{Title: "Escalations", Path: "/escalations", needs: viewing(catalog.KindEscalation)},
			{Title: "Schedules", Path: "/schedules", needs: viewing(catalog.KindSchedule)},
			{Title: "Servers", Path: "/servers", needs: viewing(catalog.KindServer)},
			{Title: "Reactions", Path: "/reactions", needs: viewing(catalog.KindProcess)},
			{Title: "Definitions", Path: "/definitions", needs: viewing(catalog.Kinds()...)},
			{Title: "History", Path: "/history", needs: viewing(catalog.Kinds()...)},
		}},
	}
})

// sectionOf returns the path of the section that holds a page, or "".
func sectionOf(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	for _, group := range sections() {
		if slices.ContainsFunc(group.Sections, func(s section) bool { return s.Path == "/"+first }) {
			return "/" + first
		}
	}
	return ""
}

func (req *request) navigation() (groups []navigationGroup) {
	current := sectionOf(req.r.URL.Path)
	for _, group := range sections() {
		shown := navigationGroup{Title: group.Title}
		for _, s := range group.Sections {
			s.Current = s.Path == current
			if len(s.needs) == 0 || slices.ContainsFunc(s.needs, req.may) {
				shown.Sections = append(shown.Sections, s)
			}
		}
		if len(shown.Sections) > 0 {
			groups = append(groups, shown)
		}
	}
	return groups
}
