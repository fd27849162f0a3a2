package yamldoc

import (
	"reflect"
	"strings"
	"sync"
)

// A shape lists the keys of a struct, in order, as its json tags name them.
type shape struct {
	keys    []string
	indexes [][]int
	// shortKey is the key whose value alone may stand for the struct, or "".
	shortKey string
}

var shapes sync.Map // of reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := &shape{}
	for _, f := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "" {
			continue
		}
		s.keys, s.indexes = append(s.keys, key), append(s.indexes, f.Index)
		if f.Tag.Get("short") == "true" {
			s.shortKey = key
		}
	}
	shapes.Store(t, s)
	return s
}
