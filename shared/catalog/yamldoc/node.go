package yamldoc

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Node is the top of a parsed document.
type Node struct {
	file string
	node *yaml.Node
}

// Place is where the node starts.
func (n Node) Place() Place { return positionOf(n.node).in(n.file) }

// IsNull reports whether the document is only a null.
func (n Node) IsNull() bool { return isNull(n.node) }

// IsMapping reports whether the document is key: value pairs.
func (n Node) IsMapping() bool { return n.node.Kind == yaml.MappingNode }

// Describe says in a message what the node is, such as "a list".
func (n Node) Describe() string { return describe(n.node) }

// Lookup returns the plain value under a key in any letter case, or "" if there is none.
func (n Node) Lookup(key string) (string, Place) {
	value := scalarAt(n.node, key)
	if value == "" {
		return "", Place{}
	}
	return value, positionOf(valueAt(n.node, key)).in(n.file)
}

// KeyPlaces returns each place at which the mapping has the key, in any letter case.
func (n Node) KeyPlaces(key string) []Place {
	var places []Place
	for p := range ownPairs(n.node) {
		if strings.EqualFold(p.key.Value, key) {
			places = append(places, positionOf(p.key).in(n.file))
		}
	}
	return places
}

func positionOf(node *yaml.Node) position { return position{node.Line, node.Column} }

// follow returns what an alias stands for.
func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// isTagged catches values such as `! pgrep x`, whose "!" YAML takes for a tag.
func isTagged(node *yaml.Node) bool { return node.Tag != "" && !strings.HasPrefix(node.Tag, "!!") }

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "key: value pairs"
	}
	return Quote(node.Value)
}

// A pair is one entry of a mapping.
type pair struct{ key, value *yaml.Node }

// ownPairs leaves merge keys unexpanded.
func ownPairs(mapping *yaml.Node) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
			if !yield(pair{follow(mapping.Content[i]), mapping.Content[i+1]}) {
				return
			}
		}
	}
}

// merged returns the nodes that the value of a merge key names.
func merged(value *yaml.Node) []*yaml.Node {
	value = follow(value)
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

// valueAt looks a key up in any letter case. It returns nil if there is none.
func valueAt(mapping *yaml.Node, key string) *yaml.Node {
	var inherited []*yaml.Node
	for p := range ownPairs(follow(mapping)) {
		if isMerge(p.key) {
			inherited = append(inherited, merged(p.value)...)
		} else if strings.EqualFold(p.key.Value, key) {
			return follow(p.value)
		}
	}
	for _, base := range inherited {
		if value := valueAt(base, key); value != nil {
			return value
		}
	}
	return nil
}

func scalarAt(mapping *yaml.Node, key string) string {
	if value := valueAt(mapping, key); value != nil && !isNull(value) {
		return value.Value
	}
	return ""
}

// pairs returns a mapping's entries, then those that it merges in and does not
// override. Keys are the same if fold makes them so.
func (f Field) pairs(mapping *yaml.Node, fold func(string) string) []pair {
	var pairs []pair
	var inherited []*yaml.Node
	seen := map[string]*yaml.Node{}
	for p := range ownPairs(mapping) {
		switch first := seen[fold(p.key.Value)]; {
		case isMerge(p.key):
			inherited = append(inherited, merged(p.value)...)
		case p.key.Kind != yaml.ScalarNode:
			f.keyErrorf(p.key, "a key must be a word, not %s", describe(p.key))
		case first != nil:
			f.keyErrorf(p.key, "key %s is repeated; it is first on line %d", Quote(p.key.Value), first.Line)
		default:
			seen[fold(p.key.Value)] = p.key
			pairs = append(pairs, p)
		}
	}
	for _, base := range inherited {
		if follow(base).Kind != yaml.MappingNode {
			f.keyErrorf(base, "<< can only merge key: value pairs, not %s", describe(follow(base)))
		}
		for _, p := range f.pairs(follow(base), fold) {
			if seen[fold(p.key.Value)] == nil {
				seen[fold(p.key.Value)] = p.key
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}
