package console

import (
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
	"rouse/shared/text"
)

const (
	definitionsPath = "/definitions"
	// newPage cannot be a name, which starts with a letter or a digit.
	newPage = "/_new"
)

// definitionRoutes adds the pages of the catalog.
func (c *console) definitionRoutes() {
	c.page("GET /definitions", c.listKinds)
	c.page("GET /definitions/{kind}", c.listDefinitions)
	c.page("GET /definitions/{kind}"+newPage, c.newYAML)
	c.page("POST /definitions/{kind}"+newPage, c.saveYAML)
	c.definitionPage("GET /definitions/{kind}/{name}", c.showYAML)
	for _, list := range []string{escalationsPath, schedulesPath, serversPath, reactionsPath, "/definitions/{kind}"} {
		c.definitionPage("GET "+list+"/{name}/yaml", c.showYAML)
		c.page("POST "+list+"/{name}/yaml", c.saveYAML)
		c.definitionPage("GET "+list+"/{name}/related", c.showRelated)
		c.definitionPage("GET "+list+"/{name}/diagram", c.showDiagram)
		c.definitionPage("GET "+list+"/{name}/diagram.svg", c.drawDefinition)
		c.definitionPage("GET "+list+"/{name}/delete", c.previewDelete)
		c.definitionPage("POST "+list+"/{name}/delete", c.deleteDefinition)
	}
	c.escalationRoutes()
	c.scheduleRoutes()
	c.serverRoutes()
	c.reactionRoutes()
	c.processRoutes()
	c.historyRoutes()
}

// A listing is the top of a page that lists a kind.
type listing struct {
	kindPage
	MayCreate bool
	Query     string
	Pager     pager
}

func (req *request) listing(kind catalog.Kind) listing {
	return listing{kindPage: kindPageOf(kind), MayCreate: req.may(kind.Privilege(catalog.VerbCreate)), Query: req.field("q")}
}

// listKind returns the page of definitions that the query asks for.
func listKind[D catalog.Definition](req *request, kind catalog.Kind) (l listing, page []D, err error) {
	if err := req.caller.NeedSomewhere(kind.Privilege(catalog.VerbView)); err != nil {
		return l, nil, err
	}
	view, err := req.view()
	if err != nil {
		return l, nil, err
	}
	l, next := req.listing(kind), ""
	for _, definition := range view.OfKind(kind) {
		head := definition.Head()
		words := strings.ToLower(head.Name + "\n" + head.Application + "\n" + head.Description)
		if head.Name <= req.field("after") || !strings.Contains(words, strings.ToLower(l.Query)) {
			continue
		}
		if len(page) == pageSize {
			next = page[pageSize-1].Head().Name
			break
		}
		page = append(page, definition.(D))
	}
	l.Pager = req.pager(next)
	return l, page, nil
}

func (req *request) view() (definitions.View, error) {
	return req.console.engine.Definitions.View(req.ctx, req.caller)
}

func namesOf(definitions []catalog.Definition) []string {
	names := make([]string, len(definitions))
	for i, definition := range definitions {
		names[i] = definition.Head().Name
	}
	return names
}

func (c *console) listKinds(req *request) error {
	if err := req.caller.NeedAnyKind(catalog.VerbView); err != nil {
		return err
	}
	view, err := req.view()
	if err != nil {
		return err
	}
	type row struct {
		kindPage
		Count int
	}
	var rows []row
	for _, s := range kindPages() {
		if req.may(s.Kind.Privilege(catalog.VerbView)) {
			rows = append(rows, row{s, len(view.OfKind(s.Kind))})
		}
	}
	return req.show("Definitions", "definitions", rows)
}

// A listPage is the data of the template of a kind's list.
type listPage[Row any] struct {
	listing
	Rows []Row
}

func (c *console) listDefinitions(req *request) error {
	s, err := req.kindPage()
	if err != nil {
		return err
	}
	l, rows, err := listKind[catalog.Definition](req, s.Kind)
	if err != nil {
		return err
	}
	page := listPage[definitionRow]{listing: l}
	for _, definition := range rows {
		excerpt := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(bodyOf(definition)), "\n", " · ")), " ")
		page.Rows = append(page.Rows, definitionRow{definition, text.CutChars(strings.NewReplacer(": · - ", ": ", " · - ", ", ").Replace(excerpt), maxExcerptChars)})
	}
	return req.show(l.Title, "definitions-kind", page)
}

type definitionRow struct {
	catalog.Definition
	Excerpt string
}

// bodyOf is a definition's YAML without its header.
func bodyOf(definition catalog.Definition) string {
	return strings.TrimPrefix(catalog.YAML(definition), catalog.YAML(definition.Head()))
}
