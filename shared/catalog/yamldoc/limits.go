package yamldoc

import (
	"cmp"

	"go.yaml.in/yaml/v4"
)

const (
	// MaxEntries bounds any list or mapping, so that a huge one gets one quick
	// error instead of one for each member.
	MaxEntries = 5000
	// MaxErrors is where decoding stops, to bound what a file full of mistakes can cost.
	MaxErrors = 20_000

	maxDepth = 100
	// aliasNodeBytes is about what the smallest value takes once it is stored.
	aliasNodeBytes = 4

	tooDeep = "values are nested more than 100 deep, or an alias refers to itself"
	tooMany = "this has more than 5000 entries"
)

// The YAML library builds a whole document before any limit can be checked, at
// about 200 bytes a node. Every node needs a mark, and a mark makes at most
// three, so counting marks first bounds its memory and its time.
const (
	maxDocumentMarks = 200_000
	maxInputMarks    = 1_000_000

	theMarks = `of the marks , : ? [ { and "- "`
)

// marks also counts those in text and comments, which only parsing tells apart.
func (c Chunk) marks() (count int) {
	for i := range len(c.text) {
		switch c.text[i] {
		case ',', ':', '?', '[', '{':
			count++
		case '-':
			// Before a visible ASCII character it starts no entry.
			if i+1 == len(c.text) || c.text[i+1] <= ' ' || c.text[i+1] > '~' {
				count++
			}
		}
	}
	return count
}

// A Budget holds all the documents of one input to the limits.
type Budget struct {
	// MaxAliasBytes bounds what aliases may expand to, and AliasLimit names that
	// bound in the error.
	MaxAliasBytes int
	AliasLimit    string

	marks, aliasBytes int
}

// Reserve counts a chunk towards the size of the input, or says why it is too
// large. Call it for every chunk before parsing any.
func (b *Budget) Reserve(c Chunk) *Problem {
	marks := c.marks()
	b.marks += marks
	switch {
	case marks > maxDocumentMarks:
		return c.problem(position{1, 1}, "this document is too large to read: it has %d %s, and the limit is %d", marks, theMarks, maxDocumentMarks)
	case b.marks > maxInputMarks:
		return c.problem(position{1, 1}, "with this document the files have more than %d %s; apply fewer at a time", maxInputMarks, theMarks)
	}
	return nil
}

// Parse returns the chunk's top node, or its syntax error, or the limit that it passes.
func (b *Budget) Parse(c Chunk) (Node, *Problem) {
	top, problem := c.parse()
	if problem != nil {
		return Node{}, problem
	}
	at, message := b.measure(top, 1, nil)
	if at != nil {
		return Node{}, &Problem{Place: positionOf(at).in(c.file), Message: message}
	}
	return Node{c.file, top}, nil
}

// Exhausted reports whether aliases have passed their limit, so that no more can be parsed.
func (b *Budget) Exhausted() bool { return b.aliasBytes > b.MaxAliasBytes }

// measure walks a document as its aliases expand it, and returns the node at
// which it passes a limit. Via is the outermost alias being followed.
func (b *Budget) measure(node *yaml.Node, depth int, via *yaml.Node) (at *yaml.Node, message string) {
	if node.Kind == yaml.AliasNode {
		node, via = node.Alias, cmp.Or(via, node)
	}
	if via != nil {
		b.aliasBytes += aliasNodeBytes + len(node.Value)
	}
	switch {
	case b.Exhausted():
		return via, "aliases expand to more than " + b.AliasLimit
	case depth > maxDepth && node.Kind != yaml.ScalarNode:
		return cmp.Or(via, node), tooDeep
	case len(node.Content) > MaxEntries && node.Kind == yaml.SequenceNode, len(node.Content) > 2*MaxEntries:
		return node, tooMany
	}
	for _, child := range node.Content {
		at, message := b.measure(child, depth+1, via)
		if at != nil {
			return at, message
		}
	}
	return nil, ""
}
