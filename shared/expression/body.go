package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// bodyName is the only variable of a mapping.
const bodyName = "body"

var bodyVocabulary = vocabulary{names: []string{bodyName}, inBody: true}

// A Body is the JSON that a sender has posted.
type Body struct{ root any }

// ParseBody reads one JSON value of any type.
func ParseBody(encoded []byte) (Body, error) {
	if !json.Valid(encoded) {
		return Body{}, errors.New("it is not JSON")
	}
	var b Body
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	err := decoder.Decode(&b.root)
	return b, err
}

// A reading is one evaluation's use of a body.
type reading struct {
	Body
	// found and missed say, for each use, that it has asked for a value which the body has, and
	// for one which it lacks.
	found, missed [given + 1]bool
	// gap says that a value which is part of the result is not there at all, not even empty.
	gap bool
}

// lacksResult reports that none of the body is in a result that should have had some.
func (r *reading) lacksResult() bool {
	return r.missed[given] && !r.found[given] && !r.found[defaulted]
}

func (r *reading) lacksAll() bool {
	return slices.Contains(r.missed[:], true) && !slices.Contains(r.found[:], true)
}

// at returns text, a number, or true or false. A list or an object is its JSON, and what is
// missing or null is "".
func (r *reading) at(path []string, u use) any {
	value, present := r.root, true
	for _, step := range path {
		switch whole := value.(type) {
		case map[string]any:
			value, present = whole[step]
		case []any:
			value, present = nil, false
			if i, err := strconv.Atoi(step); err == nil && i >= -len(whole) && i < len(whole) {
				value, present = whole[(i+len(whole))%len(whole)], true
			}
		default:
			value, present = nil, false
		}
	}
	r.gap = r.gap || !present && u == given
	if value == nil || value == "" {
		r.missed[u] = true
		return ""
	}
	r.found[u] = true
	switch v := value.(type) {
	case string, bool:
		return v
	case json.Number:
		return numberOf(v)
	}
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It has just been read from JSON.
	return strings.TrimSpace(written.String())
}

// numberOf keeps an id that is too long for a number as text, since rounding would make two ids one.
func numberOf(n json.Number) any {
	if whole, err := strconv.Atoi(n.String()); err == nil {
		return whole
	}
	if fraction, err := n.Float64(); err == nil && strings.ContainsAny(n.String(), ".eE") {
		return fraction
	}
	return n.String()
}

// A BodyText is a Text over a Body, such as "${body.alerts[0].title}".
type BodyText struct{ source *source[renderer] }

// Err returns the mistake in the text, if it has one.
func (t BodyText) Err() error {
	_, err := t.render(nil)
	return err
}

// A Rendered is the result of a BodyText.
type Rendered struct {
	Text string
	// LacksAll says that all the values which it would show are missing or empty, and LacksSome
	// that one is missing. A value for which the text has a default counts for neither.
	LacksAll, LacksSome bool
}

// Render fills in the body's values.
func (t BodyText) Render(body Body) (Rendered, error) { return t.render(&reading{Body: body}) }

// render only compiles if there is nothing to read.
func (t BodyText) render(body *reading) (Rendered, error) {
	if t.IsZero() {
		return Rendered{}, nil
	}
	r, err := t.source.compile(MaxBytes, bodyVocabulary.compileText)
	if err != nil || body == nil {
		return Rendered{}, err
	}
	text, err := r.render(&scope{body: body})
	return Rendered{text, body.lacksResult(), body.gap}, err
}

// IsZero reports whether nothing was written.
func (t BodyText) IsZero() bool { return t.source == nil }

// String returns the text as it was written.
func (t BodyText) String() string { return t.source.String() }

// MarshalText returns the text as it was written.
func (t BodyText) MarshalText() ([]byte, error) { return []byte(t.source.String()), nil }

// UnmarshalText keeps the text without compiling it; Err does that.
func (t *BodyText) UnmarshalText(text []byte) error {
	t.source = newSource[renderer](string(text))
	return nil
}

// A BodyCondition is a Condition over a Body. The zero one never holds.
type BodyCondition struct{ source *source[*program] }

func (c BodyCondition) program() (*program, error) {
	return c.source.compile(MaxBytes, func(text string) (*program, error) {
		p, err := bodyVocabulary.compileProgram(text)
		if err == nil && !fits(p.resultType, boolType) {
			return nil, errBodyNotBool
		}
		return p, err
	})
}

var errBodyNotBool = errors.New(`the result must be true or false; compare it with something, as in body.status == "ok"`)

// Err returns the mistake in the condition, if it has one.
func (c BodyCondition) Err() error {
	if c.IsZero() {
		return nil
	}
	_, err := c.program()
	return err
}

// Holds evaluates the condition. It is false of a body that has none of the values which it asks
// for, or body.state != "firing" would be true of any body in another format.
func (c BodyCondition) Holds(body Body) (bool, error) {
	if c.IsZero() {
		return false, nil
	}
	p, err := c.program()
	if err != nil {
		return false, err
	}
	r := &reading{Body: body}
	result, err := p.run(&scope{body: r})
	holds, isBool := result.(bool)
	switch {
	case r.lacksAll():
		return false, nil
	case err == nil && !isBool && result != "":
		return false, errBodyNotBool
	}
	return holds, err
}

// IsZero reports whether nothing was written.
func (c BodyCondition) IsZero() bool { return c.source == nil }

// String returns the condition as it was written.
func (c BodyCondition) String() string { return c.source.String() }

// MarshalText returns the condition as it was written.
func (c BodyCondition) MarshalText() ([]byte, error) { return []byte(c.source.String()), nil }

// UnmarshalText keeps the text without compiling it; Err does that.
func (c *BodyCondition) UnmarshalText(text []byte) error {
	c.source = newSource[*program](string(text))
	return nil
}

// pathStep matches .name, [0] and ["any name"].
var pathStep = regexp.MustCompile(`^(?:\.([^\s.\[\]"'()]+)|\[(-?\d+)\]|\["([^"]*)"\]|\['([^']*)'\])`)

// parseBodyPath reads what is between the braces of a template.
func parseBodyPath(name string) (part, error) {
	rest, ok := strings.CutPrefix(name, bodyName)
	if !ok {
		return part{}, fmt.Errorf("unknown name %.64q; a mapping reads only the body, as in ${body.title}", name)
	}
	p := part{inBody: true}
	for rest != "" {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return part{}, fmt.Errorf("%.64q is not a path such as body.alerts[0].title; for an expression, start the field with =", name)
		}
		p.path, rest = append(p.path, strings.Join(step[1:], "")), rest[len(step[0]):]
	}
	return p, nil
}

// bodyValue translates body and the parts after it as one step, so that only the value
// at the end is written out. It returns nil for any other node.
func (t *translator) bodyValue(written ast.Node, u use) ast.Node {
	if !t.inBody {
		return nil
	}
	var steps []ast.Node
	for node := written; ; {
		switch n := node.(type) {
		case *ast.ChainNode:
			node = n.Node
		case *ast.MemberNode:
			steps, node = append(steps, n.Property), n.Node
		case *ast.IdentifierNode:
			if n.Value != bodyName {
				return nil
			}
			slices.Reverse(steps)
			return t.operation(written, mixedType, func(s *scope, args []any) (any, error) { return s.readBody(args, u) }, t.translateAll(steps, tested)...)
		default:
			return nil
		}
	}
}

func (s *scope) readBody(steps []any, u use) (_ any, err error) {
	path := make([]string, len(steps))
	for i, step := range steps {
		if path[i], err = toText(step); err != nil {
			return nil, err
		}
	}
	return s.body.at(path, u), nil
}
