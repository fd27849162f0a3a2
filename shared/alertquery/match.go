package alertquery

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rouse/shared/alert"
)

// Fields are the parts of an alert that are searched. They have the tags of a stored alert, so
// that a search need decode no more of one.
type Fields struct {
	ID       string            `json:"id"`
	Summary  string            `json:"summary"`
	Message  string            `json:"message"`
	Details  string            `json:"details"`
	Source   string            `json:"source"`
	Key      string            `json:"key"`
	Server   string            `json:"server"`
	Check    string            `json:"check"`
	Team     string            `json:"team"`
	Assignee string            `json:"assignee"`
	Severity string            `json:"severity"`
	State    string            `json:"state"`
	Labels   map[string]string `json:"labels"`
}

// FieldsOf returns those of an alert.
func FieldsOf(a *alert.Alert) *Fields {
	return &Fields{
		ID: a.ID, Summary: a.Summary, Message: a.Message, Details: a.Details, Source: a.Source, Key: a.Key, Server: a.Server,
		Check: a.Check, Team: a.Team, Assignee: a.Assignee, Severity: string(a.Severity), State: string(a.State), Labels: a.Labels,
	}
}

// Matches reports whether the query finds the alert.
func (q Query) Matches(f *Fields) bool {
	if slices.ContainsFunc(q.pairs, func(p pair) bool { return !f.has(p) }) {
		return false
	}
	if len(q.words) == 0 {
		return true
	}
	text := f.text()
	return !slices.ContainsFunc(q.words, func(word string) bool { return !strings.Contains(text, word) && !f.isKnownAs(word) })
}

// has takes a label letter for letter, as routes and silences do, and a field in any letter case.
func (f *Fields) has(p pair) bool {
	if value, labelled := f.Labels[p.name]; labelled && value == p.value {
		return true
	}
	values, _ := f.named(p.name)
	return slices.ContainsFunc(values, func(value string) bool { return fold(value) == fold(p.value) })
}

// named returns the ways to write the value of a field.
func (f *Fields) named(name string) (values []string, isField bool) {
	switch strings.ToLower(name) {
	case "source":
		values = []string{f.Source}
	case "key":
		values = []string{f.Key}
	case "server":
		values = []string{f.Server}
	case "check":
		values = []string{f.Check}
	case "team":
		values = []string{f.Team}
	case "severity":
		values = []string{f.Severity}
	case "state":
		values = []string{f.State}
	case "assignee":
		values = []string{f.Assignee, f.Assignee[strings.Index(f.Assignee, ":")+1:]}
	}
	return values, values != nil
}

func (f *Fields) text() string {
	parts := append(make([]string, 0, 8+2*len(f.Labels)), f.Summary, f.Message, f.Details, f.Source, f.Server, f.Check, f.Team, f.Assignee)
	for name, value := range f.Labels {
		parts = append(parts, name, value)
	}
	return fold(strings.Join(parts, "\x00"))
}

// isKnownAs reports the end of the id, or whole words of the key. Both are often random, and
// would hold a short word such as db1 by chance.
func (f *Fields) isKnownAs(word string) bool {
	if len(word) >= len(alert.ShortID(f.ID)) && strings.HasSuffix(fold(f.ID), word) {
		return true
	}
	key := fold(f.Key)
	for from := 0; ; from++ {
		at := strings.Index(key[from:], word)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(key[:from])
		after, _ := utf8.DecodeRuneInString(key[from+len(word):])
		if !inWord(before) && !inWord(after) {
			return true
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// fold is lower case, except that no other letter becomes one of ASCII, which MayMatch would miss.
func fold(s string) string {
	if !strings.Contains(s, "\u0130") && !strings.Contains(s, "\u212a") {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); r < utf8.RuneSelf || lower >= utf8.RuneSelf {
			return lower
		}
		return r
	}, s)
}

// MayMatch is false if the query cannot find the alert that is stored as these bytes, in a form
// that keeps text as it is. It takes a tenth of the time that decoding the Fields does.
func (q Query) MayMatch(stored []byte) bool {
	var room [4096]byte
	blurred := blur(room[:0], stored)
	return !slices.ContainsFunc(q.needles, func(needle []byte) bool { return !bytes.Contains(blurred, needle) })
}

// blur appends text with the bit set that makes an ASCII letter lower case, eight bytes at a time.
func blur(to, text []byte) []byte {
	for ; len(text) >= 8; text = text[8:] {
		to = binary.LittleEndian.AppendUint64(to, binary.LittleEndian.Uint64(text)|0x2020202020202020)
	}
	for _, b := range text {
		to = append(to, b|0x20)
	}
	return to
}

// longestBlurrable returns the longest part of s in which blur hides the letter case.
func longestBlurrable(s string) (longest string) {
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool {
		return r >= utf8.RuneSelf && (unicode.SimpleFold(r) != r || unicode.ToLower(r) != r)
	}) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}
