package editing

import (
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/text"
)

const (
	spareLines = 3
	// maxGutter bounds the page that comes back for a text of nothing but line ends.
	maxGutter       = 20_000
	maxExcerptChars = 200
)

type yamlPage struct {
	Editor
	Text string
}

// A placedProblem is a problem with the line that it is about, if any.
type placedProblem struct {
	catalog.Problem
	Excerpt string
}

// Mistakes are the errors in the text.
func (p yamlPage) Mistakes() (placed []placedProblem) {
	lines := strings.Split(p.Text, "\n")
	for _, mistake := range p.Editor.Mistakes {
		one := placedProblem{Problem: mistake}
		if mistake.Line > 0 && mistake.Line <= len(lines) {
			one.Excerpt = text.CutChars(lines[mistake.Line-1], maxExcerptChars)
		}
		placed = append(placed, one)
	}
	return placed
}

type gutterLine struct {
	Number int
	Marked bool
}

// Gutter numbers the lines of the editor.
func (p yamlPage) Gutter() []gutterLine {
	lines := make([]gutterLine, min(strings.Count(p.Text, "\n")+spareLines, maxGutter))
	for i := range lines {
		lines[i] = gutterLine{i + 1, slices.ContainsFunc(p.Editor.Mistakes, func(m catalog.Problem) bool { return m.Line == i+1 })}
	}
	return lines
}

func showYAML(req *web.Request, s *Subject) error {
	page := yamlPage{Editor: Editor{Subject: s, KindPage: s.KindPage, Action: s.Home + "/yaml", Revision: s.Revision()}, Text: catalog.YAML(s.Definition)}
	return req.Show(s.Name, "definition-yaml", page)
}

// NewEditor returns one for a new definition, and the one to duplicate if the query names it.
func NewEditor(req *web.Request) (e Editor, view definitions.View, original catalog.Definition, err error) {
	if e.KindPage, err = askedKindPage(req); err != nil {
		return e, view, nil, err
	}
	if err := req.Caller.NeedSomewhere(e.KindPage.Kind.Privilege(catalog.VerbCreate)); err != nil {
		return e, view, nil, err
	}
	if view, err = ViewOf(req); err != nil {
		return e, view, nil, err
	}
	e.Action, e.Revision = req.HTTP.URL.Path, view.Revision()
	if req.Field("from") != "" {
		original, err = view.Get(catalog.Ref{Kind: e.KindPage.Kind, Name: req.Field("from")})
	}
	return e, view, original, err
}

// CopySuffix ends the name that a duplicate is offered.
const CopySuffix = "-copy"

func newYAML(req *web.Request) error {
	e, _, original, err := NewEditor(req)
	if err != nil {
		return err
	}
	definition := starter(req, e.KindPage.Kind)
	head := definition.Head()
	if original != nil {
		definition, *head = original, *original.Head()
		head.Name += CopySuffix
	}
	body := bodyOf(definition)
	top := catalog.YAML(head)
	if head.Name == "" {
		top = strings.Replace(top, "\n", "\nname: \n", 1)
	}
	return req.Show(e.Title(), "definition-yaml", yamlPage{Editor: e, Text: top + body})
}

// UsualApplication is the first in which the caller may create the kind, or none if they may in all.
func UsualApplication(req *web.Request, kind catalog.Kind) string {
	if applications := req.Caller.Applications(kind.Privilege(catalog.VerbCreate)); len(applications) > 0 {
		return applications[0]
	}
	return ""
}

func saveYAML(req *web.Request) error {
	kind, err := askedKindPage(req)
	if err != nil {
		return err
	}
	page := yamlPage{Editor: Editor{KindPage: kind}, Text: req.Text("yaml")}
	draft := definitions.Draft{Files: []catalog.File{{Name: "YAML", Content: page.Text}}}
	if name := req.HTTP.PathValue("name"); name != "" {
		draft.Opened = []catalog.Ref{{Kind: kind.Kind, Name: name}}
	}
	revised, saved := page.Save(req, draft)
	if saved {
		return ReportSaved(req, whereAfter(draft, revised), revised)
	}
	page.Reopen(req, kind.NewYAMLPath())
	return req.ShowAs(page.Status(), page.Title(), "definition-yaml", page)
}

func whereAfter(draft definitions.Draft, revised definitions.Revised) string {
	if len(draft.Opened) > 0 {
		return HomeOf(draft.Opened[0]) + "/yaml"
	}
	for _, change := range revised.Changes {
		if change.After != nil {
			return HomeOf(change.Ref)
		}
	}
	return "/"
}
