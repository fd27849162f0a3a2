// Package diagram shows how definitions are related: as a list of links, and
// as a drawing in Mermaid, DOT or SVG.
package diagram

import (
	"fmt"
	"slices"
	"strings"

	"rouse/shared/catalog"
)

// A Graph is a drawing that has yet to be given a format.
type Graph struct {
	title string
	nodes []node
	edges []edge
}

// A role is what a node stands for, and so decides how it looks.
type role string

const (
	roleEntry role = "entry" // where an alert or a process comes from
	roleStage role = "stage"
	roleWork  role = "work"
	roleEnd   role = "end"
	roleOpen  role = "open" // what the drawing cannot name
)

type node struct {
	// ref is zero unless the node is a whole definition.
	ref     catalog.Ref
	role    role
	caption string
	title   string
	details []string
	// subject is what the drawing was asked for.
	subject, marked bool
}

type edge struct {
	from, to int
	label    string
	// dashed says that an expression decides whether the edge is taken.
	dashed bool
}

// Mark highlights a stage as the current one, if it is in the graph.
func (g *Graph) Mark(stage string) {
	i := slices.IndexFunc(g.nodes, func(n node) bool { return n.ref == stageRef(stage) })
	if i >= 0 {
		g.nodes[i].marked, g.nodes[i].caption = true, "current stage"
	}
}

// A Format is a language in which a Graph can be written.
type Format string

// The formats.
const (
	Mermaid Format = "mermaid"
	DOT     Format = "dot"
	SVG     Format = "svg"
)

// ParseFormat reads a format in any letter case.
func ParseFormat(word string) (Format, error) {
	switch format := Format(strings.ToLower(word)); format {
	case Mermaid, DOT, SVG:
		return format, nil
	}
	return "", fmt.Errorf("format %.40q is not one of mermaid, dot and svg", word)
}

// Render writes the graph. Text from definitions stays text in every format.
func (g *Graph) Render(format Format) string {
	switch format {
	case DOT:
		return g.dot()
	case SVG:
		return g.svg()
	}
	return g.mermaid()
}
