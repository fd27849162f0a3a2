// Package yamldoc reads YAML documents into structs, and reports every mistake
// with its file, line and column.
//
// Split cuts a file into documents, a Budget parses them within limits of size
// and nesting, and Document.Decode fills a struct by its json tags. The caller
// then validates the struct, and records what it finds on a Field. Format
// writes a struct so that it reads back unchanged.
package yamldoc

import (
	"fmt"
	"strconv"

	"rouse/shared/text"
)

// A Place is where something was written. Lines and columns count from 1.
type Place struct {
	File         string
	Line, Column int
}

// Location returns "file:line:column", or as much of that as is known.
func (p Place) Location() string {
	if p.File == "" || p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A position is a Place without its file, since a document keeps one for each field.
type position struct{ line, column int }

func (p position) in(file string) Place { return Place{file, p.line, p.column} }

// A Problem is an error or a warning.
type Problem struct {
	Place
	Message string
	About   About
}

// About is a problem for a reader who sees a form, and no YAML.
type About struct {
	// Path is that of the field, such as "/checks/2/every". It is empty if the problem is not about one.
	Path string
	// Detail is the message without the field's name, such as "must be at least 1s".
	Detail string
}

// Quote shows in a message what a user wrote, shortened and with nothing hidden.
func Quote(s string) string { return strconv.Quote(text.CutChars(s, 80)) }
