package web

import (
	"net/url"
	"slices"
	"strings"
)

// A FilledForm is what is in a form's fields, and what is wrong with each.
type FilledForm struct {
	Values url.Values
	Errors map[string][]string
}

// FillForm returns a form that holds the values, and no errors yet.
func FillForm(values url.Values) FilledForm { return FilledForm{values, map[string][]string{}} }

// Refuse shows a message beside a field.
func (f FilledForm) Refuse(name, message string) { f.Errors[name] = append(f.Errors[name], message) }

// A Control is the data of the templates "input", "textarea", "select" and "checkbox"
// for one value, and of "checkboxes" and "list" for several.
type Control struct {
	Name, Label, Hint, Value, Type string
	Errors                         []string
	// Values are those of a control that has several.
	Values []string
	// Free lets a list take values that are not among its options.
	Free bool
	// Options are the choices of a select, and the suggestions of an input.
	Options []Option
}

// An Option is one choice of a Control.
type Option struct{ Value, Label string }

// OptionsOf returns options whose labels are their values.
func OptionsOf[Name ~string](names ...Name) []Option {
	options := make([]Option, len(names))
	for i, name := range names {
		options[i] = Option{string(name), string(name)}
	}
	return options
}

// Field returns a control for typing in.
func (f FilledForm) Field(name, label, hint string) Control {
	return Control{Name: name, Label: label, Hint: hint, Value: strings.ReplaceAll(f.Values.Get(name), "\r\n", "\n"), Errors: f.Errors[name], Type: "text"}
}

// Choice returns a control with options. Its value is always one of them, so
// that a form never drops what its user may not list.
func (f FilledForm) Choice(name, label, hint string, options []Option) Control {
	c := f.Field(name, label, hint)
	c.Options = options
	if c.Value != "" && !slices.ContainsFunc(options, func(o Option) bool { return o.Value == c.Value }) {
		c.Options = slices.Concat(options, OptionsOf(c.Value))
	}
	return c
}

// Rows is the height of a textarea that shows all of its value.
func (c Control) Rows() int { return min(strings.Count(c.Value, "\n")+2, 24) }

// Many returns a control for several values, in their order. As with Choice, each is one of its options.
func (f FilledForm) Many(name, label, hint string, options []Option) Control {
	c := Control{Name: name, Label: label, Hint: hint, Errors: f.Errors[name], Type: "text", Options: options, Values: Filled(f.Values[name])}
	for _, value := range c.Values {
		if !slices.ContainsFunc(c.Options, func(o Option) bool { return o.Value == value }) {
			c.Options = slices.Concat(c.Options, OptionsOf(value))
		}
	}
	return c
}

// Filled returns the rows of a list that are not blank.
func Filled(rows []string) (values []string) {
	for _, row := range rows {
		if value := strings.TrimSpace(row); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// Has reports whether a value is one of the control's.
func (c Control) Has(value string) bool { return slices.Contains(c.Values, value) }

// Slots are the rows of a list: its values, and a blank one for the next.
func (c Control) Slots() []string { return append(slices.Clone(c.Values), "") }

// maxMenu is the most options that are still easier to scroll through than to type.
const maxMenu = 100

// IsMenu reports whether the rows of a list are chosen, and not typed with suggestions.
func (c Control) IsMenu() bool { return !c.Free && len(c.Options) > 0 && len(c.Options) <= maxMenu }
