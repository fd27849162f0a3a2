package chainpages

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

// The choices of a default escalation that are not stages. No name starts with "_".
const (
	nextBelow  = "_below"
	nextItself = "_self"
	nextNew    = "_new"
)

const (
	// sparePrefix starts the fields of the stage that nextNew creates.
	sparePrefix = "new-"
	usualDelay  = "15m"
)

// stageLabels are the labels of a stage's fields. All but pages are also keys of its YAML.
var stageLabels = map[string]string{
	"name": "Name", "application": "Application", "description": "Description", "aliases": "Other names",
	"pages": "Who is paged", "address": "Address", "during": "Hours", "timezone": "Time zone", "delay": "Delay",
	"next": "Default escalation", "nextExpression": "Escalation expression", "postAlert": "Post-alert script", "actionSubject": "Action subject",
}

// A stageForm is one stage as it is typed.
type stageForm struct {
	// Key is the name of a stage that is saved. That of a new one starts with "_".
	Key string
	// Digest is of the stage when the page was opened, so that one that was not touched is not saved.
	Digest string
	web.FilledForm
}

// IsNew reports whether the stage has yet to be saved.
func (s *stageForm) IsNew() bool { return strings.HasPrefix(s.Key, "_") }

func (s *stageForm) field(name string) string { return strings.TrimSpace(s.Values.Get(name)) }

// text keeps the space around a value, unless there is nothing else.
func (s *stageForm) text(name string) string {
	if s.field(name) == "" {
		return ""
	}
	return strings.ReplaceAll(s.Values.Get(name), "\r\n", "\n")
}

func (s *stageForm) addresses() []string {
	return append(web.Filled(s.Values["pages"]), splitAddresses(s.text("address"))...)
}

// A chainForm is the stages of the editor, in their order.
type chainForm struct {
	stages []*stageForm
	// removed are the saved stages that have been taken out, and deleted those of them that are to go for good.
	removed, deleted []string
}

// prefixOf starts the names of the fields of the stage at an index.
func prefixOf(i int) string {
	if i == 0 {
		return ""
	}
	return fmt.Sprintf("s%d-", i+1)
}

// keys are those of the stages, in order.
func (c *chainForm) keys() []string {
	keys := make([]string, len(c.stages))
	for i, s := range c.stages {
		keys[i] = s.Key
	}
	return keys
}

func (c *chainForm) newKey() string {
	for n := 1; ; n++ {
		if key := fmt.Sprint("_", n); !slices.Contains(c.keys(), key) {
			return key
		}
	}
}

// formOf returns the form of saved stages.
func formOf(chain definitions.Chain) *chainForm {
	c := &chainForm{}
	for i, stage := range chain {
		values := valuesOf(stage)
		if i < len(chain)-1 {
			values.Set("next", nextBelow)
		}
		c.stages = append(c.stages, &stageForm{Key: stage.Name, FilledForm: web.FillForm(values)})
	}
	for i, stage := range c.typed() {
		c.stages[i].Digest = stage.digest()
	}
	return c
}

func valuesOf(stage *catalog.Escalation) url.Values {
	values := url.Values{
		"name": {stage.Name}, "description": {stage.Description}, "application": {stage.Application}, "aliases": {strings.Join(stage.Aliases, "\n")},
		"during": {stage.During.String()}, "timezone": {stage.Timezone}, "next": {stage.Next},
		"nextExpression": {stage.NextExpression.String()}, "postAlert": {stage.PostAlert.String()}, "actionSubject": {stage.ActionSubject},
	}
	var written []string
	for _, address := range stage.Address {
		if _, _, ok := pickable(address); ok {
			values.Add("pages", address)
		} else {
			written = append(written, address)
		}
	}
	values.Set("address", strings.Join(written, "\n"))
	if stage.Delay != nil {
		values.Set("delay", stage.Delay.String())
	}
	return values
}

// fitsForm is false of a stage that the form would change by itself.
func fitsForm(stage *catalog.Escalation) bool {
	return slices.Equal(splitAddresses(strings.Join(stage.Address, "\n")), stage.Address) && slices.Equal(lines(strings.Join(stage.Aliases, "\n")), stage.Aliases)
}

func lines(typed string) []string { return web.Filled(strings.Split(typed, "\n")) }

// sentChain reads the form of a POST.
func sentChain(req *web.Request) (*chainForm, error) {
	later := req.Fields("stage")
	if len(later) > definitions.LongestChain || len(req.Fields("removed")) > definitions.LongestChain {
		return nil, fault.New(fault.Invalid, "the form has more than %d stages", definitions.LongestChain)
	}
	c := &chainForm{removed: req.Fields("removed")}
	for _, name := range c.removed {
		if slices.Contains(req.Fields("delete"), name) {
			c.deleted = append(c.deleted, name)
		}
	}
	for i, key := range append([]string{req.HTTP.PathValue("name")}, later...) {
		c.stages = append(c.stages, sentStage(req, key, prefixOf(i)))
	}
	if c.stages[0].Key == "" {
		c.stages[0].Key = c.newKey()
	}
	if last := c.stages[len(c.stages)-1]; last.field("next") == nextNew {
		last.Values.Set("next", nextBelow)
		c.stages = append(c.stages, sentStage(req, c.newKey(), sparePrefix))
	}
	return c, nil
}

func sentStage(req *web.Request, key, prefix string) *stageForm {
	s := &stageForm{Key: key, Digest: req.Field(prefix + "digest"), FilledForm: web.FillForm(url.Values{})}
	for name := range stageLabels {
		s.Values[name] = req.Fields(prefix + name)
	}
	if key != "" && !s.IsNew() {
		s.Values.Set("name", key)
	}
	return s
}
