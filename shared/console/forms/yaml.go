package forms

import (
	"encoding/json"
	"strconv"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
)

// File returns what was entered, for the catalog to read and to judge.
func (f *Form) File() catalog.File {
	var out strings.Builder
	out.WriteString("kind: " + string(f.kind))
	f.root.writeYAML(&out, "\n")
	return catalog.File{Name: f.fileName(), Content: out.String() + "\n"}
}

// quoted is valid YAML, whose escapes include Go's.
func quoted(text string) string { return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD")) }

// writeYAML writes what follows the node's key. Each line starts with newLine, which indents it.
func (n *node) writeYAML(out *strings.Builder, newLine string) {
	switch {
	case n.isJSON() && n.hasValidJSON():
		var body yamldoc.JSON
		_ = body.UnmarshalJSON([]byte(n.text())) // It is valid.
		out.WriteString(strings.ReplaceAll("\n"+yamldoc.Format(body), "\n", newLine))
	case n.shape == single:
		out.WriteString(" " + quoted(n.text()))
	case n.shape == list && len(n.values) == 0:
		out.WriteString(" []")
	case n.shape == list:
		for _, value := range n.values {
			out.WriteString(newLine + "- " + quoted(value))
		}
	case n.isBlank() && newLine != "\n":
		out.WriteString(" {}")
	}
	for _, child := range n.children {
		switch {
		case !n.saves(child):
			continue
		case n.shape == rows:
			out.WriteString(newLine + "-")
		case n.shape == pairs:
			// Only a key that is marked as one may be long.
			out.WriteString(newLine + "? " + quoted(child.entry) + newLine + ":")
		default:
			out.WriteString(newLine + child.key + ":")
		}
		child.writeYAML(out, newLine+"  ")
	}
}

func (n *node) hasValidJSON() bool { return json.Valid([]byte(n.text())) }

func (f *Form) fileName() string { return "form " + f.prefix }
