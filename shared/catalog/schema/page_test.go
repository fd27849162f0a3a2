package schema_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/infra/simulator/policytest"
)

const pageIntroduction = `# Fields

<!-- Generated from the comments on the structs. Do not edit; run: ` + regenerate + ` -->

This page lists every kind of document that a file can hold, with its fields. [Definitions](definitions.md) explains how to write and apply the files, and how to get this help in your editor. The [types of values](#types-of-values) are at the end.

## Fields of every kind
`

// A page is docs/reference/fields.md.
type page struct{ strings.Builder }

func (m model) page() string {
	var p page
	p.WriteString(pageIntroduction)
	p.fields(m.header)
	for _, o := range m.objects {
		p.object(o)
	}
	p.paragraph("## Types of values")
	p.paragraph("A type that starts with \"list:\" takes a list of such values, or just one. A type that starts with \"map:\" takes `key: value` pairs with such values, and with keys that you choose.")
	p.table("Type", "How to write it")
	for _, v := range valueTypes {
		if v.label != "" {
			p.row(v.label, v.description)
		}
	}
	return p.String()
}

func (p *page) paragraph(text string) { p.WriteString("\n" + text + "\n") }

func (p *page) table(headings ...string) {
	p.WriteString("\n")
	p.row(headings...)
	p.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	p.WriteString("|\n")
}

func (p *page) object(o *object) {
	level, text := "###", o.description
	if o.kind != "" {
		level = "##"
	}
	if short := o.kind.ShortName(); short != "" && !strings.EqualFold(short+"s", o.title) && !strings.EqualFold(short, o.title) {
		text += " The short name of the kind is `" + short + "`."
	}
	if keys := o.exclusiveKeys(); keys != nil {
		text += " It must have exactly one of " + codeList(keys, "and") + "."
	}
	p.paragraph(level + " " + o.title)
	p.paragraph(text)
	p.fields(o)
	if o.hasActions() {
		p.actions()
	}
}

func (p *page) fields(o *object) {
	p.table("Field", "Type", "Default", "Description")
	for _, f := range o.fields {
		absent := ""
		switch {
		case f.required:
			absent = "Required"
		case f.defaultValue != "":
			absent = "`" + f.defaultValue + "`"
		}
		p.row("`"+f.key+"`", f.typeLabel(), absent, f.description)
	}
}

func (p *page) actions() {
	p.table("`do`", "Required fields", "Optional fields, besides `at`")
	actions := policytest.Actions()
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		p.row("`"+name+"`", codeList(actions[name].Required, "and"), codeList(actions[name].Optional, "and"))
	}
}

func (f field) typeLabel() string {
	switch {
	case f.isList:
		return "list: " + f.memberLabel()
	case f.isMap:
		return "map: " + f.memberLabel()
	}
	return f.memberLabel()
}

func (f field) memberLabel() string {
	switch {
	case f.object != nil:
		return link(f.object.title)
	case f.names != "":
		return link(f.names) + " name"
	case f.bounds != "":
		return f.value.label + " from " + strings.Replace(f.bounds, "-", " to ", 1)
	case f.value.id == "kind":
		return "a kind on this page"
	case f.value.label == "":
		return codeList(f.value.choices, "or")
	}
	return f.value.label
}

func link(heading string) string {
	return fmt.Sprintf("[%s](#%s)", heading, strings.ReplaceAll(strings.ToLower(heading), " ", "-"))
}

func codeList(words []string, conjunction string) string {
	last := len(words) - 1
	switch last {
	case -1:
		return ""
	case 0:
		return "`" + words[0] + "`"
	}
	return "`" + strings.Join(words[:last], "`, `") + "` " + conjunction + " `" + words[last] + "`"
}
