// Package forms makes the form of any kind of definition, from the catalog's description of its
// fields. A new field of the catalog appears in its form with no change here; wordings.go gives it
// a better label and place.
//
// A Form is a tree of text. It is filled from a definition or from what a browser sent, is shown
// by the template "fields", and is handed to the catalog as a file. The catalog alone judges it.
package forms

import (
	"reflect"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// A Form holds the fields of one definition.
type Form struct {
	kind catalog.Kind
	// prefix starts the names of its controls, so that one page can hold several forms.
	prefix  string
	root    *node
	pickers *pickers
}

// Of returns a form that shows a definition. The prefix is empty, or a word without spaces or dots
// that tells the form from others on its page. The view fills the pickers.
func Of(req *web.Request, view definitions.View, definition catalog.Definition, prefix string) *Form {
	kind := definition.Head().Kind
	return &Form{kind, prefix, nodeOf(kinds()[kind], reflect.ValueOf(definition)), newPickers(req, view)}
}

// Sent returns the form as the request holds it, after adding, removing or moving the row that it asks for.
func Sent(req *web.Request, view definitions.View, kind catalog.Kind, prefix string) *Form {
	// Every row sends some control.
	r := reader{sent: req.HTTP.PostForm, rowsLeft: len(req.HTTP.PostForm)}
	f := &Form{kind, prefix, r.read(kinds()[kind], prefix), newPickers(req, view)}
	f.rearrange(req.Field(rowsButton))
	f.nameSecrets()
	return f
}

// Ref is the kind, and the name that was entered.
func (f *Form) Ref() catalog.Ref { return catalog.Ref{Kind: f.kind, Name: f.Get("name")} }

// find returns the node at a path such as "rotations.0.users", or nil.
func (f *Form) find(path string) *node {
	n := f.root
	for step := range strings.SplitSeq(path, ".") {
		if n = n.child(step); n == nil {
			break
		}
	}
	return n
}

// Get returns what a field holds. Like Set and Refuse, it takes a key, or a path such as "rotations.0.start".
func (f *Form) Get(path string) string { return f.find(path).text() }

// Set replaces what a field of one value, or a list of them, holds.
func (f *Form) Set(path string, values ...string) {
	f.find(path).values = web.Filled(values)
	f.nameSecrets()
}

// Refuse shows a message beside a field.
func (f *Form) Refuse(path, message string) {
	n := f.find(path)
	n.errors = append(n.errors, message)
}

// Hide leaves fields out of sight. The form still carries their values.
func (f *Form) Hide(keys ...string) *Form {
	for _, child := range f.root.children {
		child.hidden = child.hidden || slices.Contains(keys, child.key)
	}
	return f
}

// Only hides all other fields.
func (f *Form) Only(keys ...string) *Form {
	for _, child := range f.root.children {
		child.hidden = !slices.Contains(keys, child.key)
	}
	return f
}

// Definition returns what was entered. Its fields are checked, but not what they refer to. An
// error is catalog.Problems, for Mark.
func (f *Form) Definition() (catalog.Definition, error) {
	definitions, err := catalog.Read([]catalog.File{f.File()})
	if err != nil {
		return nil, err
	}
	return definitions[0], nil
}
