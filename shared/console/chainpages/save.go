package chainpages

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/forms"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/expression"
)

// A typedStage is an escalation as it was typed, for the catalog to validate.
type typedStage struct {
	catalog.Header
	catalog.Aliased
	Address        []string `json:"address"`
	During         string   `json:"during"`
	Timezone       string   `json:"timezone"`
	Delay          string   `json:"delay"`
	Next           string   `json:"next"`
	NextExpression string   `json:"nextExpression"`
	PostAlert      string   `json:"postAlert"`
	ActionSubject  string   `json:"actionSubject"`
}

func (t typedStage) digest() string {
	t.Address = slices.Sorted(slices.Values(t.Address))
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(catalog.YAML(&t))))
}

// typed returns the stages, each with the name of the one that follows it.
func (c *chainForm) typed() []*typedStage {
	stages := make([]*typedStage, len(c.stages))
	for i, s := range c.stages {
		stages[i] = &typedStage{
			Header:  catalog.Header{Kind: catalog.KindEscalation, Name: s.field("name"), Description: s.text("description"), Application: s.field("application")},
			Aliased: catalog.Aliased{Aliases: lines(s.text("aliases"))},
			Address: s.addresses(), During: s.field("during"), Timezone: s.field("timezone"), Delay: s.field("delay"), Next: c.nameAfter(i),
			NextExpression: strings.TrimLeft(s.text("nextExpression"), " \n"), PostAlert: s.text("postAlert"), ActionSubject: s.field("actionSubject"),
		}
		if s.IsNew() {
			stages[i].Application = stages[0].Application
		}
	}
	return stages
}

func (c *chainForm) nameAfter(i int) string {
	next := c.stages[i].field("next")
	switch at := slices.Index(c.keys(), next); {
	case next == nextBelow && i+1 < len(c.stages):
		return c.stages[i+1].field("name")
	case next == nextItself:
		return c.stages[i].field("name")
	case at >= 0:
		return c.stages[at].field("name")
	}
	return next
}

// nameNewStages names those that were left blank after the first, such as Night-2.
func (c *chainForm) nameNewStages(view definitions.View) {
	first := c.stages[0].field("name")
	taken := func(name string) bool {
		return view.Stage(name) != nil || slices.ContainsFunc(c.stages, func(s *stageForm) bool { return strings.EqualFold(s.field("name"), name) })
	}
	for i, s := range c.stages {
		for n := i + 1; s.field("name") == "" && catalog.CheckName(first) == nil; n++ {
			if name := fmt.Sprint(first, "-", n); !taken(name) {
				s.Values.Set("name", name)
			}
		}
	}
}

// cutOff warns of the stages on the page that no alert would reach from the first, or returns "".
func (c *chainForm) cutOff() string {
	stages := c.typed()
	reached := make([]bool, len(stages))
	var visit func(i int)
	visit = func(i int) {
		if i < 0 || reached[i] {
			return
		}
		reached[i] = true
		names := []string{stages[i].Next}
		if choice := expression.NewText(stages[i].NextExpression); !choice.IsZero() {
			names, _ = choice.CandidateNames()
		} else if c.stages[i].field("next") == nextBelow && i+1 < len(stages) {
			visit(i + 1) // It may have no name yet.
		}
		for _, name := range web.Filled(names) {
			visit(slices.IndexFunc(stages, func(stage *typedStage) bool { return stage.Name == name }))
		}
	}
	visit(0)
	var left []string
	for i := range stages {
		if !reached[i] {
			left = append(left, fmt.Sprint("stage ", i+1))
		}
	}
	if len(left) == 0 {
		return ""
	}
	return "This chain would no longer lead to " + strings.Join(left, " or ") + "."
}

func fileOf(i int) string { return fmt.Sprint("stage ", i+1) }

// draft holds only the stages that were touched, so that what others did to the rest stays.
func (c *chainForm) draft(view definitions.View) (draft definitions.Draft) {
	stages := c.typed()
	add := func(i int) {
		stage := stages[i]
		if !c.stages[i].IsNew() {
			draft.Opened = append(draft.Opened, stage.Ref())
		}
		// The form parts the picked addresses from the written ones, which is no change.
		if saved := view.Stage(c.stages[i].Key); saved != nil && slices.Equal(slices.Sorted(slices.Values(saved.Address)), slices.Sorted(slices.Values(stage.Address))) {
			stage.Address = saved.Address
		}
		draft.Files = append(draft.Files, catalog.File{Name: fileOf(i), Content: catalog.YAML(stage)})
	}
	for i, s := range c.stages {
		if s.IsNew() || s.Digest != stages[i].digest() || view.Stage(s.Key) == nil {
			add(i)
		}
	}
	if len(draft.Files) == 0 {
		add(0)
	}
	for _, name := range c.deleted {
		if view.Stage(name) != nil {
			draft.Deleted = append(draft.Deleted, stageRef(name))
		}
	}
	return draft
}

