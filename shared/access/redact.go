package access

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog"
)

const (
	hintOpening = "; did you mean "
	withheld    = "[the rest is about a definition that you may not view]"
)

var word = regexp.MustCompile(`\w(?:[\w.@-]*[\w-])?`)

// Redact returns the errors or warnings of a change to the catalog, without what
// they say of definitions that the caller may not view. files are the caller's own.
func (c Caller) Redact(problems catalog.Problems, definitions *catalog.Catalog, files []catalog.File) catalog.Problems {
	if len(problems) == 0 || c.ViewsAll() {
		return problems
	}
	hidden, own := c.hiddenNames(definitions), ownProblems(files)
	var shown catalog.Problems
	for _, p := range problems {
		switch about := definitions.Get(p.Ref); {
		case own[p]:
		case p.File == "" && about != nil && !c.MayView(about):
			p = catalog.Problem{Message: "the change affects " + hiddenOne(p.Ref.Kind) + ", which depends on it; ask someone who may"}
		default:
			p.Message = cutAtHiddenName(p.Message, hidden)
		}
		if !slices.Contains(shown, p) {
			shown = append(shown, p)
		}
	}
	return shown
}

// ownProblems are those that the files have when applied to an empty catalog. They
// reveal nothing about the real one.
func ownProblems(files []catalog.File) map[catalog.Problem]bool {
	_, problems, err := catalog.Empty().Apply(files, catalog.Prune{})
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		problems = mistakes
	}
	own := map[catalog.Problem]bool{}
	for _, p := range problems {
		own[p] = true
	}
	return own
}

// hiddenNames are those of the definitions that the caller may not view, and of
// the applications in which they may view none.
func (c Caller) hiddenNames(definitions *catalog.Catalog) map[string]bool {
	hidden, visible := map[string]bool{}, map[string]bool{}
	for _, definition := range definitions.All() {
		head, shown := definition.Head(), c.MayView(definition)
		hidden[head.Name], visible[head.Application] = hidden[head.Name] || !shown, visible[head.Application] || shown
	}
	for application, shown := range visible {
		hidden[application] = hidden[application] || !shown
	}
	return hidden
}

// cutAtHiddenName ends a message where it first uses a hidden name, since what follows
// may describe that definition. It scans words, so that it also covers messages that
// are added later. A name in quotes is one that the caller can read already.
func cutAtHiddenName(message string, hidden map[string]bool) string {
	for _, at := range word.FindAllStringIndex(message, -1) {
		start, name := message[:at[0]], message[at[0]:at[1]]
		switch {
		case !hidden[name] && !hidden[name+"."]:
		case strings.HasSuffix(start, hintOpening):
			return strings.TrimSuffix(start, hintOpening)
		case strings.HasSuffix(start, `"`) && strings.HasPrefix(message[at[1]:], `"`):
			return start + name + `" ` + withheld
		default:
			return start + withheld
		}
	}
	return message
}
