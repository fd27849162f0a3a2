package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"rouse/shared/engine/definitions"

	"rouse/shared/catalog"
)

type tab struct {
	Title, Path string
	Current     bool
}

// A subject is the definition that a page is about. It feeds the template "subject".
type subject struct {
	*catalog.Header
	Shelf                         shelf
	Home                          string
	Tabs                          []tab
	MayEdit, MayCreate, MayDelete bool
	definition                    catalog.Definition
	edition                       definitions.View
}

// Revision is the one that a form on the page starts from.
func (s *subject) Revision() int { return s.edition.Revision() }

// about adds a route whose path names a definition.
func (c *console) about(pattern string, handle func(*visit, *subject) error) {
	c.page(pattern, func(v *visit) error {
		s, err := v.subject()
		if err != nil {
			return err
		}
		return handle(v, s)
	})
}

func (v *visit) subject() (*subject, error) {
	shelf, err := v.shelf()
	if err != nil {
		return nil, err
	}
	s := &subject{Shelf: shelf}
	if s.edition, err = v.edition(); err != nil {
		return nil, err
	}
	if s.definition, err = s.edition.Get(catalog.Ref{Kind: shelf.Kind, Name: v.r.PathValue("name")}); err != nil {
		return nil, err
	}
	s.Header = s.definition.Head()
	s.Home = homeOf(s.Ref())
	s.MayEdit, s.MayCreate, s.MayDelete = v.mayDo(catalog.VerbEdit, s), v.may(s.Kind.Privilege(catalog.VerbCreate)), v.mayDo(catalog.VerbDelete, s)
	s.Tabs = shelf.tabsOf(s.Home, v.r.URL.Path)
	return s, nil
}

func (v *visit) mayDo(verb catalog.Verb, definition catalog.Definition) bool {
	head := definition.Head()
	return v.caller.Has(head.Kind.Privilege(verb), head.Application)
}

func (s shelf) tabsOf(home, path string) []tab {
	links, yaml := []tab{{Title: "Related Objects", Path: "/related"}, {Title: "Show diagram", Path: "/diagram"}}, []tab{{Title: "YAML", Path: "/yaml"}}
	tabs := slices.Concat(yaml, links)
	if s.tabs != nil {
		tabs = slices.Concat(s.tabs[:1], links, s.tabs[1:], yaml)
	}
	current := 0
	for i := range tabs {
		tabs[i].Path = home + tabs[i].Path
		if strings.HasPrefix(path, tabs[i].Path) {
			current = i
		}
	}
	tabs[current].Current = true
	return tabs
}

// A relation is the definition at the other end of a link.
type relation struct {
	catalog.Ref
	Field        string
	ByExpression bool
}

// Home is its page.
func (r relation) Home() string { return homeOf(r.Ref) }

func (c *console) relations(v *visit, s *subject) (refersTo, referredToBy []relation, err error) {
	related, err := c.engine.Definitions.Related(v.ctx, v.caller, s.Ref())
	for _, link := range related.RefersTo {
		refersTo = append(refersTo, relation{link.To, link.Field, link.ByExpression})
	}
	for _, link := range related.ReferredToBy {
		referredToBy = append(referredToBy, relation{link.From, link.Field, link.ByExpression})
	}
	return refersTo, referredToBy, err
}

func (c *console) showRelated(v *visit, s *subject) (err error) {
	page := struct {
		Subject                *subject
		RefersTo, ReferredToBy []relation
	}{Subject: s}
	if page.RefersTo, page.ReferredToBy, err = c.relations(v, s); err != nil {
		return err
	}
	return v.show(s.Name+": Related Objects", "definition-related", page)
}

func (c *console) showDiagram(v *visit, s *subject) error {
	return v.show(s.Name+": diagram", "definition-diagram", s)
}

func (c *console) drawDefinition(v *visit, s *subject) error {
	graph, err := c.engine.Definitions.Diagram(v.ctx, v.caller, s.Ref())
	if err != nil {
		return err
	}
	return v.draw(graph)
}

type deletePage struct {
	Subject *subject
	setback
	// Blocked says that the delete would be refused, perhaps for the Blockers.
	Blocked  bool
	Blockers []relation
}

func (c *console) previewDelete(v *visit, s *subject) error {
	return c.offerDelete(v, deletePage{Subject: s})
}

func (c *console) offerDelete(v *visit, page deletePage) error {
	s := page.Subject
	revised, err := c.engine.Definitions.DeleteFrom(v.ctx, v.caller, definitions.Basis{Revision: s.Revision(), Preview: true}, s.Ref())
	page.Warnings, page.Blocked = revised.Warnings, err != nil
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		_, referrers, err := c.relations(v, s)
		if err != nil {
			return err
		}
		page.Blockers = slices.DeleteFunc(referrers, func(r relation) bool { return r.ByExpression || r.Ref == s.Ref() })
		page.Refusal = &refusal{Status: http.StatusOK, Lines: []string{s.Name + " cannot be deleted while others refer to it."}}
		for _, mistake := range mistakes {
			if !slices.ContainsFunc(page.Blockers, func(r relation) bool { return r.Ref == mistake.Ref }) {
				page.Refusal.Lines = append(page.Refusal.Lines, sentence(mistake.Text()))
			}
		}
	} else if err != nil {
		page.Refusal = v.explain(err)
	}
	if page.Blocked && v.r.Method == http.MethodPost && page.Refusal.Status == http.StatusOK {
		page.Refusal.Status = http.StatusConflict
	}
	return v.showAs(page.status(), "Delete "+s.Name, "definition-delete", page)
}

func (c *console) deleteDefinition(v *visit, s *subject) error {
	basis, err := v.basis()
	if err == nil {
		_, err = c.engine.Definitions.DeleteFrom(v.ctx, v.caller, basis, s.Ref())
	}
	if err != nil {
		return c.offerDelete(v, deletePage{Subject: s, setback: v.setback(err)})
	}
	return v.done(s.Shelf.Path, "Deleted %s.", s.Ref())
}
