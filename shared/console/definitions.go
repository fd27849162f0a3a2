package console

import (
	"strings"

	"rouse/shared/engine/definitions"

	"rouse/shared/catalog"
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
	c.about("GET /definitions/{kind}/{name}", c.showYAML)
	for _, list := range []string{escalationsPath, schedulesPath, serversPath, reactionsPath, "/definitions/{kind}"} {
		c.about("GET "+list+"/{name}/yaml", c.showYAML)
		c.page("POST "+list+"/{name}/yaml", c.saveYAML)
		c.about("GET "+list+"/{name}/related", c.showRelated)
		c.about("GET "+list+"/{name}/diagram", c.showDiagram)
		c.about("GET "+list+"/{name}/diagram.svg", c.drawDefinition)
		c.about("GET "+list+"/{name}/delete", c.previewDelete)
		c.about("POST "+list+"/{name}/delete", c.deleteDefinition)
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
	shelf
	MayCreate bool
	Query     string
	Pager     pager
}

func (v *visit) listing(kind catalog.Kind) listing {
	return listing{shelf: shelfOf(kind), MayCreate: v.may(kind.Privilege(catalog.VerbCreate)), Query: v.field("q")}
}

// listKind returns the page of definitions that the query asks for.
func listKind[D catalog.Definition](v *visit, kind catalog.Kind) (l listing, page []D, err error) {
	if err := v.caller.NeedSomewhere(kind.Privilege(catalog.VerbView)); err != nil {
		return l, nil, err
	}
	edition, err := v.edition()
	if err != nil {
		return l, nil, err
	}
	l, next := v.listing(kind), ""
	for _, definition := range edition.OfKind(kind) {
		head := definition.Head()
		words := strings.ToLower(head.Name + "\n" + head.Application + "\n" + head.Description)
		if head.Name <= v.field("after") || !strings.Contains(words, strings.ToLower(l.Query)) {
			continue
		}
		if len(page) == pageSize {
			next = page[pageSize-1].Head().Name
			break
		}
		page = append(page, definition.(D))
	}
	l.Pager = v.pager(next)
	return l, page, nil
}

func (v *visit) edition() (definitions.View, error) {
	return v.console.engine.Definitions.View(v.ctx, v.caller)
}

func namesOf(definitions []catalog.Definition) []string {
	names := make([]string, len(definitions))
	for i, definition := range definitions {
		names[i] = definition.Head().Name
	}
	return names
}

func (c *console) listKinds(v *visit) error {
	if err := v.caller.NeedAnyKind(catalog.VerbView); err != nil {
		return err
	}
	edition, err := v.edition()
	if err != nil {
		return err
	}
	type row struct {
		shelf
		Count int
	}
	var rows []row
	for _, s := range shelves() {
		if v.may(s.Kind.Privilege(catalog.VerbView)) {
			rows = append(rows, row{s, len(edition.OfKind(s.Kind))})
		}
	}
	return v.show("Definitions", "definitions", rows)
}

// A listPage feeds the template of a kind's list.
type listPage[Row any] struct {
	listing
	Rows []Row
}

func (c *console) listDefinitions(v *visit) error {
	s, err := v.shelf()
	if err != nil {
		return err
	}
	l, rows, err := listKind[catalog.Definition](v, s.Kind)
	if err != nil {
		return err
	}
	page := listPage[definitionRow]{listing: l}
	for _, definition := range rows {
		gist := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(bodyOf(definition)), "\n", " · ")), " ")
		page.Rows = append(page.Rows, definitionRow{definition, text.CutChars(strings.NewReplacer(": · - ", ": ", " · - ", ", ").Replace(gist), maxExcerptChars)})
	}
	return v.show(l.Title, "definitions-kind", page)
}

type definitionRow struct {
	catalog.Definition
	Gist string
}

// bodyOf is a definition's YAML without its header.
func bodyOf(definition catalog.Definition) string {
	return strings.TrimPrefix(catalog.YAML(definition), catalog.YAML(definition.Head()))
}
