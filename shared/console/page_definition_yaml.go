package console

import (
	"slices"
	"strings"

	"rouse/shared/catalog"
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
	editor
	Text string
	// Preview is what saving would change, if that was asked.
	Previewed bool
	Preview   []diff
}

// A placedProblem is a problem with the line that it is about, if any.
type placedProblem struct {
	catalog.Problem
	Excerpt string
}

// Mistakes are the errors in the text.
func (p yamlPage) Mistakes() (placed []placedProblem) {
	lines := strings.Split(p.Text, "\n")
	for _, mistake := range p.mistakes {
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
		lines[i] = gutterLine{i + 1, slices.ContainsFunc(p.mistakes, func(m catalog.Problem) bool { return m.Line == i+1 })}
	}
	return lines
}

func (c *console) showYAML(req *request, s *subject) error {
	page := yamlPage{editor: editor{Subject: s, KindPage: s.KindPage, Action: s.Home + "/yaml", Revision: s.Revision()}, Text: catalog.YAML(s.definition)}
	return req.show(s.Name, "definition-yaml", page)
}

// newEditor returns one for a new definition, and the one to duplicate if the query names it.
func (req *request) newEditor() (e editor, view definitions.View, original catalog.Definition, err error) {
	if e.KindPage, err = req.kindPage(); err != nil {
		return e, view, nil, err
	}
	if err := req.caller.NeedSomewhere(e.KindPage.Kind.Privilege(catalog.VerbCreate)); err != nil {
		return e, view, nil, err
	}
	if view, err = req.view(); err != nil {
		return e, view, nil, err
	}
	e.Action, e.Revision = req.r.URL.Path, view.Revision()
	if req.field("from") != "" {
		original, err = view.Get(catalog.Ref{Kind: e.KindPage.Kind, Name: req.field("from")})
	}
	return e, view, original, err
}

const copySuffix = "-copy"

func (c *console) newYAML(req *request) error {
	e, _, original, err := req.newEditor()
	if err != nil {
		return err
	}
	head := &catalog.Header{Kind: e.KindPage.Kind, Application: req.usualApplication(e.KindPage.Kind)}
	body := e.KindPage.starter
	if original != nil {
		*head = *original.Head()
		head.Name, body = head.Name+copySuffix, bodyOf(original)
	} else if head.Kind == catalog.KindSettings {
		head.Name = "default"
	}
	top := catalog.YAML(head)
	if head.Name == "" {
		top = strings.Replace(top, "\n", "\nname: \n", 1)
	}
	return req.show(e.Title(), "definition-yaml", yamlPage{editor: e, Text: top + body})
}

// usualApplication is the first in which the caller may create the kind, or none if they may in all.
func (req *request) usualApplication(kind catalog.Kind) string {
	if applications := req.caller.Applications(kind.Privilege(catalog.VerbCreate)); len(applications) > 0 {
		return applications[0]
	}
	return ""
}

func (c *console) saveYAML(req *request) error {
	kindPage, err := req.kindPage()
	if err != nil {
		return err
	}
	page := yamlPage{editor: editor{KindPage: kindPage}, Text: req.text("yaml")}
	draft := definitions.Draft{Files: []catalog.File{{Name: "YAML", Content: page.Text}}}
	if name := req.r.PathValue("name"); name != "" {
		draft.Opened = []catalog.Ref{{Kind: kindPage.Kind, Name: name}}
	}
	revised, saved := page.save(req, draft)
	if saved {
		return req.saved(whereAfter(draft, revised), revised)
	}
	page.reopen(req, kindPage.newYAMLPath())
	page.Previewed, page.Preview = page.Refusal == nil, diffs(revised.Changes)
	return req.showAs(page.status(), page.Title(), "definition-yaml", page)
}

func whereAfter(draft definitions.Draft, revised definitions.Revised) string {
	if len(draft.Opened) > 0 {
		return homeOf(draft.Opened[0]) + "/yaml"
	}
	for _, change := range revised.Changes {
		if change.After != nil {
			return homeOf(change.Ref)
		}
	}
	return "/"
}
