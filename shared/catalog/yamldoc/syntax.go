package yamldoc

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// parse returns the chunk's top node, or what is wrong with its YAML.
func (c Chunk) parse() (*yaml.Node, *Problem) {
	if problem := c.checkCharacters(); problem != nil {
		return nil, problem
	}
	var doc yaml.Node
	err := yaml.Load([]byte(c.text), &doc, yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err != nil {
		return nil, c.explain(err)
	}
	c.shift(&doc)
	return doc.Content[0], nil
}

// shift makes lines count from the top of the file.
func (c Chunk) shift(node *yaml.Node) {
	node.Line += c.linesBefore
	for _, child := range node.Content {
		c.shift(child)
	}
}

func (c Chunk) problem(at position, format string, args ...any) *Problem {
	return &Problem{Place: Place{c.file, c.linesBefore + at.line, at.column}, Message: fmt.Sprintf(format, args...)}
}

// checkCharacters finds what the YAML library would refuse without saying where.
func (c Chunk) checkCharacters() *Problem {
	for i, r := range c.text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(c.text[i:], "\uFFFD"):
			return c.problem(positionAfter(c.text[:i]), "this is not UTF-8; save the file as UTF-8")
		case r == 0:
			return c.problem(positionAfter(c.text[:i]), "found a NUL character; remove it, or save the file as UTF-8")
		case r != '\t' && r != '\n' && unicode.IsControl(r):
			return c.problem(positionAfter(c.text[:i]), "found the control character %U; remove it", r)
		}
	}
	return nil
}

func positionAfter(text string) position {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return position{strings.Count(text, "\n") + 1, utf8.RuneCountInString(lastLine) + 1}
}

func (c Chunk) explain(err error) *Problem {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return c.problem(position{1, 1}, "not valid YAML: %v", err)
	}
	if found := noBreakSpace.FindStringIndex(c.text); found != nil {
		return c.problem(positionAfter(c.text[:found[1]-len("\u00a0")]),
			"this is a no-break space, as pasted from a web page; YAML needs a plain one")
	}
	mark := cause.Mark
	// The end of an unclosed quote, bracket or key is found far from the mistake.
	if unclosed.MatchString(cause.Message) && cause.ContextMark.Line > 0 {
		mark = cause.ContextMark
	}
	at := position{max(mark.Line, 1), max(mark.Column, 1)}
	return c.problem(at, "%s", syntaxMessage(cause, c.line(at.line)))
}

func (c Chunk) line(number int) string {
	for line := range strings.Lines(c.text) {
		number--
		if number == 0 {
			return line
		}
	}
	return ""
}

var (
	unclosed     = regexp.MustCompile(`unexpected end of stream|expected ',' or|could not find expected ':'`)
	noBreakSpace = regexp.MustCompile(`(?m)^[ -]*(?:\w+:)?\x{a0}`)
	tabIndented  = regexp.MustCompile(`^[ -]*\t`)
)

func syntaxMessage(cause *yaml.LoadError, line string) string {
	says := func(s string) bool { return strings.Contains(cause.Message, s) }
	var advice string
	switch {
	case says("max depth"):
		return tooDeep
	case says("tab character") || tabIndented.MatchString(line):
		return "this line is indented with a tab; YAML needs spaces"
	case strings.HasPrefix(line, "```"):
		return "this is a Markdown fence, not YAML; remove the line"
	case says("unknown anchor"):
		advice = "an anchor only reaches within its own document, and text that starts with * needs quotes"
	case says("unexpected end of stream"):
		return "not valid YAML: this quote is never closed"
	case says("expected ',' or"):
		advice = "close this bracket, and quote any text in it that holds [ ] { } or a comma"
	case says("expected ':'"):
		advice = "write key: value, with a space after the colon"
	case says("unknown escape"), says("hex"):
		advice = "put text with backslashes in single quotes"
	case says("mapping values are not allowed"):
		advice = `check the indentation and the line above, and put text that holds ": " in quotes`
	default:
		advice = "check the indentation, and put the whole value in quotes if it starts with a quote or a symbol"
	}
	return fmt.Sprintf("not valid YAML: %.200s; %s", cause.Message, advice)
}
