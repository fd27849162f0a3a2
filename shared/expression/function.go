package expression

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// A function is a Go function that expressions can call. That may take the
// scope first, and return an error last. A variadic one has one optional argument.
type function struct {
	name             string
	body             reflect.Value
	takesScope       bool
	parameters       []reflect.Type
	minArgs, maxArgs int
}

func bind(name string, body any) *function {
	f := &function{name: name, body: reflect.ValueOf(body)}
	for parameter := range f.body.Type().Ins() {
		if parameter == reflect.TypeFor[*scope]() {
			f.takesScope = true
		} else {
			f.parameters = append(f.parameters, parameter)
		}
	}
	f.minArgs, f.maxArgs = len(f.parameters), len(f.parameters)
	if f.body.Type().IsVariadic() {
		f.minArgs--
		f.parameters[f.minArgs] = f.parameters[f.minArgs].Elem()
	}
	if f.joins() {
		f.maxArgs = math.MaxInt
	}
	return f
}

// joins is true of concat, which alone takes any number of arguments.
func (f *function) joins() bool { return strings.HasSuffix(f.name, concatName) }

func (f *function) parameter(i int) reflect.Type { return f.parameters[min(i, len(f.parameters)-1)] }

func (f *function) resultType() reflect.Type {
	if t := f.body.Type().Out(0); t != reflect.TypeFor[error]() {
		return t
	}
	return reflect.TypeFor[void]()
}

// perform is the function as an operation.
func (f *function) perform(s *scope, args []any) (any, error) {
	var in []reflect.Value
	if f.takesScope {
		in = append(in, reflect.ValueOf(s))
	}
	for i, arg := range args {
		value, err := convert(arg, f.parameter(i))
		if err != nil {
			return nil, f.failure(err)
		}
		in = append(in, reflect.ValueOf(value))
	}
	out := f.body.Call(in)
	if err, failed := out[len(out)-1].Interface().(error); failed {
		return nil, f.failure(err)
	}
	if f.resultType() == reflect.TypeFor[void]() {
		return void{}, nil
	}
	return out[0].Interface(), nil
}

func (f *function) failure(err error) error { return fmt.Errorf("%s: %w", f.name, err) }

// plainFunctions are called by a bare name. Those with no body are expr's own.
var plainFunctions = map[string]any{
	"float": nil, "int": nil, "len": nil,
	"hasPrefix": strings.HasPrefix, "hasSuffix": strings.HasSuffix, "indexOf": strings.Index,
	"lower": strings.ToLower, "upper": strings.ToUpper,
	"trim": strings.TrimSpace, "trimPrefix": strings.TrimPrefix, "trimSuffix": strings.TrimSuffix,
}

// The families of functions, as in String.trim(x).
const (
	logicFamily  = "Logic"
	stringFamily = "String"
	timeFamily   = "Time"
)

var families = []string{logicFamily, stringFamily, timeFamily}

// methodsOf returns the functions that are called on a value, which is their
// first argument.
func methodsOf(t reflect.Type) map[string]any {
	if t == textType || t == mixedType {
		return stringFunctions
	}
	return objectMethods[t]
}

func optional[T any](given []T, fallback T) T {
	if len(given) > 0 {
		return given[0]
	}
	return fallback
}
