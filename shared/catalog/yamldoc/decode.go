package yamldoc

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"rouse/shared/catalog/spelling"
)

// Options adjust Decode.
type Options struct {
	// SkipErr is for a caller that asks the values for their Err itself. Without
	// it, a value with the method Err() error is refused if that returns one.
	SkipErr bool
}

// Decode fills the struct that target points to, by its json tags. Its fields may
// be text, int, bool, JSON, types that marshal to and from text, and structs, pointers,
// slices and maps of these.
//
// Keys match in any letter case, a null counts as absent, and one value may stand
// for a list of one. A plain value may stand for a struct with a field that is
// tagged short:"true", and is then the value of that field.
func (d *Document) Decode(top Node, target any, options Options) {
	d.file, d.positions, d.options = top.file, map[string]position{}, options
	d.Root().decode(top.node, reflect.ValueOf(target).Elem())
}

// decode fills v from a node. Unlike the YAML library's own decoding, it keeps
// text as typed, carries on after an error and notes where everything was.
func (f Field) decode(node *yaml.Node, v reflect.Value) {
	if isNull(follow(node)) || len(f.doc.Errors) > MaxErrors {
		return
	}
	f.doc.positions[f.path] = positionOf(node)
	node = follow(node)
	if isTagged(node) {
		f.Errorf("starts with !, which YAML would drop; put the whole value in quotes")
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case v.Type() == jsonType:
		v.SetString(f.toJSON(node))
	case isScalar(v.Type()):
		f.decodeScalar(node, v)
	case v.Kind() == reflect.Slice:
		f.decodeList(node, v)
	case node.Kind == yaml.ScalarNode && v.Kind() == reflect.Struct && shapeOf(v.Type()).shortKey != "":
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: shapeOf(v.Type()).shortKey}
		f.decodeStruct(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, node}}, v)
	case node.Kind != yaml.MappingNode:
		f.Errorf("must be a set of key: value pairs, not %s", describe(node))
	case v.Kind() == reflect.Map:
		f.decodeMap(node, v)
	default:
		f.asMapping().decodeStruct(node, v)
	}
}

// isScalar reports whether the type is written as a single value.
func isScalar(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	case reflect.Slice, reflect.Map:
		return false
	}
	return true
}

func (f Field) decodeScalar(node *yaml.Node, v reflect.Value) {
	switch {
	case node.Kind != yaml.ScalarNode && node.Style&yaml.FlowStyle != 0:
		f.Errorf("must be one value, not %s; put text that starts with [ or { in quotes", describe(node))
	case node.Kind != yaml.ScalarNode:
		f.Errorf("must be one value, not %s", describe(node))
	case strings.ContainsRune(node.Value, 0):
		f.Errorf("holds a NUL character, which no program can be given")
	default:
		f.decodeText(node.Value, v)
	}
}

func (f Field) decodeText(written string, v reflect.Value) {
	if err := setScalar(v, written); err != nil {
		f.Errorf("%v", err)
		return
	}
	compiled, ok := v.Interface().(interface{ Err() error })
	if !ok || f.doc.options.SkipErr {
		return
	}
	if err := compiled.Err(); err != nil {
		f.Errorf("%s: %v", Quote(written), err)
	}
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func setScalar(v reflect.Value, written string) error {
	if target, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return target.UnmarshalText([]byte(written))
	}
	switch v.Kind() {
	case reflect.Int:
		number, err := strconv.ParseInt(written, 10, 32)
		if err != nil {
			return fmt.Errorf("%s is not a whole number of up to nine digits", Quote(written))
		}
		v.SetInt(number)
	case reflect.Bool:
		truth, ok := booleans[strings.ToLower(written)]
		if !ok {
			return fmt.Errorf("%s is neither true nor false", Quote(written))
		}
		v.SetBool(truth)
	default:
		v.SetString(written)
	}
	return nil
}

func (f Field) decodeList(node *yaml.Node, v reflect.Value) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = slices.DeleteFunc(slices.Clone(node.Content), func(item *yaml.Node) bool {
			return isNull(follow(item))
		})
		if len(items) < len(node.Content) {
			if f.doc.gapped == nil {
				f.doc.gapped = map[string]bool{}
			}
			f.doc.gapped[f.path] = true
		}
	}
	if len(items) == 0 {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if isScalar(v.Type().Elem()) {
			f.Value(i).decode(item, v.Index(i))
		} else {
			f.Item(i, scalarAt(item, "name")).decode(item, v.Index(i))
		}
	}
}

func (f Field) decodeMap(node *yaml.Node, v reflect.Value) {
	for _, p := range f.pairs(node, func(key string) string { return key }) {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		value := reflect.New(v.Type().Elem()).Elem()
		f.Entry(p.key.Value).decode(p.value, value)
		v.SetMapIndex(reflect.ValueOf(p.key.Value), value)
	}
}

func (f Field) decodeStruct(node *yaml.Node, v reflect.Value) {
	s := shapeOf(v.Type())
	pairs := f.pairs(node, strings.ToLower)
	for _, p := range pairs {
		i := slices.IndexFunc(s.keys, func(key string) bool { return strings.EqualFold(key, p.key.Value) })
		if i >= 0 {
			f.At(s.keys[i]).decode(p.value, v.FieldByIndex(s.indexes[i]))
			continue
		}
		f.keyErrorf(p.key, "unknown key %s%s", Quote(p.key.Value), spelling.HintOrList(p.key.Value, s.keys))
		// The key that was meant is not also reported as missing.
		if meant := spelling.Closest(p.key.Value, s.keys); meant != "" && valueAt(node, meant) == nil {
			f.At(meant).markRefused()
		}
	}
}

func (f Field) keyErrorf(key *yaml.Node, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	f.doc.Errors = append(f.doc.Errors, Problem{positionOf(key).in(f.doc.file), f.prefix + detail, About{f.path, detail}})
}
