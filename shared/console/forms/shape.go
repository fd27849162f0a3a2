package forms

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"

	"rouse/shared/catalog"
	"rouse/shared/catalog/schema"
	"rouse/shared/catalog/yamldoc"
)

// A shape is how a field holds its value.
type shape int

const (
	single shape = iota // one text, number or choice
	list                // several of those
	pairs               // values under names that the user chooses
	group               // fields of its own
	rows                // a list of groups
)

// A field describes one field of a definition, or of a part of one. A whole definition is a group.
type field struct {
	wording
	key   string
	shape shape
	// index finds it in its struct, and valueType is that of one value or member.
	index     []int
	valueType reflect.Type
	// fields are those of a group, the common ones first. member is what each of its pairs or rows holds.
	fields []*field
	member *field

	required, exclusive, common bool
	// flag is set for a value that is false unless it is ticked.
	flag bool
	// emptiable is set for a list that means one thing if it is empty, and another if it is absent.
	emptiable    bool
	defaultValue string
	names        catalog.Kind
	choices      []string
}

// kinds holds the description of each kind, from its struct, the schema and the wordings.
var kinds = sync.OnceValue(func() map[catalog.Kind]*field {
	all := map[catalog.Kind]*field{}
	for _, kind := range catalog.Kinds() {
		all[kind] = describeGroup(reflect.TypeOf(catalog.New(kind)).Elem(), string(kind))
	}
	return all
})

func describeGroup(t reflect.Type, object string) *field {
	g := &field{shape: group, valueType: t}
	for _, declared := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		if key != "" && key != "kind" && !wordingOf(object, key).derived {
			g.fields = append(g.fields, describeField(declared, object, key))
		}
	}
	first := strings.Fields(commonFields[object])
	for _, f := range g.fields {
		if (f.required || f.exclusive || commonFields[object] == "") && !slices.Contains(first, f.key) {
			first = append(first, f.key)
		}
		f.common = slices.Contains(first, f.key)
	}
	rank := func(f *field) int {
		if f.common {
			return slices.Index(first, f.key)
		}
		return len(first)
	}
	slices.SortStableFunc(g.fields, func(a, b *field) int { return cmp.Compare(rank(a), rank(b)) })
	return g
}

func describeField(declared reflect.StructField, object, key string) *field {
	tag, described := declared.Tag.Get, schema.Describe(object, key)
	f := describeType(declared.Type)
	f.wording, f.key, f.index = wordingOf(object, key), key, declared.Index
	f.required, f.exclusive = tag("required") == "true", tag("exclusive") == "true"
	f.flag = declared.Type.Kind() == reflect.Bool
	f.emptiable = f.shape == list && strings.HasSuffix(tag("json"), ",omitzero")
	f.defaultValue, f.names, f.choices = tag("default"), catalog.Kind(tag("names")), described.Choices
	f.hint = cmp.Or(f.hint, described.Description)
	f.long = f.long || f.isJSON()
	if f.shape == pairs {
		f.member.choices, f.member.secret, f.member.label = f.choices, f.secret, cmp.Or(f.valueLabel, "Value")
	}
	return f
}

func describeType(t reflect.Type) *field {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case isSingle(t):
		return &field{shape: single, valueType: t}
	case t.Kind() == reflect.Map:
		return &field{shape: pairs, member: describeType(t.Elem())}
	case t.Kind() == reflect.Struct:
		return describeGroup(t, t.Name())
	case isSingle(t.Elem()):
		return &field{shape: list, valueType: t.Elem()}
	}
	return &field{shape: rows, member: describeType(t.Elem())}
}

func isSingle(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		return t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	}
	return t.Kind() != reflect.Slice && t.Kind() != reflect.Map
}

func (f *field) isJSON() bool { return f.valueType == reflect.TypeFor[yamldoc.JSON]() }

// alternatives are the fields of a group of which it has exactly one.
func (f *field) alternatives() []*field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(f *field) bool { return !f.exclusive })
}
