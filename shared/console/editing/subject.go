package editing

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

type tab struct {
	Title, Path string
	Current     bool
}

// A Subject is the definition that a page is about. It is the data of the template "subject".
type Subject struct {
	*catalog.Header
	KindPage                      KindPage
	Home                          string
	Tabs                          []tab
	MayEdit, MayCreate, MayDelete bool
	Definition                    catalog.Definition
	View                          definitions.View
}

// Revision is the one that a form on the page starts from.
func (s *Subject) Revision() int { return s.View.Revision() }

// MayRename reports whether the caller may try to. The settings have only one name.
func (s *Subject) MayRename() bool {
	return s.MayCreate && s.MayDelete && s.Kind != catalog.KindSettings
}

// A Handler answers a request about one definition.
type Handler func(*web.Request, *Subject) error

func (handle Handler) withSubject(req *web.Request) error {
	s, err := subjectOf(req)
	if err == nil {
		return handle(req, s)
	}
	if renamed, path := renamedSubject(req); renamed != nil && req.HTTP.Method == http.MethodGet {
		return req.Redirect(path)
	}
	return err
}

// renamedSubject returns the definition that had the path's name, and the same path with its name
// now. It returns nil if there is none that the caller may view.
func renamedSubject(req *web.Request) (*Subject, string) {
	kind, err := askedKindPage(req)
	view, failure := ViewOf(req)
	if err != nil || failure != nil {
		return nil, ""
	}
	name := req.HTTP.PathValue("name")
	s, _ := subjectNamed(req, view.Current(catalog.Ref{Kind: kind.Kind, Name: name}).Name)
	if s == nil {
		return nil, ""
	}
	_, rest, _ := strings.Cut(req.HTTP.Pattern, "{name}")
	return s, s.Home + rest
}

// Page adds a route whose path names a definition.
func Page(site *web.Site, pattern string, handle Handler) { site.Page(pattern, handle.withSubject) }

// LivePage is Page for one that keeps itself up to date.
func LivePage(site *web.Site, pattern string, handle Handler) {
	site.LivePage(pattern, handle.withSubject)
}

func subjectOf(req *web.Request) (*Subject, error) {
	return subjectNamed(req, req.HTTP.PathValue("name"))
}

func subjectNamed(req *web.Request, name string) (*Subject, error) {
	kind, err := askedKindPage(req)
	if err != nil {
		return nil, err
	}
	s := &Subject{KindPage: kind}
	if s.View, err = ViewOf(req); err != nil {
		return nil, err
	}
	if s.Definition, err = s.View.Get(catalog.Ref{Kind: kind.Kind, Name: name}); err != nil {
		return nil, err
	}
	s.Header = s.Definition.Head()
	s.Home = HomeOf(s.Ref())
	s.MayEdit, s.MayCreate, s.MayDelete = MayDo(req, catalog.VerbEdit, s), req.May(s.Kind.Privilege(catalog.VerbCreate)), MayDo(req, catalog.VerbDelete, s)
	s.Tabs = kind.tabsOf(s.Home, req.HTTP.URL.Path)
	return s, nil
}

// MayDo reports whether the caller has the privilege for a verb on a definition.
func MayDo(req *web.Request, verb catalog.Verb, definition catalog.Definition) bool {
	head := definition.Head()
	return req.Caller.Has(head.Kind.Privilege(verb), head.Application)
}

func (s KindPage) tabsOf(home, path string) []tab {
	own := s.tabs
	if own == nil {
		own = []tab{{Title: editTab.Title}}
	}
	tabs := slices.Concat(own, []tab{{Title: "Related Objects", Path: "/related"}, {Title: "Show diagram", Path: "/diagram"}, {Title: "YAML", Path: "/yaml"}})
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
func (r relation) Home() string { return HomeOf(r.Ref) }

func relationsOf(req *web.Request, s *Subject) (refersTo, referredToBy []relation, err error) {
	related, err := req.Engine.Definitions.Related(req.Ctx, req.Caller, s.Ref())
	for _, link := range related.RefersTo {
		refersTo = append(refersTo, relation{link.To, link.Field, link.ByExpression})
	}
	for _, link := range related.ReferredToBy {
		referredToBy = append(referredToBy, relation{link.From, link.Field, link.ByExpression})
	}
	return refersTo, referredToBy, err
}

func showRelated(req *web.Request, s *Subject) (err error) {
	page := struct {
		Subject                *Subject
		RefersTo, ReferredToBy []relation
	}{Subject: s}
	if page.RefersTo, page.ReferredToBy, err = relationsOf(req, s); err != nil {
		return err
	}
	return req.Show(s.Name+": Related Objects", "definition-related", page)
}

func showDiagram(req *web.Request, s *Subject) error {
	return req.Show(s.Name+": diagram", "definition-diagram", s)
}

func drawDefinition(req *web.Request, s *Subject) error {
	graph, err := req.Engine.Definitions.Diagram(req.Ctx, req.Caller, s.Ref())
	if err != nil {
		return err
	}
	return req.Draw(graph)
}

type deletePage struct {
	Subject *Subject
	Feedback
	// Blocked says that the delete would be refused, perhaps for the Blockers.
	Blocked  bool
	Blockers []relation
}

func previewDelete(req *web.Request, s *Subject) error {
	return offerDelete(req, deletePage{Subject: s})
}

func offerDelete(req *web.Request, page deletePage) error {
	s := page.Subject
	revised, err := req.Engine.Definitions.DeleteFrom(req.Ctx, req.Caller, definitions.Basis{Revision: s.Revision(), Preview: true}, s.Ref())
	page.Foresee(revised)
	page.Blocked = err != nil
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		_, referrers, err := relationsOf(req, s)
		if err != nil {
			return err
		}
		page.Blockers = slices.DeleteFunc(referrers, func(r relation) bool { return r.Ref == s.Ref() })
		page.Refusal = &web.Refusal{Status: http.StatusOK, Lines: []string{s.Name + " cannot be deleted while others refer to it."}}
		for _, mistake := range mistakes {
			if !slices.ContainsFunc(page.Blockers, func(r relation) bool { return r.Ref == mistake.Ref }) {
				page.Refusal.Lines = append(page.Refusal.Lines, web.Sentence(mistake.Text()))
			}
		}
	} else if err != nil {
		page.Refusal = req.Explain(err)
	}
	if page.Blocked && req.HTTP.Method == http.MethodPost && page.Refusal.Status == http.StatusOK {
		page.Refusal.Status = http.StatusConflict
	}
	return req.ShowAs(page.Status(), "Delete "+s.Name, "definition-delete", page)
}

func deleteDefinition(req *web.Request, s *Subject) error {
	basis, err := BasisOf(req)
	if err == nil {
		_, err = req.Engine.Definitions.DeleteFrom(req.Ctx, req.Caller, basis, s.Ref())
	}
	if err != nil {
		return offerDelete(req, deletePage{Subject: s, Feedback: FeedbackOf(req, err)})
	}
	return req.Done(s.KindPage.Path, "Deleted %s. History can bring it back.", s.Ref())
}
