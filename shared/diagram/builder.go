package diagram

import (
	"fmt"
	"slices"

	"rouse/shared/catalog"
)

// Past these limits nobody can read a drawing, and Mermaid refuses it.
const (
	maxNodes = 150
	maxEdges = 300
)

// absent is the index of a node that there was no room for.
const absent = -1

// A builder builds a Graph. What is nearest the subject is added first.
type builder struct {
	View
	graph     *Graph
	byKey     map[string]int
	truncated bool
}

func newBuilder(v View, subject catalog.Ref) *builder {
	b := &builder{View: v, graph: &Graph{title: subject.String()}, byKey: map[string]int{}}
	first := b.definition(subject)
	b.graph.nodes[first].subject = true
	return b
}

// add returns the node with the key, which is n unless there is one already.
func (b *builder) add(key string, n node) int {
	if i, ok := b.byKey[key]; ok {
		return i
	}
	if len(b.graph.nodes) >= maxNodes || len(b.graph.edges) >= maxEdges {
		b.truncated = true
		return absent
	}
	b.byKey[key] = len(b.graph.nodes)
	b.graph.nodes = append(b.graph.nodes, n)
	return b.byKey[key]
}

// definition gives one that is out of view a nameless node, since without any a
// chain would seem to end there.
func (b *builder) definition(ref catalog.Ref) int {
	switch {
	case b.hides(ref):
		return b.add("hidden", node{role: roleOpen, title: "not yours to view"})
	case !b.shows(ref):
		return b.add(ref.String(), node{role: roleOpen, caption: "does not exist", title: ref.Name})
	}
	return b.add(ref.String(), b.describe(b.Catalog.Get(ref)))
}

func (b *builder) end(title string) int {
	return b.add("end "+title, node{role: roleEnd, title: title})
}

func (b *builder) connect(e edge) {
	switch {
	case e.from == absent || e.to == absent || slices.Contains(b.graph.edges, e):
	case len(b.graph.edges) >= maxEdges:
		b.truncated = true
	default:
		b.graph.edges = append(b.graph.edges, e)
	}
}

func (b *builder) neighbours(ref catalog.Ref) {
	related := b.Related(ref)
	for _, link := range slices.Concat(related.RefersTo, related.ReferredToBy) {
		b.connect(edge{b.definition(link.From), b.definition(link.To), link.Field, link.ByExpression})
	}
}

func (b *builder) finish() *Graph {
	if b.truncated {
		b.graph.nodes = append(b.graph.nodes, node{
			role: roleOpen, title: "Not everything is drawn",
			details: []string{fmt.Sprintf("A diagram ends at %d boxes or %d arrows.", maxNodes, maxEdges)},
		})
	}
	return b.graph
}