// postChain saves the form or, for a button that changes its shape, shows it again.
func postChain(req *web.Request) error {
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	c, err := sentChain(req)
	if err != nil {
		return err
	}
	e := editing.Editor{KindPage: editing.KindPageOf(catalog.KindEscalation)}
	if forms.Rearranging(req) {
		return reshape(req, e, shaper{c, view})
	}
	c.nameNewStages(view)
	if warning := c.cutOff(); warning != "" && warning != req.Field("cut-off") {
		req.HTTP.Form.Set("preview", "true") // It has yet to be shown.
	}
	revised, saved := e.Save(req, c.draft(view))
	if saved {
		return editing.ReportSaved(req, editing.HomeOf(stageRef(c.stages[0].field("name"))), revised)
	}
	e.Reopen(req, e.KindPage.NewPath())
	for _, s := range c.stages {
		// One that someone has deleted meanwhile can be created again.
		if !s.IsNew() && view.Stage(s.Key) == nil {
			s.Key = c.newKey()
		}
	}
	for _, mistake := range e.Mistakes {
		if !c.mark(mistake) {
			e.Refusal.Lines = append(e.Refusal.Lines, web.Sentence(mistake.Text()))
		}
	}
	e.Warnings = c.reword(e.Warnings)
	return showEditor(req, e, shaper{c, view}, -1)
}

func reshape(req *web.Request, e editing.Editor, c shaper) error {
	basis, err := editing.BasisOf(req)
	if err != nil {
		return err
	}
	e.Reopen(req, req.HTTP.URL.Path)
	e.Revision = basis.Revision
	focus, whyNot := c.do(req.Field("rows"))
	if whyNot != "" {
		e.Refusal = &web.Refusal{Status: http.StatusUnprocessableEntity, Lines: []string{whyNot}}
	}
	return showEditor(req, e, c, focus)
}

// formWords puts the form's words in place of the keys within a message.
var formWords = strings.NewReplacer(
	"a nextExpression", "an escalation expression", "an actionSubject", "an action subject", "delay or during", "delay or hours",
	"without during", "without hours", "delay: 15m", "15m", "; define it with kind: User", "", "; define it with kind: AlertEscalation", "",
)

// place returns the index of the stage that a problem is about, or -1, with its field and what is wrong there.
func (c *chainForm) place(problem catalog.Problem) (i int, field, message string) {
	// The catalog starts such a message with the key.
	key, rest, _ := strings.Cut(problem.Message, " ")
	key = strings.TrimSuffix(key, ":")
	for i, s := range c.stages {
		if problem.File != fileOf(i) || stageLabels[key] == "" || key == "name" && !s.IsNew() {
			continue
		}
		isPicked := func(address string) bool {
			ref, _, _ := pickable(address)
			return strings.HasPrefix(rest, `"`+ref.Name+`"`)
		}
		switch {
		case key == "address" && slices.ContainsFunc(web.Filled(s.Values["pages"]), isPicked):
			return i, "pages", web.Sentence(formWords.Replace(rest))
		case key == "application" && s.IsNew():
			i = 0
		}
		return i, key, web.Sentence(stageLabels[key] + " " + formWords.Replace(rest))
	}
	return -1, "", ""
}

// mark shows a problem beside its field, and reports whether it has one.
func (c *chainForm) mark(problem catalog.Problem) bool {
	i, field, message := c.place(problem)
	if i >= 0 && !slices.Contains(c.stages[i].Errors[field], message) {
		c.stages[i].Refuse(field, message)
	}
	return i >= 0
}

// reword returns the warnings, with those that are about a field in the form's words.
func (c *chainForm) reword(warnings catalog.Problems) catalog.Problems {
	warnings = slices.Clone(warnings)
	for n, warning := range warnings {
		if i, _, message := c.place(warning); i >= 0 {
			warnings[n].Message = message
		}
	}
	return warnings
}
