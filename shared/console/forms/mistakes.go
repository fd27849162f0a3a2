package forms

import (
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
)

// Check marks what the catalog would not know to be a mistake, and reports whether there was none.
func (f *Form) Check() bool { return f.root.check() }

func (n *node) check() bool {
	switch {
	case n.isJSON() && !n.hasValidJSON():
		n.errors = append(n.errors, n.label+` is not valid JSON. Write it like {"text": "${Message}"}.`)
	case n.password != "" && n.isValid != nil && !n.isValid(n.password):
		n.passwordErrors = append(n.passwordErrors, "That is not a URL that Rouse can post to.")
	case n.lacksChosen():
		chosen := n.child(n.chosen)
		chosen.errors = append(chosen.errors, chosen.label+" is missing.")
	}
	ok := len(n.errors)+len(n.passwordErrors) == 0 && !n.lacksChosen()
	for _, child := range n.children {
		if n.saves(child) {
			ok = child.check() && ok
		}
	}
	return ok
}

func (n *node) lacksChosen() bool { return n.chosen != "" && n.child(n.chosen).isBlank() }

// Mark shows the problems that are about the form's fields beside them, and returns the others.
func (f *Form) Mark(problems catalog.Problems) (others catalog.Problems) {
	for _, problem := range problems {
		trail := f.trailOf(problem)
		if len(trail) < 2 || trail[1].hidden {
			others = append(others, problem)
			continue
		}
		n := trail[len(trail)-1]
		// Check has said it better, of the alternative that was chosen.
		if holder := trail[len(trail)-2]; n.exclusive && holder.lacksChosen() || n.isJSON() && !n.hasValidJSON() {
			continue
		}
		n.errors = append(n.errors, sentence(trail, problem.About.Detail))
	}
	return others
}

// Reword returns the problems, with those that are about the form's fields in the form's words.
func (f *Form) Reword(problems catalog.Problems) catalog.Problems {
	problems = slices.Clone(problems)
	for i, problem := range problems {
		if trail := f.trailOf(problem); len(trail) > 1 {
			problems[i].Message = placeOf(trail) + sentence(trail, problem.About.Detail)
		}
	}
	return problems
}

// trailOf returns the nodes from the root to the one that a problem is about, or as far as it can tell.
func (f *Form) trailOf(problem catalog.Problem) []*node {
	if problem.File != f.fileName() {
		return nil
	}
	trail := []*node{f.root}
	for rest := problem.About.Path; rest != ""; {
		n := trail[len(trail)-1]
		step, _, _ := strings.Cut(rest[1:], "/")
		child := n.child(step)
		if n.shape == pairs {
			child = n.pair(rest[1:])
		}
		if child == nil {
			break
		}
		if trail = append(trail, child); n.shape == pairs {
			break
		}
		rest = rest[1+len(step):]
	}
	return trail
}

// pair returns the pair that a path ends in, or nil. Its name may hold a slash.
func (n *node) pair(path string) *node {
	for _, child := range n.children {
		if path == child.entry || child.shape == list && strings.HasPrefix(path, child.entry+"/") {
			return child
		}
	}
	return nil
}

// placeOf names the rows and groups that hold the last node, as in "Route 2: ".
func placeOf(trail []*node) (place string) {
	for i := 1; i < len(trail)-1; i++ {
		if trail[i].shape == group {
			place += labelAt(trail[:i+1]) + ": "
		}
	}
	return place
}

func labelAt(trail []*node) string {
	n, holder := trail[len(trail)-1], trail[len(trail)-2]
	switch holder.shape {
	case rows:
		return holder.rowTitle(slices.Index(holder.children, n))
	case pairs:
		return quote(n.entry)
	}
	return n.label
}

func quote(label string) string { return "“" + label + "”" }

// sentence says a detail of the last node of a trail, in the form's words.
func sentence(trail []*node, detail string) string {
	holder := trail[0]
	for _, n := range trail[:len(trail)-1] {
		if n.shape == group {
			holder = n
		}
	}
	label := labelAt(trail)
	if strings.HasPrefix(detail, `"`) || trail[len(trail)-1].shape == group {
		label += ":"
	} else if strings.Contains(label, " ") && !strings.HasPrefix(label, "“") {
		label = quote(label)
	}
	return strings.Replace(web.Sentence(label+" "+holder.inOwnWords(detail)), "?.", "?", 1)
}

// forFiles matches the advice that only helps someone who writes a file, and gives what replaces it.
var forFiles = []struct {
	advice *regexp.Regexp
	with   string
}{
	{regexp.MustCompile(` on line \d+`), ""},
	{regexp.MustCompile(`; define it with kind: \w+`), ""},
	{regexp.MustCompile(`AlertSource matches it; add one with type: (\w+) and an escalation`), "source matches it; add one of the type $1, with a first stage"},
	{regexp.MustCompile(`such as \{(\w+): ([^}]*)\}`), "such as $1 with $2"},
	{regexp.MustCompile(`(such as|as in) [a-zA-Z]+: `), "$1 "},
	{regexp.MustCompile(`; define one with kind: \w+`), "; add one under Definitions"},
	{regexp.MustCompile(`, write webhook instead`), ", choose a webhook as the type"},
	{regexp.MustCompile(`; store its value with rouse secret set`), ""},
	{regexp.MustCompile(`, here or from rouse profile set`), ", here or on their own page"},
}

// mention matches what a user wrote, which stays as it is, and each word that may be a key.
var mention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(?:\b(?:with|without|needs|requires|after|before|beside|of|than|use|give|add|set|remove) )?\b[a-z][A-Za-z]*\b`)

// inOwnWords replaces the keys of a group's fields by their labels. A key that is also an ordinary
// word, such as "start", is taken for a key only where a sentence would name a field.
func (f *field) inOwnWords(detail string) string {
	for _, rule := range forFiles {
		detail = rule.advice.ReplaceAllString(detail, rule.with)
	}
	return mention.ReplaceAllStringFunc(detail, func(words string) string {
		lead := words[:strings.LastIndexByte(words, ' ')+1]
		key := words[len(lead):]
		if label := f.labelOf(key); label != "" && !strings.HasPrefix(words, `"`) && (lead != "" || key != strings.ToLower(key)) {
			return lead + quote(label)
		}
		return words
	})
}

// labelOf returns the label of one of a group's fields, or "".
func (f *field) labelOf(key string) string {
	for _, child := range f.fields {
		if child.key == key {
			return child.label
		}
	}
	return ""
}

var code = regexp.MustCompile("`[^`]*`")

// plainHint is the hint of one of a group's fields, with labels in place of keys.
func (f *field) plainHint(of *field) string {
	return code.ReplaceAllStringFunc(of.hint, func(marked string) string {
		word := strings.Trim(marked, "`")
		if label := f.labelOf(word); label != "" {
			return quote(label)
		}
		return word
	})
}
