package editing

import (
	"net/url"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/text"
)

const (
	definitionsPath = "/definitions"
	anyKindPath     = definitionsPath + "/{kind}"
	// NewPage cannot be a name, which starts with a letter or a digit.
	NewPage = "/_new"
)

// Routes adds the pages of the catalog.
func Routes(site *web.Site) {
	site.Page("GET /definitions", listKinds)
	site.Page("GET "+anyKindPath, listDefinitions)
	Page(site, "GET "+anyKindPath+"/{name}", showHome)
	for _, list := range []string{PeoplePath, TeamsPath, MaintenancePath} {
		Page(site, "GET "+list+"/{name}", showForm)
	}
	lists := []string{anyKindPath}
	for _, kind := range kindPages() {
		if kind.InNavigation() {
			lists = append(lists, kind.Path)
		}
	}
	for _, list := range lists {
		// A chain and a schedule have editors of their own.
		if list != EscalationsPath && list != SchedulesPath {
			site.Page("GET "+list+NewPage, newForm)
			site.Page("POST "+list+NewPage, saveForm)
			Page(site, "GET "+list+"/{name}/edit", showForm)
			site.Page("POST "+list+"/{name}/edit", saveForm)
		}
		site.Page("GET "+list+NewPage+"/yaml", newYAML)
		site.Page("POST "+list+NewPage+"/yaml", saveYAML)
		Page(site, "GET "+list+"/{name}/yaml", showYAML)
		site.Page("POST "+list+"/{name}/yaml", saveYAML)
		Page(site, "GET "+list+"/{name}/related", showRelated)
		Page(site, "GET "+list+"/{name}/diagram", showDiagram)
		Page(site, "GET "+list+"/{name}/diagram.svg", drawDefinition)
		Page(site, "GET "+list+"/{name}/rename", offerRename)
		Page(site, "POST "+list+"/{name}/rename", rename)
		Page(site, "GET "+list+"/{name}/delete", previewDelete)
		Page(site, "POST "+list+"/{name}/delete", deleteDefinition)
	}
}

// showHome leads to the kind's own pages, if it has any.
func showHome(req *web.Request, s *Subject) error {
	if s.KindPage.InNavigation() {
		return req.Redirect(s.Home)
	}
	return showForm(req, s)
}

// A Listing is the top of a page that lists a kind.
type Listing struct {
	KindPage
	MayCreate bool
	Query     string
	Pager     web.Pager
}

func listingOf(req *web.Request, kind catalog.Kind) Listing {
	return Listing{KindPage: KindPageOf(kind), MayCreate: req.May(kind.Privilege(catalog.VerbCreate)), Query: req.Field("q")}
}

// ListKind returns the page of definitions that the query asks for.
func ListKind[D catalog.Definition](req *web.Request, kind catalog.Kind) (l Listing, page []D, err error) {
	if err := req.Caller.NeedSomewhere(kind.Privilege(catalog.VerbView)); err != nil {
		return l, nil, err
	}
	view, err := ViewOf(req)
	if err != nil {
		return l, nil, err
	}
	l, next := listingOf(req, kind), ""
	for _, definition := range view.OfKind(kind) {
		head := definition.Head()
		words := strings.ToLower(head.Name + "\n" + head.Application + "\n" + head.Description)
		if head.Name <= req.Field("after") || !strings.Contains(words, strings.ToLower(l.Query)) {
			continue
		}
		if len(page) == web.PageSize {
			next = page[web.PageSize-1].Head().Name
			break
		}
		page = append(page, definition.(D))
	}
	l.Pager = req.Pager(next)
	return l, page, nil
}

// ViewOf returns the catalog as the caller may see it.
func ViewOf(req *web.Request) (definitions.View, error) {
	return req.Engine.Definitions.View(req.Ctx, req.Caller)
}

// NamesOf returns the names of some definitions.
func NamesOf(definitions []catalog.Definition) []string {
	names := make([]string, len(definitions))
	for i, definition := range definitions {
		names[i] = definition.Head().Name
	}
	return names
}

func listKinds(req *web.Request) error {
	if err := req.Caller.NeedAnyKind(catalog.VerbView); err != nil {
		return err
	}
	view, err := ViewOf(req)
	if err != nil {
		return err
	}
	type row struct {
		KindPage
		Count int
	}
	var rows []row
	for _, s := range kindPages() {
		if req.May(s.Kind.Privilege(catalog.VerbView)) {
			rows = append(rows, row{s, len(view.OfKind(s.Kind))})
		}
	}
	return req.Show("Definitions", "definitions", rows)
}

// A ListPage is the data of the template of a kind's list.
type ListPage[Row any] struct {
	Listing
	Rows []Row
}

func listDefinitions(req *web.Request) error {
	s, err := askedKindPage(req)
	if err != nil {
		return err
	}
	if s.InNavigation() {
		return req.Redirect((&url.URL{Path: s.Path, RawQuery: req.HTTP.URL.RawQuery}).String())
	}
	l, rows, err := ListKind[catalog.Definition](req, s.Kind)
	if err != nil {
		return err
	}
	page := ListPage[definitionRow]{Listing: l}
	for _, definition := range rows {
		excerpt := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(bodyOf(definition)), "\n", " · ")), " ")
		page.Rows = append(page.Rows, definitionRow{definition, text.CutChars(strings.NewReplacer(": · - ", ": ", " · - ", ", ").Replace(excerpt), maxExcerptChars)})
	}
	return req.Show(l.Title, "definitions-kind", page)
}

type definitionRow struct {
	catalog.Definition
	Excerpt string
}

// bodyOf is a definition's YAML without its header.
func bodyOf(definition catalog.Definition) string {
	return strings.TrimPrefix(catalog.YAML(definition), catalog.YAML(definition.Head()))
}
