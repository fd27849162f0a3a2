package schedulepages

import (
	"cmp"
	"errors"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/schedules"
	"rouse/shared/oncall"
)

type editorPage struct {
	editing.FormPage
	// Calendar is that of what is typed, or nil if that has mistakes.
	Calendar *calendar
	// Notes are those mistakes, or else what would never be used.
	Notes catalog.Problems
	Week  web.Control
}

func newSchedule(req *web.Request) error {
	page, err := editing.NewForm(req)
	if err != nil {
		return err
	}
	return showEditor(req, page)
}

func saveSchedule(req *web.Request) error {
	page, revised, saved, err := editing.SubmitForm(req)
	switch {
	case err != nil:
		return err
	case saved:
		return editing.ReportSaved(req, editing.HomeOf(page.Form.Ref()), revised)
	}
	return showEditor(req, page)
}

func showEditor(req *web.Request, form editing.FormPage) error {
	page := editorPage{FormPage: form, Week: web.Control{Name: "week", Label: "Show the weeks from", Type: "date", Value: req.Field("week")}}
	if err := page.preview(req); err != nil {
		return err
	}
	return req.ShowAs(page.Status(), page.Title(), "schedule-form", page)
}

func (p *editorPage) preview(req *web.Request) error {
	typed, err := p.typed()
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		p.Notes = p.Form.Reword(mistakes)
		return nil
	}
	if err != nil {
		return err
	}
	// The users are there to tell whether nobody is one of them.
	draft := catalog.Of(append(p.View.OfKind(catalog.KindUser), typed)...)
	rota := schedules.Rota{Schedule: draft.Schedule(typed.Head().Name)}
	if p.Subject != nil {
		saved, err := req.Engine.Schedules.Rota(req.Ctx, req.Caller, p.Subject.Name)
		if err != nil {
			return err
		}
		rota.Overrides = saved.Overrides
	}
	weeks, err := newCalendar(p.Week.Value, req.Now())
	if err != nil {
		p.Notes = catalog.Problems{{Message: web.Sentence(err.Error())}}
		return nil
	}
	weeks.fill(rota)
	p.Calendar = &weeks
	for _, unused := range oncall.UnusedWarnings(draft, req.Now(), func(catalog.Definition) bool { return true }) {
		p.Notes = append(p.Notes, catalog.Problem{Message: web.Sentence(unused.Message)})
	}
	return nil
}

// typed returns the form's schedule. A calendar need not wait for it to have a name.
func (p *editorPage) typed() (catalog.Definition, error) {
	name := p.Form.Get("name")
	p.Form.Set("name", cmp.Or(name, "New"))
	defer p.Form.Set("name", name)
	return p.Form.Definition()
}
