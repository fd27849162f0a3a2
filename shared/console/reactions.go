package console

import (
	"crypto/rand"
	"net/url"
	"slices"

	"rouse/shared/engine/definitions"

	"rouse/shared/catalog"
	"rouse/shared/fault"
)

const (
	reactionsPath = "/reactions"
	// parameterField starts the name of the field for a parameter.
	parameterField = "parameter-"
)

func (c *console) reactionRoutes() {
	c.page("GET /reactions", c.listReactions)
	c.about("GET /reactions/{name}", func(v *visit, s *subject) error { return v.showReaction(s, setback{}, fillForm(url.Values{})) })
	c.about("GET /reactions/{name}/type", func(v *visit, s *subject) error { return c.offerType(v, s, setback{}) })
	c.about("POST /reactions/{name}/type", c.retype)
	c.about("POST /reactions/{name}/run", c.runProcess)
}

func (c *console) listReactions(v *visit) error {
	l, rows, err := listKind[*catalog.Process](v, catalog.KindProcess)
	if err != nil {
		return err
	}
	return v.show(l.Title, "reactions", listPage[*catalog.Process]{l, rows})
}

type reactionPage struct {
	Subject *subject
	setback
	Process    *catalog.Process
	Parameters []parameterRow
	Type       control
	// Inputs are the fields of the form that runs it. Key makes sending that twice start one process.
	MayRun bool
	Inputs []control
	Key    string
}

type parameterRow struct {
	catalog.Parameter
	BuiltIn bool
}

func parametersOf(p *catalog.Process) (rows []parameterRow) {
	own := p.OwnParameters()
	for _, parameter := range p.Parameters {
		rows = append(rows, parameterRow{parameter, !slices.Contains(own, parameter)})
	}
	return rows
}

// inputsOf returns the parameters that someone who starts a process by hand may give.
func inputsOf(p *catalog.Process) []catalog.Parameter {
	if p.ReactionType == "" {
		return p.Parameters
	}
	return append(p.OwnParameters(), catalog.Parameter{Name: catalog.ParamAddress}, catalog.Parameter{Name: catalog.ParamData}, catalog.Parameter{Name: catalog.ParamMessage})
}

func (v *visit) showReaction(s *subject, met setback, form filledForm) error {
	p := s.definition.(*catalog.Process)
	types := append([]option{{"", "None: not a reaction"}}, optionsOf(catalog.ReactionTypes()...)...)
	page := reactionPage{
		Subject: s, setback: met, Process: p, Parameters: parametersOf(p), Key: rand.Text(),
		Type:   control{Name: "type", Label: "Reaction type", Value: string(p.ReactionType), Options: types},
		MayRun: v.caller.Has(catalog.ProcessRun, p.Application) && !p.HasPlacelessScript() && p.ReactionType.ServesPeople(),
	}
	for _, parameter := range inputsOf(p) {
		input := form.Field(parameterField+parameter.Name, parameter.Name, "")
		if parameter.Default != "" {
			input.Hint = "If empty: " + parameter.Default
		} else if parameter.Required {
			input.Hint = "Required"
		}
		page.Inputs = append(page.Inputs, input)
	}
	return v.showAs(page.status(), s.Name, "reaction", page)
}

func (c *console) runProcess(v *visit, s *subject) error {
	given, form := map[string]string{}, fillForm(v.r.PostForm)
	for _, parameter := range inputsOf(s.definition.(*catalog.Process)) {
		if value := v.field(parameterField + parameter.Name); value != "" {
			given[parameter.Name] = value
		} else if parameter.Required && parameter.Default == "" {
			form.refuse(parameterField+parameter.Name, "Give it a value.")
		}
	}
	run, err := c.engine.Processes.Run(v.ctx, v.caller, s.Name, v.field("key"), given)
	if err != nil {
		return v.showReaction(s, v.setback(err), form)
	}
	if !v.caller.Has(catalog.ProcessView, run.Application) {
		return v.done(s.Home, "Started %s.", s.Name)
	}
	return v.done(processesPath+"/"+run.ID, "Started %s.", s.Name)
}

func (v *visit) retyping(s *subject) (catalog.Retyping, error) {
	t := catalog.ReactionType(v.field("type"))
	if t != "" && !slices.Contains(catalog.ReactionTypes(), t) {
		return catalog.Retyping{}, fault.New(fault.Invalid, "%.40q is not a reaction type", t)
	}
	return s.definition.(*catalog.Process).Retyped(t), nil
}

type retypePage struct {
	Subject *subject
	setback
	catalog.Retyping
	Parameters []parameterRow
	Blocked    bool
}

func (c *console) offerType(v *visit, s *subject, met setback) error {
	retyping, err := v.retyping(s)
	if err != nil {
		return err
	}
	page := retypePage{Subject: s, setback: met, Retyping: retyping, Parameters: parametersOf(retyping.Process)}
	revised, err := c.engine.Definitions.SaveDraft(v.ctx, v.caller, draftOf(definitions.Basis{Revision: s.Revision(), Preview: true}, s.edition, retyping.Process))
	page.Warnings, page.Blocked = revised.Warnings, err != nil
	if page.Blocked {
		page.setback = v.setback(err)
	}
	return v.showAs(page.status(), s.Name+": reaction type", "reaction-type", page)
}

func (c *console) retype(v *visit, s *subject) error {
	basis, err := v.basis()
	if err != nil {
		return err
	}
	retyping, err := v.retyping(s)
	if err != nil {
		return err
	}
	revised, err := c.engine.Definitions.SaveDraft(v.ctx, v.caller, draftOf(basis, s.edition, retyping.Process))
	if err != nil {
		return c.offerType(v, s, v.setback(err))
	}
	return v.saved(s.Home, revised)
}
