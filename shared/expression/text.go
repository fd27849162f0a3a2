package expression

import (
	"fmt"
	"strings"
)

// A Text is a field in which ${name} is substituted or, if it starts with "=",
// an expression. "$${" stands for "${", and a leading `\=` for "=". The zero
// Text renders as "". It is safe for concurrent use.
type Text struct {
	// Which variables it reads is known only when it is used.
	source, inProcess *source[renderer]
}

// A renderer is a *program or a template.
type renderer interface {
	render(*scope) (string, error)
}

// ParseText compiles a text.
func ParseText(text string) (Text, error) {
	t := NewText(text)
	return t, t.Err()
}

// NewText keeps a text without compiling it; Err does that.
func NewText(text string) Text { return Text{newSource[renderer](text), newSource[renderer](text)} }

// Err returns the mistake in the text, if it has one.
func (t Text) Err() error {
	_, err := t.renderer()
	return err
}

// Render fills in the alert's values. A missing label is empty.
func (t Text) Render(alert Alert) (string, error) { return t.render(&scope{alert: alert}) }

// RenderName is Render for a field that names an escalation or an address: a
// missing or empty label that would be part of the result is an error.
func (t Text) RenderName(alert Alert) (string, error) {
	return t.render(&scope{alert: alert, naming: true})
}

func (t Text) render(s *scope) (string, error) {
	r, err := t.renderer()
	if err != nil {
		return "", err
	}
	return r.render(s)
}

// Reads reports whether the text mentions any of the alert's variables.
func (t Text) Reads(names ...string) bool { return t.usage().reads(names) }

// ReadsTime reports whether the text calls a Time function.
func (t Text) ReadsTime() bool { return t.usage().time }

func (t Text) usage() usage {
	r, err := t.renderer()
	if err != nil {
		return usage{}
	}
	if parts, ok := r.(template); ok {
		return parts.usage()
	}
	return r.(*program).usage
}

// IsExpression reports whether the text starts with "=".
func (t Text) IsExpression() bool { return strings.HasPrefix(t.String(), "=") }

// Escape returns the text that renders as the value.
func Escape(value string) string {
	if strings.HasPrefix(value, "=") {
		value = `\` + value
	}
	return strings.ReplaceAll(value, "${", "$${")
}

// Labels returns the labels that the text substitutes with ${labels.NAME}.
func (t Text) Labels() []string {
	r, _ := t.renderer()
	parts, _ := r.(template)
	var labels []string
	for _, part := range parts {
		if part.label != "" {
			labels = append(labels, part.label)
		}
	}
	return labels
}

// IsZero reports whether nothing was written.
func (t Text) IsZero() bool { return t.source == nil }

// String returns the text as it was written.
func (t Text) String() string { return t.source.String() }

// MarshalText returns the text as it was written.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText keeps the text without compiling it; Err does that.
func (t *Text) UnmarshalText(text []byte) error {
	*t = NewText(string(text))
	return nil
}

func (t Text) renderer() (renderer, error) {
	if t.IsZero() {
		return template(nil), nil
	}
	return t.source.compile(MaxBytes, alertVocabulary.compileText)
}

func (v vocabulary) compileText(text string) (renderer, error) {
	if !strings.HasPrefix(text, "=") {
		return v.parseTemplate(text)
	}
	p, err := v.compileProgram(text)
	if err != nil {
		return nil, fmt.Errorf(`%w (a leading = starts an expression; \= is a plain one)`, err)
	}
	if !isPlain(p.resultType) {
		return nil, errNotText
	}
	return p, nil
}
