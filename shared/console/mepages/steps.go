package mepages

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/forms"
	"rouse/shared/console/web"
	"rouse/shared/fault"
	"rouse/shared/profile"
)

const noSlackApp = "Rouse cannot reach you in Slack yet. An administrator has to add a Slack app first"

type stepsPage struct {
	Form    *forms.Form
	Refusal *web.Refusal
}

// Fields are the form's, whose words are otherwise about someone else.
func (p stepsPage) Fields() forms.Fields {
	fields := p.Form.Fields()
	steps := &fields.Common[0]
	steps.Hint = ""
	for i := range steps.Rows {
		row := &steps.Rows[i]
		row.Summary = strings.Replace(row.Summary, "Reach them by", "Reach me by", 1)
		ways := &row.Fields.Common[0]
		ways.Label, ways.Options = "Reach me by", slices.Clone(ways.Options)
		for j, option := range ways.Options {
			ways.Options[j].Label = cmp.Or(wayLabels[catalog.Way(option.Value)], option.Label)
		}
	}
	return fields
}

func (p stepsPage) show(req *web.Request) error {
	status := http.StatusOK
	if p.Refusal != nil {
		status = p.Refusal.Status
	}
	return req.ShowAs(status, "My steps", "me-steps", p)
}

func editSteps(req *web.Request, p *page) error {
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return err
	}
	user := &catalog.User{Header: catalog.Header{Kind: catalog.KindUser, Name: p.User.Name}, Notify: p.Steps}
	return stepsPage{Form: forms.Of(req, view, user, "").Only("notify")}.show(req)
}

func saveSteps(req *web.Request, p *page) error {
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return err
	}
	editor := stepsPage{Form: forms.Sent(req, view, catalog.KindUser, "").Only("notify")}
	editor.Form.Set("name", p.User.Name)
	if forms.Rearranging(req) {
		return editor.show(req)
	}
	err = setSteps(req, editor.Form)
	if err == nil {
		return req.Done(home, "Saved your steps.")
	}
	editor.Refusal = req.Explain(err)
	editor.Refusal.Lines[0] = strings.Replace(editor.Refusal.Lines[0], "Notify: with", "With", 1)
	if problems, ok := errors.AsType[catalog.Problems](err); ok {
		editor.Refusal.Lines = []string{"Nothing was saved."}
		// The catalog's advice is for someone who may define things.
		for kind, sentence := range map[catalog.Kind]string{catalog.KindPhoneProvider: noPhoneProvider, catalog.KindSlackApp: noSlackApp} {
			lacksIt := func(problem catalog.Problem) bool { return strings.Contains(problem.Message, "needs a "+string(kind)) }
			if slices.ContainsFunc(problems, lacksIt) {
				editor.Refusal.Lines, problems = append(editor.Refusal.Lines, sentence+"."), slices.DeleteFunc(problems, lacksIt)
			}
		}
		for _, problem := range editor.Form.Mark(problems) {
			editor.Refusal.Lines = append(editor.Refusal.Lines, web.Sentence(strings.Replace(problem.Message, "notify #", "step ", 1)))
		}
	}
	return editor.show(req)
}

func setSteps(req *web.Request, form *forms.Form) error {
	definition, err := form.Definition()
	if err != nil {
		return err
	}
	steps := definition.(*catalog.User).Notify
	if len(steps) == 0 {
		return fault.New(fault.Invalid, "add at least one step, or no alert would reach you")
	}
	_, err = req.Engine.Profiles.Set(req.Ctx, req.Caller, profile.Request{Notify: steps})
	return err
}
