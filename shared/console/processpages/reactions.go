package processpages

import (
	"crypto/rand"
	"net/url"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

const (
	// parameterField starts the name of the field for a parameter.
	parameterField = "parameter-"
)

func reactionRoutes(site *web.Site) {
	site.Page("GET /reactions", listReactions)
	editing.Page(site, "GET /reactions/{name}", func(req *web.Request, s *editing.Subject) error {
		return showReaction(req, s, editing.Feedback{}, web.FillForm(url.Values{}))
	})
	editing.Page(site, "GET /reactions/{name}/type", func(req *web.Request, s *editing.Subject) error { return offerType(req, s, editing.Feedback{}) })
	editing.Page(site, "POST /reactions/{name}/type", retype)
	editing.Page(site, "POST /reactions/{name}/run", runProcess)
}

func listReactions(req *web.Request) error {
	l, rows, err := editing.ListKind[*catalog.Process](req, catalog.KindProcess)
	if err != nil {
		return err
	}
	return req.Show(l.Title, "reactions", editing.ListPage[*catalog.Process]{Listing: l, Rows: rows})
}

type reactionPage struct {
	Subject *editing.Subject
	editing.Feedback
	Process    *catalog.Process
	Parameters []parameterRow
	Type       web.Control
	// Inputs are the fields of the form that runs it. Key makes sending that twice start one process.
	Inputs []web.Control
	Key    string
	// WhyNotRun is empty if the form can be sent.
	WhyNotRun string
	SeesRuns  bool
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

func showReaction(req *web.Request, s *editing.Subject, fb editing.Feedback, form web.FilledForm) error {
	p := s.Definition.(*catalog.Process)
	types := append([]web.Option{{Value: "", Label: "None: not a reaction"}}, web.OptionsOf(catalog.ReactionTypes()...)...)
	page := reactionPage{
		Subject: s, Feedback: fb, Process: p, Parameters: parametersOf(p), Key: rand.Text(),
		Type:      web.Control{Name: "type", Label: "Reaction type", Value: string(p.ReactionType), Options: types},
		WhyNotRun: whyNotRun(req, p), SeesRuns: req.Caller.Has(catalog.ProcessView, p.Application),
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
	return req.ShowAs(page.Status(), s.Name, "reaction", page)
}

func whyNotRun(req *web.Request, p *catalog.Process) string {
	switch {
	case p.ReactionType == catalog.ReactionCheck:
		return "Only a failed check starts a reaction of type Check. To repeat one of its runs, open that and press Run again."
	case !p.ReactionType.ServesPeople():
		return "Only a promotion starts a reaction of type " + string(p.ReactionType) + "."
	case p.HasPlacelessScript():
		return "Its script names no server and no queue, so it runs only on the server of a check or an alert. To run it by hand, give it one of them."
	}
	return whyNot(req, req.Caller.Need(catalog.ProcessRun, p.Application))
}

func runProcess(req *web.Request, s *editing.Subject) error {
	given, form := map[string]string{}, web.FillForm(req.HTTP.PostForm)
	for _, parameter := range inputsOf(s.Definition.(*catalog.Process)) {
		if value := req.Field(parameterField + parameter.Name); value != "" {
			given[parameter.Name] = value
		} else if parameter.Required && parameter.Default == "" {
			form.Refuse(parameterField+parameter.Name, "Give it a value.")
		}
	}
	run, err := req.Engine.Processes.Run(req.Ctx, req.Caller, s.Name, req.Field("key"), given)
	if err != nil {
		return showReaction(req, s, editing.FeedbackOf(req, err), form)
	}
	return reportStarted(req, run, s.Home)
}

func askedRetyping(req *web.Request, s *editing.Subject) (catalog.Retyping, error) {
	t := catalog.ReactionType(req.Field("type"))
	if t != "" && !slices.Contains(catalog.ReactionTypes(), t) {
		return catalog.Retyping{}, fault.New(fault.Invalid, "%.40q is not a reaction type", t)
	}
	return s.Definition.(*catalog.Process).Retyped(t), nil
}

type retypePage struct {
	Subject *editing.Subject
	editing.Feedback
	catalog.Retyping
	Parameters []parameterRow
	Blocked    bool
}

func offerType(req *web.Request, s *editing.Subject, fb editing.Feedback) error {
	retyping, err := askedRetyping(req, s)
	if err != nil {
		return err
	}
	page := retypePage{Subject: s, Feedback: fb, Retyping: retyping, Parameters: parametersOf(retyping.Process)}
	revised, err := req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, editing.DraftOf(definitions.Basis{Revision: s.Revision(), Preview: true}, s.View, retyping.Process))
	page.Warnings, page.Blocked = revised.Warnings, err != nil
	if page.Blocked {
		page.Feedback = editing.FeedbackOf(req, err)
	}
	return req.ShowAs(page.Status(), s.Name+": reaction type", "reaction-type", page)
}

func retype(req *web.Request, s *editing.Subject) error {
	basis, err := editing.BasisOf(req)
	if err != nil {
		return err
	}
	retyping, err := askedRetyping(req, s)
	if err != nil {
		return err
	}
	revised, err := req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, editing.DraftOf(basis, s.View, retyping.Process))
	if err != nil {
		return offerType(req, s, editing.FeedbackOf(req, err))
	}
	return editing.ReportSaved(req, s.Home, revised)
}
