package catalog

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	maxMatches    = 10
	maxMatchBytes = 1000
	// LabelPrefix starts the name of a Term that is about a label.
	LabelPrefix = "labels."
)

// MatchFields returns the names in a match that are not labels.
func MatchFields() []string { return []string{"source", "server", "check", "key", "severity"} }

// A Term is one match of a silence or a maintenance window.
type Term struct {
	// Name is a field's, or labels.NAME.
	Name string
	// Globs are alternatives. With Not, a value must fit none of them.
	Globs []string
	Not   bool
}

// ParseTerm reads a match as people type it: a name that is no field's is a label's.
func ParseTerm(key, globs string) Term {
	name, not := strings.CutSuffix(key, "!")
	name, globs = strings.TrimSpace(name), strings.TrimSpace(globs)
	if lower := strings.ToLower(name); slices.Contains(MatchFields(), lower) {
		name = lower
	} else {
		name = LabelPrefix + strings.TrimPrefix(name, LabelPrefix)
	}
	if name == "severity" {
		globs = strings.ToLower(globs)
	}
	return Term{Name: name, Globs: SplitGlobs(globs), Not: not}
}

// SplitGlobs splits at the commas that are neither escaped nor in a class such as [a,b].
func SplitGlobs(list string) (globs []string) {
	start, inClass := 0, false
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == ',' && !inClass:
			globs, start = append(globs, list[start:i]), i+1
		}
	}
	return append(globs, list[start:])
}

// ParseMatch reads matches as people type them, and returns them in their standard form.
func ParseMatch(typed map[string]string) (map[string]string, error) {
	match, size := map[string]string{}, 0
	for _, key := range slices.Sorted(maps.Keys(typed)) {
		term := ParseTerm(key, typed[key])
		name, globs := term.key(), term.List()
		if _, err := path.Match(globs, ""); err != nil || strings.Trim(globs, ", ") == "" || term.Name == LabelPrefix || match[name] != "" {
			return nil, fmt.Errorf("%.100q is empty, repeated or not a glob such as db*", key+"="+typed[key])
		}
		if err := term.checkSeverities(); err != nil {
			return nil, err
		}
		match[name], size = globs, size+len(name)+len(globs)
	}
	if len(match) == 0 || len(match) > maxMatches || size > maxMatchBytes {
		return nil, ErrMatchSize
	}
	return match, nil
}

// ErrMatchSize is ParseMatch's error for too few matches, or too many.
var ErrMatchSize = fmt.Errorf("1 to %d matches of at most %d bytes in all", maxMatches, maxMatchBytes)

func (t Term) checkSeverities() error {
	all := []Severity{Critical, Error, Warning, Info}
	for _, glob := range t.Globs {
		known := slices.ContainsFunc(all, func(s Severity) bool { return fitsGlob(strings.TrimSpace(glob), string(s)) })
		if t.Name == "severity" && !known {
			return fmt.Errorf("severity=%.40s fits none of %v", glob, all)
		}
	}
	return nil
}

func (t Term) key() string {
	if t.Not {
		return t.Name + "!"
	}
	return t.Name
}

// List returns the globs as they are typed.
func (t Term) List() string { return strings.Join(t.Globs, ",") }

func (t Term) String() string { return t.key() + "=" + t.List() }

// Label returns the name of the label that the term is about, if it is about one.
func (t Term) Label() (string, bool) { return strings.CutPrefix(t.Name, LabelPrefix) }

// Fits reports whether a value satisfies the term. One that is missing satisfies none, not
// even * or a negated one, so that in doubt an alert pages.
func (t Term) Fits(value string) bool {
	// A value may itself hold commas.
	listed := fitsGlob(t.List(), value) ||
		len(t.Globs) > 1 && slices.ContainsFunc(t.Globs, func(glob string) bool { return fitsGlob(strings.TrimSpace(glob), value) })
	return value != "" && listed != t.Not
}

// Alternatives returns a term for each of the globs.
func (t Term) Alternatives() []Term {
	terms := make([]Term, len(t.Globs))
	for i, glob := range t.Globs {
		terms[i] = Term{Name: t.Name, Globs: []string{strings.TrimSpace(glob)}}
	}
	return terms
}

// fitsGlob is path.Match, except that * and ? also match a slash.
func fitsGlob(glob, value string) bool {
	ok, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(value, "/", "\x00"))
	return ok
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, ",", `\,`, "\n", "?", "\r", "?")

// GlobOf returns a glob, on one line, that matches a value as it is.
func GlobOf(value string) string { return globEscapes.Replace(value) }
