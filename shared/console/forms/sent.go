package forms

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A control is named by its path, such as routes.2.team. These go with some of them.
const (
	// exactSuffix holds what a browser would not send back unchanged, such as a script with CRLF.
	exactSuffix  = "-exact"
	entrySuffix  = "-name"
	chosenSuffix = "-chosen"
	emptySuffix  = "-empty"
	// countSuffix holds the number of pairs or rows.
	countSuffix    = "-count"
	passwordPrefix = "password-"
)

// maxRows is above every limit of the catalog, which can then name its own.
const maxRows = 1100

func join(name, step string) string {
	if name == "" {
		return step
	}
	return name + "." + step
}

// A reader makes nodes of what a browser sent.
type reader struct {
	sent url.Values
	// rowsLeft keeps a few bytes from asking for millions of rows.
	rowsLeft int
}

func (r *reader) read(f *field, name string) *node {
	n := &node{field: f, empty: f.emptiable && r.sent.Has(name+emptySuffix)}
	switch f.shape {
	case single, list:
		n.values = f.tidy(r.sent[name])
		var exact []string
		if json.Unmarshal([]byte(r.sent.Get(name+exactSuffix)), &exact) == nil && f.same(f.tidy(exact), n.values) {
			n.values = exact
		}
		if f.secret {
			n.password = strings.TrimSpace(r.sent.Get(passwordPrefix + name))
		}
	case group:
		for _, child := range f.fields {
			n.children = append(n.children, r.read(child, join(name, child.key)))
		}
		n.choose()
		if chosen := n.child(r.sent.Get(name + chosenSuffix)); chosen != nil && chosen.exclusive {
			n.chosen = chosen.key
		}
	case pairs, rows:
		count, _ := strconv.Atoi(r.sent.Get(name + countSuffix))
		count = max(0, min(count, maxRows, r.rowsLeft))
		r.rowsLeft -= count
		for i := range count {
			at := join(name, strconv.Itoa(i))
			child := r.read(f.member, at)
			child.entry = strings.TrimSpace(r.sent.Get(at + entrySuffix))
			n.children = append(n.children, child)
		}
		if f.shape == pairs {
			n.children = slices.DeleteFunc(n.children, (*node).isBlank)
		}
	}
	return n
}

var (
	toLineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	toOneLine   = strings.NewReplacer("\r", "", "\n", "")
)

// tidy drops blank values, and what a browser or a careless paste adds to the others.
func (f *field) tidy(sent []string) (values []string) {
	for _, value := range sent {
		if value = toLineFeeds.Replace(value); f.shape == list {
			value = toOneLine.Replace(value)
		}
		trimmed := strings.TrimSpace(value)
		switch {
		case trimmed == "":
		case f.spacesCount || strings.Contains(trimmed, "\n") && !strings.HasPrefix(trimmed, "="):
			values = append(values, value)
		default:
			values = append(values, trimmed)
		}
	}
	if f.shape == single {
		return values[:min(len(values), 1)]
	}
	return values
}

func (f *field) same(a, b []string) bool {
	if f.unordered {
		a, b = slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b)))
	}
	return slices.Equal(a, b)
}

// exact is the value of the control with exactSuffix, or "" if the node needs none.
func (n *node) exact() string {
	if slices.Equal(n.tidy(n.values), n.values) && (!n.unordered || len(n.values) < 2) {
		return ""
	}
	encoded, _ := json.Marshal(n.values) // Any strings can be encoded.
	return string(encoded)
}

// encode adds what a browser would send for the node.
func (n *node) encode(name string, into url.Values) {
	set := func(name, value string) {
		if value != "" {
			into.Set(name, value)
		}
	}
	into[name] = n.values
	set(name+exactSuffix, n.exact())
	set(name+entrySuffix, n.entry)
	set(name+chosenSuffix, n.chosen)
	if n.empty {
		set(name+emptySuffix, "true")
	}
	if n.shape == pairs || n.shape == rows {
		set(name+countSuffix, strconv.Itoa(len(n.children)))
	}
	for i, child := range n.children {
		child.encode(join(name, n.step(i)), into)
	}
}
