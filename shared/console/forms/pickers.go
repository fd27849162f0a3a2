package forms

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// pickers offers what a field can hold, as far as the reader may view it.
type pickers struct {
	view definitions.View
	zone string
	// maySetSecrets shows a box for the value beside the name of a secret.
	maySetSecrets bool
	offered       map[*field][]web.Option
}

func newPickers(req *web.Request, view definitions.View) *pickers {
	return &pickers{view, req.Zone.String(), req.Caller.Has(catalog.SecretSet, access.Everywhere), map[*field][]web.Option{}}
}

// options returns the values to pick from, if there are any.
func (p *pickers) options(f *field) []web.Option {
	options, known := p.offered[f]
	if !known {
		options = web.OptionsOf(p.values(f)...)
		for i, option := range options {
			options[i].Label = cmp.Or(f.optionLabels[option.Value], option.Label)
		}
		p.offered[f] = options
	}
	return options
}

func (p *pickers) values(f *field) []string {
	switch {
	case f.choices != nil:
		return f.choices
	case f.valueType == reflect.TypeFor[bool]():
		return []string{"true", "false"}
	case f.names != "":
		return slices.Concat(p.names("", f.names, f.accepts), f.builtIn)
	case f.suggest != nil:
		return f.suggest(p)
	}
	return nil
}

// names returns those of the definitions of a kind that accepts, which may be nil, is true of.
func (p *pickers) names(prefix string, kind catalog.Kind, accepts func(catalog.Definition) bool) (names []string) {
	for _, definition := range p.view.OfKind(kind) {
		if accepts == nil || accepts(definition) {
			names = append(names, prefix+definition.Head().Name)
		}
	}
	return names
}

func (p *pickers) addresses() []string {
	return slices.Concat(
		p.names("schedule:", catalog.KindSchedule, nil), p.names("team:", catalog.KindTeam, nil), p.names("user:", catalog.KindUser, nil),
		p.names(catalog.ChannelAddress, catalog.KindChannel, nil), p.names("next:", catalog.KindSchedule, nil), p.names("previous:", catalog.KindSchedule, nil),
	)
}

func (p *pickers) ways() []string {
	return slices.Concat(strings.Fields("email channels slack sms call"), p.names(catalog.ChannelAddress, catalog.KindChannel, nil))
}

func (p *pickers) applications() []string { return p.view.Applications() }

func (p *pickers) servers() []string { return p.names("", catalog.KindServer, nil) }

// someZones saves most people the spelling. Any other can be typed.
var someZones = strings.Fields(`UTC Africa/Cairo Africa/Johannesburg Africa/Lagos Africa/Nairobi America/Bogota America/Chicago
	America/Denver America/Los_Angeles America/Mexico_City America/New_York America/Sao_Paulo America/Toronto Asia/Dubai Asia/Jakarta
	Asia/Jerusalem Asia/Kolkata Asia/Seoul Asia/Shanghai Asia/Singapore Asia/Tokyo Australia/Perth Australia/Sydney Europe/Amsterdam
	Europe/Berlin Europe/Helsinki Europe/Istanbul Europe/Kyiv Europe/Lisbon Europe/London Europe/Madrid Europe/Paris Europe/Stockholm
	Europe/Warsaw Pacific/Auckland`)

func (p *pickers) zones() []string {
	return append([]string{p.zone}, slices.DeleteFunc(slices.Clone(someZones), func(zone string) bool { return zone == p.zone })...)
}

func examples(values ...string) func(*pickers) []string {
	return func(*pickers) []string { return values }
}

func isAdhoc(d catalog.Definition) bool {
	return d.(*catalog.Source).AlertType() == catalog.SourceAdhoc
}

func reactionOf(types ...catalog.ReactionType) func(catalog.Definition) bool {
	return func(d catalog.Definition) bool { return slices.Contains(types, d.(*catalog.Process).ReactionType) }
}
