package console

import (
	"crypto/rand"
	"net/url"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

const (
	reactionsPath = "/reactions"
	// parameterField starts the name of the field for a parameter.
	parameterField = "parameter-"
)

func (c *console) reactionRoutes() {
	c.page("GET /reactions", c.listReactions)
	c.definitionPage("GET /reactions/{name}", func(req *request, s *subject) error { return req.showReaction(s, feedback{}, fillForm(url.Values{})) })
	c.definitionPage("GET /reactions/{name}/type", func(req *request, s *subject) error { return c.offerType(req, s, feedback{}) })
	c.definitionPage("POST /reactions/{name}/type", c.retype)
	c.definitionPage("POST /reactions/{name}/run", c.runProcess)
}

func (c *console) listReactions(req *request) error {
	l, rows, err := listKind[*catalog.Process](req, catalog.KindProcess)
	if err != nil {
		return err
	}
	return req.show(l.Title, "reactions", listPage[*catalog.Process]{l, rows})
}

type reactionPage struct {
	Subject *subject
	feedback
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

func (req *request) showReaction(s *subject, fb feedback, form filledForm) error {
	p := s.definition.(*catalog.Process)
	types := append([]option{{"", "None: not a reaction"}}, optionsOf(catalog.ReactionTypes()...)...)
	page := reactionPage{
		Subject: s, feedback: fb, Process: p, Parameters: parametersOf(p), Key: rand.Text(),
		Type:   control{Name: "type", Label: "Reaction type", Value: string(p.ReactionType), Options: types},
		MayRun: req.caller.Has(catalog.ProcessRun, p.Application) && !p.HasPlacelessScript() && p.ReactionType.ServesPeople(),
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
	return req.showAs(page.status(), s.Name, "reaction", page)
}

func (c *console) runProcess(req *request, s *subject) error {
	given, form := map[string]string{}, fillForm(req.r.PostForm)
	for _, parameter := range inputsOf(s.definition.(*catalog.Process)) {
		if value := req.field(parameterField + parameter.Name); value != "" {
			given[parameter.Name] = value
		} else if parameter.Required && parameter.Default == "" {
			form.refuse(parameterField+parameter.Name, "Give it a value.")
		}
	}
	run, err := c.engine.Processes.Run(req.ctx, req.caller, s.Name, req.field("key"), given)
	if err != nil {
		return req.showReaction(s, req.feedback(err), form)
	}
	if !req.caller.Has(catalog.ProcessView, run.Application) {
		return req.done(s.Home, "Started %s.", s.Name)
	}
	return req.done(processesPath+"/"+run.ID, "Started %s.", s.Name)
}

func (req *request) retyping(s *subject) (catalog.Retyping, error) {
	t := catalog.ReactionType(req.field("type"))
	if t != "" && !slices.Contains(catalog.ReactionTypes(), t) {
		return catalog.Retyping{}, fault.New(fault.Invalid, "%.40q is not a reaction type", t)
	}
	return s.definition.(*catalog.Process).Retyped(t), nil
}

type retypePage struct {
	Subject *subject
	feedback
	catalog.Retyping
	Parameters []parameterRow
	Blocked    bool
}

func (c *console) offerType(req *request, s *subject, fb feedback) error {
	retyping, err := req.retyping(s)
	if err != nil {
		return err
	}
	page := retypePage{Subject: s, feedback: fb, Retyping: retyping, Parameters: parametersOf(retyping.Process)}
	revised, err := c.engine.Definitions.SaveDraft(req.ctx, req.caller, draftOf(definitions.Basis{Revision: s.Revision(), Preview: true}, s.view, retyping.Process))
	page.Warnings, page.Blocked = revised.Warnings, err != nil
	if page.Blocked {
		page.feedback = req.feedback(err)
	}
	return req.showAs(page.status(), s.Name+": reaction type", "reaction-type", page)
}

func (c *console) retype(req *request, s *subject) error {
	basis, err := req.basis()
	if err != nil {
		return err
	}
	retyping, err := req.retyping(s)
	if err != nil {
		return err
	}
	revised, err := c.engine.Definitions.SaveDraft(req.ctx, req.caller, draftOf(basis, s.view, retyping.Process))
	if err != nil {
		return c.offerType(req, s, req.feedback(err))
	}
	return req.saved(s.Home, revised)
}
