package expression

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"

	"rouse/shared/catalog/spelling"
)

// nullName stands for the empty text, which is what a missing value is.
const nullName = "null"

func isNull(node ast.Node) bool {
	n, ok := node.(*ast.IdentifierNode)
	return ok && n.Value == nullName
}

// A local is a variable of a script, or a value that is needed twice.
type local struct {
	holds    reflect.Type
	constant bool
}

func (t *translator) store(at ast.Node, l *local, value ast.Node) ast.Node {
	return t.operation(at, reflect.TypeFor[void](), func(s *scope, args []any) (any, error) {
		if s.locals == nil {
			s.locals = map[*local]any{}
		}
		s.locals[l] = args[0]
		return void{}, nil
	}, value)
}

func (t *translator) load(at ast.Node, l *local) ast.Node {
	return t.operation(at, l.holds, func(s *scope, _ []any) (any, error) { return s.locals[l], nil })
}

// local returns the script's variable of that name, or nil.
func (t *translator) local(name string) *local {
	for _, block := range slices.Backward(t.blocks) {
		if l := block[name]; l != nil {
			return l
		}
	}
	return nil
}

func (t *translator) localNames() []string {
	var names []string
	for _, block := range t.blocks {
		names = append(names, slices.Sorted(maps.Keys(block))...)
	}
	return names
}

// isVariable reports whether the node names a variable of the alert or the process.
func (t *translator) isVariable(node ast.Node) bool {
	n, ok := node.(*ast.IdentifierNode)
	return ok && t.local(n.Value) == nil && t.has(n.Value)
}

func (t *translator) name(n *ast.IdentifierNode) ast.Node {
	if value := t.bodyValue(n, given); value != nil {
		return value
	}
	name := n.Value
	if name == nullName {
		return constant("")
	}
	if l := t.local(name); l != nil {
		return t.load(n, l)
	}
	if object, ok := scriptObjects[name]; ok && t.blocks != nil {
		t.usage.session = t.usage.session || name == sessionName
		return constant(object)
	}
	if !t.has(name) {
		return t.refuse(n, "unknown name %.64q%s", name, t.nameHint(name))
	}
	t.usage.variables = append(t.usage.variables, name)
	if name == "labels" && !t.inProcess {
		return t.operation(n, labelsType, func(s *scope, _ []any) (any, error) { return s.alert.Labels, nil })
	}
	return t.operation(n, textType, func(s *scope, _ []any) (any, error) { return s.variable(name), nil })
}

func (t *translator) nameHint(name string) string {
	known := slices.Concat(t.names, families)
	if t.blocks != nil {
		known = slices.Concat(known, t.localNames(), slices.Sorted(maps.Keys(scriptObjects)))
	}
	if _, ok := scriptObjects[name]; ok {
		return "; only a postAlert script has it"
	}
	if slices.Contains(families, name) {
		return "; it needs a function after it, as in Logic.if( ), String.trim( ) or Time.now( )"
	}
	if hint := spelling.Hint(name, known); hint != "" {
		return hint
	}
	return "; put text in quotes, or" + t.listHint(name)[1:]
}

// listHint is HintOrList, but for a process with too many parameters to list.
func (v vocabulary) listHint(name string) string {
	const mostListed = 30
	if hint := spelling.Hint(name, v.names); hint != "" {
		return hint
	}
	if len(v.names) > mostListed {
		return "; use a parameter of the process"
	}
	return spelling.HintOrList(name, v.names)
}

func (s *scope) label(labels map[string]string, name string, u use) (string, error) {
	if labels[name] == "" && s.naming && u == given {
		return "", fmt.Errorf("the alert has no label %.64q", name)
	}
	return labels[name], nil
}
