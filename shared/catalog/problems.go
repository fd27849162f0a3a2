package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

const maxProblems = 200

// A Problem is an error or a warning. It has no File if it is not about a place
// in the files given, and no Ref if it is not about one definition.
type Problem struct {
	yamldoc.Place
	Ref     Ref
	Message string
	About   yamldoc.About `json:"-"`
}

// Text returns the message, after the definition that it is about.
func (p Problem) Text() string {
	if p.Ref.Kind == "" {
		return p.Message
	}
	return strings.TrimSpace(p.Ref.String()) + ": " + p.Message
}

func (p Problem) String() string {
	if p.File == "" {
		return p.Text()
	}
	return p.Location() + ": " + p.Text()
}

// Problems is everything that is wrong with a change, in order of place.
type Problems []Problem

// Error gives one problem to a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// generalProblem is an error about a change as a whole.
func generalProblem(format string, args ...any) Problems {
	return Problems{{Message: fmt.Sprintf(format, args...)}}
}

// sorted sorts the problems by place, and replaces those past maxProblems with their count.
func (ps Problems) sorted() Problems {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	if len(ps) <= maxProblems {
		return ps
	}
	return slices.Concat(ps[:maxProblems], generalProblem("and %d more", len(ps)-maxProblems))
}
