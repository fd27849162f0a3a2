package expression

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A template is a text with ${name} in it.
type template []part

// A part is one of a literal, a variable, a label and a path in the body.
type part struct {
	literal  string
	variable string
	label    string
	inBody   bool
	path     []string
}

func (v vocabulary) parseTemplate(text string) (template, error) {
	var parts template
	rest := text
	if strings.HasPrefix(text, `\=`) {
		rest = text[1:]
	}
	for {
		before, after, found := strings.Cut(rest, "${")
		if !found {
			return append(parts, part{literal: rest}), nil
		}
		if strings.HasSuffix(before, "$") {
			parts, rest = append(parts, part{literal: before + "{"}), after
			continue
		}
		offset := utf8.RuneCountInString(text[:len(text)-len(after)]) - len("${")
		name, after, closed := strings.Cut(after, "}")
		if !closed {
			return nil, errorAt(offset, "${ has no closing }; write $${ for a plain ${")
		}
		value, err := v.parseName(strings.TrimSpace(name))
		if err != nil {
			return nil, errorAt(offset, "%v", err)
		}
		parts, rest = append(parts, part{literal: before}, value), after
	}
}

func (v vocabulary) parseName(name string) (part, error) {
	if v.inBody {
		return parseBodyPath(name)
	}
	if name != "" && v.has(name) && (v.inProcess || name != "labels") {
		return part{variable: name}, nil
	}
	if name == "" {
		return part{}, errors.New("${} needs a name in it")
	}
	head, label, _ := strings.Cut(name, ".")
	switch {
	case v.inProcess || head != "labels":
		return part{}, fmt.Errorf("unknown name %.64q%s", name, v.listHint(head))
	case label == "":
		return part{}, fmt.Errorf("%s needs a label's name, as in ${labels.team}", head)
	case strings.ContainsAny(label, " \t\n\"'"):
		return part{}, fmt.Errorf("%.64q is not a label's name; for an expression, start the field with =", label)
	}
	return part{label: label}, nil
}

func (t template) usage() (u usage) {
	for _, part := range t {
		if part.label != "" {
			u.variables = append(u.variables, "labels")
		} else if part.variable != "" {
			u.variables = append(u.variables, part.variable)
		}
	}
	return u
}

func (t template) render(s *scope) (_ string, err error) {
	var out strings.Builder
	for _, part := range t {
		value := part.literal
		switch {
		case part.variable != "":
			value = s.variable(part.variable)
		case part.inBody:
			value, _ = toText(s.body.at(part.path, given)) // Each of a body's values can be written.
		case part.label != "":
			value, err = s.label(s.alert.Labels, part.label, given)
			if err != nil {
				return "", err
			}
		}
		if out.Len()+len(value) > maxRendered {
			return "", errTooLong
		}
		out.WriteString(value)
	}
	return out.String(), nil
}
