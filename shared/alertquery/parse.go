// Package alertquery reads what a person types to search for alerts, and says which alerts it finds.
package alertquery

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rouse/shared/fault"
)

// The limits of a query.
const (
	MaxChars = 1000
	MaxTerms = 20
)

// A Query finds the alerts that have all of its terms. The zero value finds every alert.
type Query struct {
	// words are folded.
	words []string
	pairs []pair
	// needles are in the stored form of every alert that it finds, once that is blurred.
	needles [][]byte
}

// A pair is a term of the form NAME=VALUE.
type pair struct{ name, value string }

// Parse reads terms with spaces between. A term is a word, a phrase in double quotes, or
// NAME=VALUE, whose value may be in quotes.
func Parse(typed string) (q Query, err error) {
	if utf8.RuneCountInString(typed) > MaxChars {
		return q, fault.New(fault.Invalid, "a search has at most %d characters", MaxChars)
	}
	terms := split(strings.ToValidUTF8(typed, " "))
	if len(terms) > MaxTerms {
		return q, fault.New(fault.Invalid, "search for at most %d words, or put a phrase in double quotes", MaxTerms)
	}
	for _, t := range terms {
		q.add(t)
	}
	return q, nil
}

func (q *Query) add(t term) {
	name, value, isPair := strings.Cut(t.text, "=")
	// The = of a phrase or of a URL is only text.
	if isPair && name != "" && len(name) < t.unquoted && !strings.Contains(name, "?") {
		q.pairs = append(q.pairs, pair{name, value})
	} else {
		value = t.text
		q.words = append(q.words, fold(value))
	}
	q.needles = append(q.needles, blur(nil, []byte(longestBlurrable(value))))
}

// A term is without its quotes. unquoted is how many bytes of it come before the first.
type term struct {
	text     string
	unquoted int
}

func split(typed string) (terms []term) {
	var text strings.Builder
	quoted, firstQuote := false, -1
	end := func() {
		if firstQuote < 0 {
			firstQuote = text.Len()
		}
		if strings.TrimSpace(text.String()) != "" {
			terms = append(terms, term{text.String(), firstQuote})
		}
		text.Reset()
		firstQuote = -1
	}
	for _, r := range typed {
		switch {
		// A phone's keyboard curls them.
		case slices.Contains([]rune(`"“”„`), r):
			if firstQuote < 0 {
				firstQuote = text.Len()
			}
			quoted = !quoted
		case !quoted && (unicode.IsSpace(r) || r == '\ufeff'):
			end()
		default:
			text.WriteRune(r)
		}
	}
	end()
	return terms
}

// IsZero reports a query with no terms.
func (q Query) IsZero() bool { return len(q.words) == 0 && len(q.pairs) == 0 }

// OnlyWord returns the term of a query that is one word, in lower case, or else "".
func (q Query) OnlyWord() string {
	if len(q.words) != 1 || len(q.pairs) > 0 {
		return ""
	}
	return q.words[0]
}

// CutLabels returns the terms that only a label can meet, which an index can look for, and a
// query of the others. It leaves there a label that is taken, or that comes twice.
func (q Query) CutLabels(taken map[string]string) (labels map[string]string, rest Query) {
	labels, rest = map[string]string{}, Query{words: q.words, needles: q.needles}
	maps.Copy(labels, taken)
	for _, p := range q.pairs {
		_, twice := labels[p.name]
		if _, isField := (&Fields{}).named(p.name); isField || twice {
			rest.pairs = append(rest.pairs, p)
		} else {
			labels[p.name] = p.value
		}
	}
	return labels, rest
}
