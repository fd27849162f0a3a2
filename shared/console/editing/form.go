package editing

import (
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/forms"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// SaveForms is Save for a draft that also holds the definitions of some forms. If saved is false,
// the editor and the forms are ready to be shown again, with each mistake beside its field.
func (e *Editor) SaveForms(req *web.Request, draft definitions.Draft, sent ...*forms.Form) (revised definitions.Revised, saved bool) {
	basis, _ := BasisOf(req) // Save refuses a form without one.
	e.Revision = basis.Revision
	if forms.Rearranging(req) {
		return revised, false
	}
	checked := true
	for _, form := range sent {
		checked = form.Check() && checked
		draft.Files = append(slices.Clip(draft.Files), form.File())
		draft.Secrets = append(slices.Clip(draft.Secrets), form.Secrets()...)
	}
	if checked {
		revised, saved = e.Save(req, draft)
	} else {
		// The other mistakes are shown in the same answer.
		draft.Basis = definitions.Basis{Revision: e.Revision, Preview: true}
		_, err := req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, draft)
		if err == nil {
			err = catalog.Problems{}
		}
		e.refuse(req, err)
	}
	for _, form := range sent {
		e.Mistakes, e.Warnings = form.Mark(e.Mistakes), form.Reword(e.Warnings)
	}
	for _, mistake := range e.Mistakes {
		e.Refusal.Lines = append(e.Refusal.Lines, web.Sentence(mistake.Text()))
	}
	return revised, saved
}

// A FormPage is an editor with the form of one definition.
type FormPage struct {
	Editor
	Form *forms.Form
	// View is the catalog as it is now.
	View definitions.View
}

// ReadOnly reports whether the reader may only look.
func (p FormPage) ReadOnly() bool { return p.Subject != nil && !p.Subject.MayEdit && p.Refusal == nil }

// Back is the page that Cancel leads to.
func (p FormPage) Back() string {
	if p.Subject == nil {
		return p.KindPage.Path
	}
	return p.Subject.Home
}

// FormOf returns the page that edits a definition. It posts to the definition's /edit.
func FormOf(req *web.Request, s *Subject) FormPage {
	e := Editor{Subject: s, KindPage: s.KindPage, Action: strings.TrimSuffix(req.HTTP.URL.Path, editTab.Path) + editTab.Path, Revision: s.Revision()}
	return FormPage{e, forms.Of(req, s.View, s.Definition, "").Hide("name"), s.View}
}

// NewForm returns the page that makes a definition of the path's kind, or a copy of the one that the query names.
func NewForm(req *web.Request) (FormPage, error) {
	e, view, original, err := NewEditor(req)
	if err != nil {
		return FormPage{}, err
	}
	if original == nil {
		return FormPage{e, forms.Of(req, view, starter(req, e.KindPage.Kind), ""), view}, nil
	}
	form := forms.Of(req, view, original, "")
	form.Set("name", original.Head().Name+CopySuffix)
	return FormPage{e, form, view}, nil
}

// SubmitForm handles the POST of a page from FormOf or NewForm. If saved is false, the page is to be shown with its Status.
func SubmitForm(req *web.Request) (page FormPage, revised definitions.Revised, saved bool, err error) {
	if page.KindPage, err = askedKindPage(req); err != nil {
		return page, revised, false, err
	}
	if page.View, err = ViewOf(req); err != nil {
		return page, revised, false, err
	}
	var draft definitions.Draft
	page.Form = forms.Sent(req, page.View, page.KindPage.Kind, "")
	if name := req.HTTP.PathValue("name"); name != "" {
		page.Form.Set("name", name)
		draft.Opened = []catalog.Ref{page.Form.Ref()}
	}
	if revised, saved = page.SaveForms(req, draft, page.Form); !saved {
		page.Reopen(req, page.KindPage.NewPath())
	}
	if page.Subject != nil {
		page.Form.Hide("name")
	}
	return page, revised, saved, nil
}

func showForm(req *web.Request, s *Subject) error {
	return req.Show(s.Name, "definition-form", FormOf(req, s))
}

func newForm(req *web.Request) error {
	page, err := NewForm(req)
	if err != nil {
		return err
	}
	return req.Show(page.Title(), "definition-form", page)
}

func saveForm(req *web.Request) error {
	page, revised, saved, err := SubmitForm(req)
	switch {
	case err != nil:
		return err
	case saved:
		return ReportSaved(req, HomeOf(page.Form.Ref()), revised)
	}
	return req.ShowAs(page.Status(), page.Title(), "definition-form", page)
}
