package yamldoc

import (
	"fmt"
	"strconv"
	"strings"
)

// A Document records where the fields of one YAML document were written, and
// what is wrong with them.
type Document struct {
	Errors, Warnings []Problem

	file      string
	positions map[string]position // by field path
	refused   map[string]bool     // by field path
	gapped    map[string]bool     // by the path of each list that had an empty item
	isName    func(string) bool
	options   Options
}

// NewDocument returns a document in which nothing is written yet. Its messages
// call a member of a list by name if isName accepts that name, or else by number.
func NewDocument(isName func(string) bool) *Document { return &Document{isName: isName} }

// WithoutProblems returns the document as if nothing had been found wrong with it.
func (d *Document) WithoutProblems() *Document {
	return &Document{file: d.file, positions: d.positions, isName: d.isName}
}

// Root is the whole document as a field.
func (d *Document) Root() Field { return Field{doc: d} }

// A Field is a part of a document, whether or not it was written.
type Field struct {
	doc    *Document
	path   string // such as "/checks/2/every"
	prefix string // such as "check postgres: "
	key    string // such as "every"
}

// Document is the document that holds the field.
func (f Field) Document() *Document { return f.doc }

// Name is what messages call the field, such as "check postgres: every".
func (f Field) Name() string { return f.prefix + f.key }

// At is the field under a key of this mapping.
func (f Field) At(key string) Field {
	return Field{f.doc, f.path + "/" + key, f.asMapping().prefix, key}
}

// Entry is the value under a key that the user chose.
func (f Field) Entry(key string) Field {
	return Field{f.doc, f.path + "/" + key, f.prefix, singular(f.key) + " " + Quote(key)}
}

// Item is a mapping in this list. Messages about its fields call it by name, or
// by number if it has no usable name.
func (f Field) Item(i int, name string) Field {
	if !f.doc.isName(name) {
		name = "#" + strconv.Itoa(i+1)
	}
	return f.Value(i).WithPrefix(f.prefix + singular(f.key) + " " + name + ": ")
}

// Value is a plain value in this list, which messages call by the list's key.
func (f Field) Value(i int) Field {
	return Field{f.doc, f.path + "/" + strconv.Itoa(i), f.prefix, f.key}
}

// WithPrefix is the field as a mapping whose messages start with the prefix.
func (f Field) WithPrefix(prefix string) Field { return Field{f.doc, f.path, prefix, ""} }

// asMapping puts the field's key, if it has one, before the keys of its own fields.
func (f Field) asMapping() Field {
	if f.key == "" {
		return f
	}
	return f.WithPrefix(f.Name() + ": ")
}

func singular(key string) string {
	if stem, ok := strings.CutSuffix(key, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(key, "s")
}

// Given reports whether the field was written with a value.
func (f Field) Given() bool {
	_, ok := f.doc.positions[f.path]
	return ok
}

// HadEmptyItem reports whether an item with no value was left out of the list.
func (f Field) HadEmptyItem() bool { return f.doc.gapped[f.path] }

// Refused reports whether the field, or one that holds it, has an error.
func (f Field) Refused() bool {
	for path := f.path; path != ""; path = parent(path) {
		if f.doc.refused[path] {
			return true
		}
	}
	return false
}

// Place is where the field was written or, if it was not, what should hold it.
func (f Field) Place() Place { return f.position().in(f.doc.file) }

func (f Field) position() position {
	for path := f.path; path != ""; path = parent(path) {
		if at, ok := f.doc.positions[path]; ok {
			return at
		}
	}
	return f.doc.positions[""]
}

func parent(path string) string { return path[:strings.LastIndexByte(path, '/')] }

// Problem returns a sentence that starts with the field's name, without recording it.
func (f Field) Problem(format string, args ...any) Problem {
	detail := fmt.Sprintf(format, args...)
	return Problem{f.Place(), f.prefix + strings.TrimSpace(f.key+" "+detail), About{f.path, detail}}
}

// Errorf records the field's first error. Later ones usually follow from it, and are dropped.
func (f Field) Errorf(format string, args ...any) {
	if !f.Refused() {
		f.doc.Errors = append(f.doc.Errors, f.Problem(format, args...))
		f.markRefused()
	}
}

func (f Field) markRefused() {
	if f.doc.refused == nil {
		f.doc.refused = map[string]bool{}
	}
	f.doc.refused[f.path] = true
}

// Warn records a warning.
func (f Field) Warn(message string) {
	f.doc.Warnings = append(f.doc.Warnings, f.Problem("%s", message))
}

// Distinct drops the values of this list that are refused, or that fold makes the
// same as an earlier one. Those that stay keep their places in the file.
func (f Field) Distinct(values []string, fold func(string) string) []string {
	var kept []string
	seen := map[string]bool{}
	for i, value := range values {
		at := f.Value(i)
		if !at.Refused() && !seen[fold(value)] {
			f.doc.positions[f.Value(len(kept)).path] = at.position()
			seen[fold(value)] = true
			kept = append(kept, value)
		}
		delete(f.doc.refused, at.path)
	}
	return kept
}
