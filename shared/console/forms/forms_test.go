package forms

import (
	"encoding"
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
)

// samples has a value for every type that reads its own text.
var samples = []string{"90s", "3/1h", "2026-10-01 08:30", "Mon-Fri 09:00-17:00", "FREQ=WEEKLY;BYDAY=MO"}

// fill gives every field a value, but only one of the alternatives of a struct: the nth.
func fill(t *testing.T, v reflect.Value, nth int) {
	if parsed, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		for _, sample := range samples {
			if parsed.UnmarshalText([]byte(sample)) == nil {
				return
			}
		}
		t.Fatalf("no sample is a %s", v.Type())
	}
	switch v.Kind() {
	case reflect.String:
		if v.SetString(" a\r\n\"b\": "); v.Type() == reflect.TypeFor[yamldoc.JSON]() {
			v.SetString(`{"b":[1.0,"x\n"],"a":null}`)
		}
	case reflect.Int:
		v.SetInt(7)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), nth)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(t, v.Index(0), nth)
		fill(t, v.Index(1), nth/2)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(t, value, nth)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("a/b"), value)
	case reflect.Struct:
		var alternatives []reflect.Value
		for declared, value := range v.Fields() {
			if declared.Tag.Get("exclusive") != "" {
				alternatives = append(alternatives, value)
			} else if declared.IsExported() && declared.Name != "Kind" && declared.Name != "PingURL" {
				fill(t, value, nth)
			}
		}
		if len(alternatives) > 0 {
			fill(t, alternatives[nth%len(alternatives)], nth/len(alternatives))
		}
	}
}

// A field that is added to the catalog is tested here with no change.
func TestEveryFieldOfEveryKindComesBackUnchanged(t *testing.T) {
	for _, kind := range catalog.Kinds() {
		for nth := range 16 {
			written, read, sent := catalog.New(kind), catalog.New(kind), url.Values{}
			fill(t, reflect.ValueOf(written).Elem(), nth)
			nodeOf(kinds()[kind], reflect.ValueOf(written)).encode("", sent)
			form := Form{kind: kind, root: (&reader{sent, len(sent)}).read(kinds()[kind], "")}
			for chunk := range yamldoc.Split("form", form.File().Content) {
				top, problem := (&yamldoc.Budget{}).Parse(chunk)
				if problem != nil {
					t.Fatalf("%s in:\n%s", problem.Message, chunk.Text())
				}
				yamldoc.NewDocument(func(string) bool { return false }).Decode(top, read, yamldoc.Options{SkipErr: true})
			}
			want, _ := json.Marshal(written)
			if got, _ := json.Marshal(read); string(got) != string(want) {
				t.Fatalf("%s:\n got %s\nwant %s", kind, got, want)
			}
		}
	}
}

func TestEveryWordingIsOfAField(t *testing.T) {
	known := map[string]bool{"Heartbeat.pingUrl": true}
	var note func(object string, f *field)
	note = func(object string, f *field) {
		for _, child := range f.fields {
			known[child.key], known[object+"."+child.key] = true, true
			if child.shape == rows {
				child = child.member
			}
			if child.shape == group {
				note(child.valueType.Name(), child)
			}
		}
	}
	for kind, f := range kinds() {
		note(string(kind), f)
	}
	for name := range wordings {
		if !known[name] {
			t.Errorf("no field is %s", name)
		}
	}
	for object, keys := range commonFields {
		for key := range strings.FieldsSeq(keys) {
			if !known[object+"."+key] {
				t.Errorf("%s has no %s", object, key)
			}
		}
	}
}
