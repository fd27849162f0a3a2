package forms

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// A node is what a form holds for one field. It is all text, so that it can hold mistakes too.
type node struct {
	*field
	// values are those of a single or a list.
	values []string
	// children are the fields of a group, or the members of pairs or rows.
	children []*node
	// entry is the name of one of several pairs.
	entry string
	// chosen is the key of the alternative that a group has.
	chosen string
	// empty says that an emptiable list is empty, and not absent.
	empty bool
	// password is the value that was typed for the secret which the node names.
	password string
	// namedForUser says that the secret's name was not typed, and so is not shown as if it had been.
	namedForUser bool

	errors, passwordErrors []string
	hidden, hasFocus       bool
}

func blank(f *field) *node {
	n := &node{field: f}
	for _, child := range f.fields {
		n.children = append(n.children, blank(child))
	}
	n.choose()
	return n
}

// nodeOf returns the node that shows a value of a definition.
func nodeOf(f *field, v reflect.Value) *node {
	if v.IsZero() {
		return blank(f)
	}
	n := &node{field: f}
	switch v = reflect.Indirect(v); f.shape {
	case single:
		n.values = []string{yamldoc.Text(v)}
		if indented := new(bytes.Buffer); f.isJSON() && json.Indent(indented, []byte(v.String()), "", "  ") == nil {
			n.values[0] = indented.String()
		}
	case list:
		for _, item := range v.Seq2() {
			n.values = append(n.values, yamldoc.Text(item))
		}
		n.empty = f.emptiable && v.Len() == 0
	case pairs:
		for key, value := range v.Seq2() {
			pair := nodeOf(f.member, value)
			pair.entry = key.String()
			n.children = append(n.children, pair)
		}
		slices.SortFunc(n.children, func(a, b *node) int { return strings.Compare(a.entry, b.entry) })
	case rows:
		for _, item := range v.Seq2() {
			n.children = append(n.children, nodeOf(f.member, item))
		}
	case group:
		for _, child := range f.fields {
			n.children = append(n.children, nodeOf(child, v.FieldByIndex(child.index)))
		}
		n.choose()
	}
	return n
}

// choose picks the alternative that has a value, or else the first.
func (n *node) choose() {
	for _, child := range n.children {
		if child.exclusive && (n.chosen == "" || !child.isBlank()) {
			n.chosen = child.key
		}
	}
}

func (n *node) text() string { return strings.Join(n.values, ", ") }

// isBlank reports whether nothing has been entered. A row counts even if it is blank, since a route may be.
func (n *node) isBlank() bool {
	if n.shape == rows {
		return len(n.children) == 0
	}
	return len(n.values) == 0 && n.entry == "" && !n.empty && !slices.ContainsFunc(n.children, func(child *node) bool { return n.saves(child) })
}

// saves reports whether a child goes into the definition.
func (n *node) saves(child *node) bool {
	return n.shape == rows || !child.isBlank() && (!child.exclusive || child.key == n.chosen)
}

// step is what follows the node's own name in that of a child.
func (n *node) step(i int) string {
	if n.shape == group {
		return n.children[i].key
	}
	return strconv.Itoa(i)
}

// child returns the one that a step leads to, or nil.
func (n *node) child(step string) *node {
	for i, child := range n.children {
		if n.step(i) == step {
			return child
		}
	}
	return nil
}

func (n *node) walk(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.children, func(child *node) bool { return !child.walk(yield) })
}

// needsAttention reports whether the node, or one below it, has an error or the focus.
func (n *node) needsAttention() bool {
	return !n.walk(func(n *node) bool { return len(n.errors)+len(n.passwordErrors) == 0 && !n.hasFocus })
}
