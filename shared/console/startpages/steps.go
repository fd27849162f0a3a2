package startpages

import (
	"cmp"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/console/editing"
	"rouse/shared/console/forms"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// A step makes one definition.
type step struct {
	Name, Title, About, Button string

	kind catalog.Kind
	// serves reports whether a definition of the kind makes the step needless.
	serves func(catalog.Definition) bool
	// start fills in the defaults, from what the step before has made. Only for the first is that empty.
	start func(req *web.Request, definition catalog.Definition, before []string)
	// shown are the fields that are asked for, and finish, if set, completes the form that was sent.
	shown  []string
	finish func(*web.Request, *forms.Form)
	// needed is a field that the catalog lets be blank, but without which no page would arrive.
	needed, ifBlank string
}

const (
	rotaStep   = "rota"
	sourceStep = "source"
	// peopleField is the picker of the rota's step.
	peopleField = "people"
	handoffHour = 9
	pageEvery   = 15 * time.Minute
)

// hints replace those of the full forms, which speak of choices that the steps do not offer.
var hints = map[string]string{
	"name":       "A short name with no spaces, in the letters a to z, digits and dashes.",
	"timezone":   "Such as Europe/London.",
	"address":    "Pick a rota or a person, or type a mail address.",
	"delay":      "How long until it pages again, such as 15m.",
	"escalation": "The chain that pages for its alerts.",
}

func steps() []step {
	return []step{{
		Name: "person", Title: "A person", Button: "Add the person",
		About: "Start with yourself. A person is paged by mail, can acknowledge alerts, and signs in with a link to the same address.",
		kind:  catalog.KindUser, shown: []string{"name", "email"},
		serves: func(d catalog.Definition) bool {
			user := d.(*catalog.User)
			return user.Email != "" || user.Phone != "" || len(user.Channels) > 0
		},
		start: func(req *web.Request, d catalog.Definition, _ []string) {
			user := d.(*catalog.User)
			user.Roles, user.Timezone = []string{catalog.RoleOperator}, req.Zone.String()
		},
		needed: "email", ifBlank: "Give the address at which they are paged.",
	}, {
		Name: rotaStep, Title: "A rota", Button: "Make the rota",
		About: "A rota says who is on call. In this one people take turns of a week, from Monday at 09:00. You can change that later.",
		kind:  catalog.KindSchedule, shown: []string{"name", "timezone"},
		start: func(req *web.Request, d catalog.Definition, people []string) {
			rotation := catalog.Rotation{Users: people[:1], Start: lastHandoff(req.Now())}
			_ = rotation.Every.UnmarshalText([]byte("1w")) // It is valid.
			schedule := d.(*catalog.Schedule)
			schedule.Name, schedule.Timezone, schedule.Rotations = "primary", req.Zone.String(), []catalog.Rotation{rotation}
		},
		needed: peopleField, ifBlank: "Choose at least one person.",
		finish: func(req *web.Request, form *forms.Form) {
			form.Set("rotations.0.users", req.Fields(peopleField)...)
			// The catalog refuses a zone that it does not know.
			if zone, err := hours.Zone(cmp.Or(form.Get("timezone"), "UTC")); err == nil {
				form.Set("rotations.0.start", lastHandoff(req.Now().In(zone)).String())
			}
		},
	}, {
		Name: "chain", Title: "A chain", Button: "Make the chain",
		About: "A chain says who is paged, and who is next if they do not answer. This one has one stage, which repeats until someone answers.",
		kind:  catalog.KindEscalation, shown: []string{"name", "address", "delay"},
		start: func(_ *web.Request, d catalog.Definition, rotas []string) {
			stage := d.(*catalog.Escalation)
			stage.Name, stage.Address, stage.Delay = "on-call", []string{"schedule:" + rotas[0]}, new(catalog.Duration(pageEvery))
		},
		needed: "address", ifBlank: "Choose whom it pages.",
		finish: func(_ *web.Request, form *forms.Form) { form.Set("next", form.Get("name")) },
	}, {
		Name: sourceStep, Title: "A source", Button: "Make the source",
		About: "A source stands for a tool that sends alerts. Next you get its URL and its key, to copy into that tool.",
		kind:  catalog.KindSource, shown: []string{"name", "escalation"},
		serves: func(d catalog.Definition) bool {
			source := d.(*catalog.Source)
			return source.AlertType() == catalog.SourceAdhoc && leadsSomewhere(source)
		},
		start: func(_ *web.Request, d catalog.Definition, stages []string) {
			source := d.(*catalog.Source)
			source.Name, source.Escalation = "monitoring", stages[0]
		},
		needed: "escalation", ifBlank: "Choose the stage that pages for its alerts.",
	}}
}

func leadsSomewhere(source *catalog.Source) bool {
	return source.Escalation != "" || source.Team != "" || len(source.Routes) > 0 || source.EscalationExpression.String() != ""
}

// lastHandoff is the latest Monday morning, so that someone is on call at once.
func lastHandoff(now time.Time) hours.Local {
	handoff := time.Date(now.Year(), now.Month(), now.Day(), handoffHour, 0, 0, 0, now.Location())
	for handoff.Weekday() != time.Monday || handoff.After(now) {
		handoff = handoff.AddDate(0, 0, -1)
	}
	return hours.LocalOf(handoff)
}

// made names the definitions in view that make the step needless.
func (s step) made(view definitions.View) (names []string) {
	for _, definition := range view.OfKind(s.kind) {
		if s.serves == nil || s.serves(definition) {
			names = append(names, definition.Head().Name)
		}
	}
	return names
}

func (s step) form(req *web.Request, view definitions.View, before []string) *forms.Form {
	definition := catalog.New(s.kind)
	definition.Head().Application = editing.UsualApplication(req, s.kind)
	s.start(req, definition, before)
	return forms.Of(req, view, definition, "").Only(s.shown...)
}
