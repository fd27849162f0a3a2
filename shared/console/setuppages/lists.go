// Package setuppages lists people, teams, sources, channels, heartbeats and maintenance windows, and
// has the pages on which a source, a channel and a heartbeat are tried out. Package editing has their forms.
package setuppages

import (
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// Routes adds the pages.
func Routes(site *web.Site) {
	site.Page("GET "+editing.PeoplePath, list(catalog.KindUser, "people", personOf))
	site.Page("GET "+editing.TeamsPath, list(catalog.KindTeam, "teams", itself[*catalog.Team]))
	site.Page("GET "+editing.SourcesPath, list(catalog.KindSource, "sources", itself[*catalog.Source]))
	site.Page("GET "+editing.ChannelsPath, list(catalog.KindChannel, "channels", channelOf))
	site.LivePage("GET "+editing.MaintenancePath, list(catalog.KindMaintenanceWindow, "maintenance", windowOf))
	site.LivePage("GET "+editing.HeartbeatsPath, listHeartbeats)

	editing.Page(site, "GET "+editing.SourcesPath+"/{name}", showSource)
	editing.Page(site, "POST "+editing.SourcesPath+"/{name}/keys", makeKey)
	editing.Page(site, "POST "+editing.SourcesPath+"/{name}/revoke", revokeKey)
	editing.Page(site, "POST "+editing.SourcesPath+"/{name}/test", testSource)
	editing.Page(site, "GET "+editing.ChannelsPath+"/{name}", showChannel)
	editing.Page(site, "POST "+editing.ChannelsPath+"/{name}/test", testChannel)
	editing.LivePage(site, "GET "+editing.HeartbeatsPath+"/{name}", showHeartbeat)
	editing.Page(site, "POST "+editing.HeartbeatsPath+"/{name}/rotate", rotateHeartbeat)
}

// list returns the handler of a kind's list.
func list[D catalog.Definition, Row any](kind catalog.Kind, template string, rowOf func(*web.Request, definitions.View, D) Row) web.Handler {
	return func(req *web.Request) error {
		listing, found, err := editing.ListKind[D](req, kind)
		if err != nil {
			return err
		}
		view, err := editing.ViewOf(req)
		if err != nil {
			return err
		}
		page := editing.ListPage[Row]{Listing: listing}
		for _, definition := range found {
			page.Rows = append(page.Rows, rowOf(req, view, definition))
		}
		return req.Show(listing.Title, template, page)
	}
}

func itself[D catalog.Definition](_ *web.Request, _ definitions.View, definition D) D {
	return definition
}

type person struct {
	*catalog.User
	Teams []string
	// Mute says that they are paged, and may not acknowledge.
	Mute bool
}

func personOf(_ *web.Request, view definitions.View, user *catalog.User) person {
	p := person{User: user, Mute: view.IsPagedAndCannotAcknowledge(user.Name)}
	for _, team := range view.OfKind(catalog.KindTeam) {
		if slices.Contains(team.(*catalog.Team).Members, user.Name) {
			p.Teams = append(p.Teams, team.Head().Name)
		}
	}
	return p
}

type window struct {
	*catalog.MaintenanceWindow
	// From and To are of the occurrence that is under way or, if none is, of the next.
	From, To time.Time
	InForce  bool
}

func windowOf(req *web.Request, _ definitions.View, defined *catalog.MaintenanceWindow) window {
	w := window{MaintenanceWindow: defined, InForce: defined.During.Contains(req.Now().In(defined.Zone()))}
	if w.InForce {
		w.From, w.To = defined.Occurrence(req.Now())
	} else {
		w.From = defined.NextStart(req.Now())
	}
	return w
}

// scheme is the part of a URL that says which service it is of.
func scheme(address string) string {
	before, _, _ := strings.Cut(address, ":")
	return before
}
