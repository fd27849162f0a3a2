package chainpages

import (
	"fmt"
	"net/url"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// editable returns the stages of a chain up to the first that the caller cannot edit in the form.
func editable(req *web.Request, view definitions.View, chain definitions.Chain) definitions.Chain {
	for i, stage := range chain {
		if !editing.MayDo(req, catalog.VerbEdit, stage) || view.Obstacle(stage) != access.NoObstacle || !fitsForm(stage) {
			return chain[:i]
		}
	}
	return chain
}

func showChain(req *web.Request, s *editing.Subject) error {
	chain := s.View.Chain(s.Definition.(*catalog.Escalation))
	if own := editable(req, s.View, chain); len(own) > 0 {
		return showEditor(req, editing.Editor{Subject: s, KindPage: s.KindPage, Action: s.Home, Revision: s.Revision()}, shaper{formOf(own), s.View}, -1)
	}
	return req.Show(s.Name, "escalation-facts", struct {
		Subject *editing.Subject
		Chain   outline
		Barred  bool
	}{s, outlineOf(s.View, chain), s.View.Obstacle(chain[0]) != access.NoObstacle})
}

func newChain(req *web.Request) error {
	e, view, original, err := editing.NewEditor(req)
	if err != nil {
		return err
	}
	c := shaper{&chainForm{}, view}
	first, isCopy := original.(*catalog.Escalation)
	switch {
	case !isCopy:
		values := url.Values{"delay": {usualDelay}, "application": {editing.UsualApplication(req, catalog.KindEscalation)}}
		c.stages = []*stageForm{{Key: c.newKey(), FilledForm: web.FillForm(values)}}
	case fitsForm(first):
		c.chainForm = copyOf(view, view.Chain(first))
	default:
		return req.Redirect(e.KindPage.NewYAMLPath() + "?from=" + first.Name)
	}
	return showEditor(req, e, c, -1)
}

// copyOf returns new stages like a chain's own. It shares those that the chain shares.
func copyOf(view definitions.View, chain definitions.Chain) *chainForm {
	chain = ownStages(view, chain)
	for i, stage := range chain {
		if !fitsForm(stage) || stage.Application != chain[0].Application {
			chain = chain[:i]
			break
		}
	}
	c := formOf(chain)
	for _, s := range c.stages {
		s.Values.Set("name", s.Key+editing.CopySuffix)
		s.Values.Del("aliases")
		s.Key = c.newKey()
	}
	if back := chain.Index(chain.Last().Next); back >= 0 {
		c.stages[len(chain)-1].Values.Set("next", c.stages[back].Key)
	}
	return c
}

type editorPage struct {
	editing.Editor
	Stages []stageCard
	// Spare shows when a new stage is chosen to follow the last. It is nil if none may be created.
	Spare   *stageCard
	Removed []removal
	// CutOff warns of stages that the form has left behind. Saving once it has been shown accepts that.
	CutOff string
	// Saved is the chain in force, and Onward the stages that follow those of the form.
	Saved, Onward *outline
}

// A stageCard is the data of the template "stage".
type stageCard struct {
	*stageForm
	*choices
	Number      int
	Prefix      string
	Last, Focus bool
	Shared      links
	Nexts       []web.Option
	// These say why a button is disabled.
	NotUp, NotDown, NotRemove, NotAdd string
}

// choices are the options that every stage has.
type choices struct{ Recipients, Applications, Actors []web.Option }

// Input returns one of the stage's controls. With options, its value is one of them.
func (s stageCard) Input(name, hint string, options ...[]web.Option) web.Control {
	c := s.Field(name, stageLabels[name], hint)
	if len(options) > 0 {
		c = s.Choice(name, stageLabels[name], hint, options[0])
	}
	c.Name = s.Prefix + name
	return c
}

// Picker chooses who is paged.
func (s stageCard) Picker() web.Control {
	c := s.Many("pages", stageLabels["pages"], "", s.Recipients)
	c.Name = s.Prefix + c.Name
	return c
}

// Unfolded reports whether a field that most stages leave alone has something to show.
func (s stageCard) Unfolded() bool {
	inUse := func(name string) bool { return s.field(name) != "" }
	refused := func(name string) bool { return len(s.Errors[name]) > 0 }
	return slices.ContainsFunc([]string{"during", "timezone", "nextExpression", "postAlert", "actionSubject"}, inUse) ||
		slices.ContainsFunc([]string{"aliases", "description", "application"}, refused)
}

// Reasons says why buttons are disabled, where the stage's place does not make that plain.
func (s stageCard) Reasons() (reasons []string) {
	if s.Number > 1 {
		reasons = append(reasons, s.NotUp)
	}
	if !s.Last {
		reasons = append(reasons, s.NotDown, s.NotRemove)
	}
	return slices.Compact(web.Filled(append(reasons, s.NotAdd)))
}

// A removal is a saved stage that has been taken out of the chain.
type removal struct {
	Name string
	// Users still send alerts to it.
	Users             links
	MayDelete, Delete bool
}

// showEditor shows the form. focus is the index of the stage that a button has just acted on, or -1.
func showEditor(req *web.Request, e editing.Editor, c shaper, focus int) error {
	view, mayCreate := c.view, req.May(catalog.KindEscalation.Privilege(catalog.VerbCreate))
	page := editorPage{Editor: e, Removed: c.removals(req), CutOff: c.cutOff()}
	common := &choices{recipientOptions(view), web.OptionsOf(view.Applications()...), web.OptionsOf(editing.NamesOf(view.OfKind(catalog.KindUser))...)}
	for i, s := range c.stages {
		if s.field("next") == s.Key {
			s.Values.Set("next", nextItself)
		}
		card := stageCard{
			stageForm: s, choices: common, Number: i + 1, Prefix: prefixOf(i), Last: i == len(c.stages)-1, Focus: i == focus, Nexts: c.nextsOf(i, mayCreate),
			NotUp: c.whyNotSwap(i - 1), NotDown: c.whyNotSwap(i), NotRemove: c.whyNotRemove(i), NotAdd: c.whyNotAdd(i),
		}
		others := c.others(s.Key)
		if i == 0 {
			// Sources and teams are what a first stage is for.
			others = definitions.Referrers{Refs: slices.DeleteFunc(others.Refs, func(ref catalog.Ref) bool { return ref.Kind != catalog.KindEscalation })}
		}
		card.Shared = linksOf(others)
		if !mayCreate {
			card.NotAdd = "You may not create stages."
		}
		page.Stages = append(page.Stages, card)
	}
	last := len(c.stages) - 1
	if page.Stages[last].NotAdd == "" {
		page.Spare = &stageCard{stageForm: &stageForm{FilledForm: web.FillForm(nil)}, choices: common, Prefix: sparePrefix}
	}
	if e.Subject != nil {
		page.Saved = new(outlineOf(view, view.Chain(e.Subject.Definition.(*catalog.Escalation))))
	}
	if next := view.Stage(c.stages[last].field("next")); next != nil && !c.chooses(last) && !slices.Contains(c.keys(), next.Name) {
		page.Onward = new(outlineOf(view, view.Chain(next)))
	}
	return req.ShowAs(e.Status(), e.Title(), "escalation", page)
}

func (c shaper) removals(req *web.Request) (removals []removal) {
	for _, name := range c.removed {
		if stage := c.view.Stage(name); stage != nil {
			removals = append(removals, removal{
				Name: name, Users: linksOf(c.others(name)), Delete: slices.Contains(c.deleted, name),
				MayDelete: editing.MayDo(req, catalog.VerbDelete, stage),
			})
		}
	}
	return removals
}

// nextsOf returns the choices of what follows a stage.
func (c shaper) nextsOf(i int, mayCreate bool) (options []web.Option) {
	last, keys := i == len(c.stages)-1, c.keys()
	if !last {
		options = append(options, web.Option{Value: nextBelow, Label: fmt.Sprint("Stage ", i+2, ", below")})
	}
	none := "None: the chain ends here"
	if c.chooses(i) {
		none = "None: the expression chooses"
	}
	options = append(options, web.Option{Value: "", Label: none}, web.Option{Value: nextItself, Label: "This stage again"})
	for back, key := range keys[:i] {
		options = append(options, web.Option{Value: key, Label: fmt.Sprint("Back to stage ", back+1)})
	}
	if last && mayCreate && c.whyNotAdd(i) == "" {
		options = append(options, web.Option{Value: nextNew, Label: "Create a new stage…"})
	}
	for _, name := range editing.NamesOf(c.view.OfKind(catalog.KindEscalation)) {
		if !slices.Contains(keys, name) && !slices.Contains(c.deleted, name) {
			options = append(options, web.Option{Value: name, Label: name})
		}
	}
	return options
}
