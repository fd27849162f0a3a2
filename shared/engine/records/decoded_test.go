package records

import (
	"reflect"
	"testing"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/store"
)

// stamp sets every stored field under v from mark, in place where there is one.
func stamp(t *testing.T, v reflect.Value, mark int) {
	t.Helper()
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(int64(mark), 0).UTC()))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				stamp(t, value, mark)
			}
		}
	case kind == reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		stamp(t, v.Index(0), mark)
	case kind == reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		element := reflect.New(v.Type().Elem()).Elem()
		if old := v.MapIndex(reflect.Zero(v.Type().Key())); old.IsValid() {
			element.Set(old)
		}
		stamp(t, element, mark)
		v.SetMapIndex(reflect.Zero(v.Type().Key()), element)
	case kind == reflect.String:
		v.SetString(string(rune('a' + mark)))
	case kind == reflect.Bool:
		v.SetBool(mark == 1)
	case v.CanInt():
		v.SetInt(int64(mark))
	case v.CanUint():
		v.SetUint(uint64(mark))
	default:
		t.Fatalf("cannot stamp a %s", v.Type())
	}
}

// A field that Clone forgets would carry a change that was never committed into
// the next read.
func expectOwnCopies[Record any](t *testing.T) {
	t.Helper()
	var memory decodedRecords
	stored := new(Record)
	stamp(t, reflect.ValueOf(stored).Elem(), 1)
	item := store.Item{Key: HeadKey(), Version: store.NewVersion(), Value: must(encoder.Marshal(stored))}

	changed := must(decodeOnce[Record](&memory, item))
	stamp(t, reflect.ValueOf(changed).Elem(), 2)
	// With no bytes to decode, only memory can answer.
	if again := must(decodeOnce[Record](&memory, store.Item{Key: item.Key, Version: item.Version})); !reflect.DeepEqual(again, stored) {
		t.Errorf("read again: got %+v, want %+v", again, stored)
	}
	item.Version, item.Value = item.Version+2*decodedPlaces, must(encoder.Marshal(changed))
	if next := must(decodeOnce[Record](&memory, item)); !reflect.DeepEqual(next, changed) {
		t.Errorf("another version in the same place: got %+v, want %+v", next, changed)
	}
}

func TestEachReadOfARecordGetsItsOwnCopy(t *testing.T) {
	expectOwnCopies[alert.Alert](t)
	expectOwnCopies[access.Token](t)
	expectOwnCopies[Head](t)
	expectOwnCopies[alertevent.Identity](t)
}
