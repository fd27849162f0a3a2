package expression

import "errors"

// A Condition is an expression that is true or false of an alert. It may start
// with "=". The zero Condition always holds. It is safe for concurrent use.
type Condition struct {
	source *source[*program]
}

// Err returns the mistake in the condition, if it has one.
func (c Condition) Err() error {
	if c.IsZero() {
		return nil
	}
	_, err := c.source.compile(MaxBytes, compileCondition)
	return err
}

// Holds evaluates the condition.
func (c Condition) Holds(alert Alert) (bool, error) {
	if c.IsZero() {
		return true, nil
	}
	p, err := c.source.compile(MaxBytes, compileCondition)
	if err != nil {
		return false, err
	}
	result, err := p.run(&scope{alert: alert})
	if err != nil {
		return false, err
	}
	holds, ok := result.(bool)
	if !ok {
		return false, errNotBool
	}
	return holds, nil
}

// Reads reports whether the condition mentions any of the variables.
func (c Condition) Reads(names ...string) bool { return c.usage().reads(names) }

// ReadsTime reports whether the condition calls a Time function.
func (c Condition) ReadsTime() bool { return c.usage().time }

func (c Condition) usage() usage {
	if c.IsZero() || c.Err() != nil {
		return usage{}
	}
	return c.source.compiled.usage
}

// IsZero reports whether nothing was written.
func (c Condition) IsZero() bool { return c.source == nil }

// String returns the condition as it was written.
func (c Condition) String() string { return c.source.String() }

// MarshalText returns the condition as it was written.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText keeps the text without compiling it; Err does that.
func (c *Condition) UnmarshalText(text []byte) error {
	c.source = newSource[*program](string(text))
	return nil
}

var errNotBool = errors.New(`the result must be true or false; compare it with something, as in server == "db1"`)

func compileCondition(text string) (*program, error) {
	p, err := alertVocabulary.compileProgram(text)
	if err == nil && !fits(p.resultType, boolType) {
		return nil, errNotBool
	}
	return p, err
}
