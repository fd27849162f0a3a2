package yamldoc

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// Format returns a struct as one document, which Decode reads back unchanged.
func Format(value any) string { return dump(toNode(reflect.ValueOf(value))) }

func dump(root *yaml.Node) string {
	out, err := yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err != nil {
		panic(err) // toNode makes only mappings, lists and valid text
	}
	return string(out)
}

func toNode(v reflect.Value) *yaml.Node {
	v = reflect.Indirect(v)
	switch {
	case v.Type() == jsonType:
		return JSON(v.String()).node()
	case v.Kind() == reflect.Int, v.Kind() == reflect.Bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v)}
	case isScalar(v.Type()):
		return textNode(Text(v))
	case v.Kind() == reflect.Slice:
		return listNode(v)
	case v.Kind() == reflect.Map:
		return mapNode(v)
	}
	return structNode(v)
}

// Text returns a single value as it is written.
func Text(v reflect.Value) string {
	if value, ok := v.Interface().(encoding.TextMarshaler); ok {
		text, _ := value.MarshalText() // A value that was read can be written.
		return string(text)
	}
	return fmt.Sprint(v)
}

func listNode(v reflect.Value) *yaml.Node {
	if v.Len() == 1 && isScalar(v.Type().Elem()) {
		return toNode(v.Index(0))
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range v.Seq2() {
		node.Content = append(node.Content, toNode(item))
	}
	return node
}

func mapNode(v reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		node.Content = append(node.Content, toNode(key), toNode(v.MapIndex(key)))
	}
	return node
}

func structNode(v reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	s := shapeOf(v.Type())
	for i, key := range s.keys {
		if value := v.FieldByIndex(s.indexes[i]); !value.IsZero() {
			node.Content = append(node.Content, textNode(key), toNode(value))
		}
	}
	return node
}

// textNode leaves the style to the library, but for text that only escapes
// keep exact and visible.
func textNode(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\uFFFD")}
	hidden := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if strings.ContainsFunc(s, hidden) || strings.TrimLeft(s, "\n\t") != s {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
