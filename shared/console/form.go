package console

import (
	"net/url"
	"slices"
	"strings"
)

// A filledForm is what is in a form's fields, and what is wrong with each.
type filledForm struct {
	values url.Values
	errors map[string][]string
}

func fillForm(values url.Values) filledForm { return filledForm{values, map[string][]string{}} }

func (f filledForm) refuse(name, message string) { f.errors[name] = append(f.errors[name], message) }

// A control is the data of the templates "input", "textarea" and "select".
type control struct {
	Name, Label, Hint, Value, Type string
	Errors                         []string
	// Options are the choices of a select, and the suggestions of an input.
	Options []option
}

type option struct{ Value, Label string }

func optionsOf[Name ~string](names ...Name) []option {
	options := make([]option, len(names))
	for i, name := range names {
		options[i] = option{string(name), string(name)}
	}
	return options
}

// Field returns a control for typing in.
func (f filledForm) Field(name, label, hint string) control {
	return control{Name: name, Label: label, Hint: hint, Value: strings.ReplaceAll(f.values.Get(name), "\r\n", "\n"), Errors: f.errors[name], Type: "text"}
}

// Choice returns a control with options. Its value is always one of them, so
// that a form never drops what its user may not list.
func (f filledForm) Choice(name, label, hint string, options []option) control {
	c := f.Field(name, label, hint)
	c.Options = options
	if c.Value != "" && !slices.ContainsFunc(options, func(o option) bool { return o.Value == c.Value }) {
		c.Options = slices.Concat(options, optionsOf(c.Value))
	}
	return c
}

// Rows is the height of a textarea that shows all of its value.
func (c control) Rows() int { return min(strings.Count(c.Value, "\n")+2, 24) }
