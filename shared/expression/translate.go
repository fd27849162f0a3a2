package expression

import (
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// A translator turns what was written into a typed tree for expr to compile.
// Operators stay expr's own. Names and calls become operations, whose values
// are counted, and all else that expr knows is refused.
type translator struct {
	vocabulary
	config              *conf.Config
	blocks              []map[string]*local // of a script, outermost first
	offset              int                 // of the expression, in its script
	nodes, patternSteps int
	usage               usage
	err                 error // the first mistake
}

// maxNodes is more than any source has. Only a < b < c, in which b counts twice, can pass it.
const maxNodes = MaxScriptBytes

// The names by which a tree reaches its operations and its scope.
const (
	performName = "perform"
	scopeName   = "$env"
)

func newTranslator(v vocabulary) *translator {
	functions := conf.FunctionsTable{performName: {Name: performName, Func: perform}}
	return &translator{vocabulary: v, config: &conf.Config{ShortCircuit: true, Functions: functions}}
}

// A use says what becomes of a value, and so what a missing label means in it.
type use int

const (
	tested    use = iota // it only decides something
	defaulted            // it is the result unless it is empty
	given                // it is, or is part of, the result
)

// joined is the use of a part of a concatenation. An empty part does not make the whole empty.
func (u use) joined() use {
	if u == defaulted {
		return given
	}
	return u
}

// refuse returns a node that lets the translation run to its end.
func (t *translator) refuse(at ast.Node, format string, args ...any) ast.Node {
	if t.err == nil {
		t.err = errorAt(t.locate(at).From, format, args...)
	}
	return &ast.NilNode{}
}

func (t *translator) locate(written ast.Node) file.Location {
	// The parser places a choice after its end, or nowhere.
	if choice, ok := written.(*ast.ConditionalNode); ok {
		return t.locate(choice.Cond)
	}
	return file.Location{From: t.offset + written.Location().From}
}

func (t *translator) translate(written ast.Node, u use) ast.Node {
	t.nodes++
	if t.nodes > maxNodes || t.err != nil {
		return t.refuse(written, "this is too intricate; write each comparison by itself")
	}
	switch n := written.(type) {
	case *ast.StringNode:
		return constant(n.Value)
	case *ast.IntegerNode:
		return constant(n.Value)
	case *ast.FloatNode:
		return constant(n.Value)
	case *ast.BoolNode:
		return constant(n.Value)
	case *ast.IdentifierNode:
		return t.name(n)
	case *ast.ChainNode:
		return t.translate(n.Node, u)
	case *ast.MemberNode:
		return t.member(n, u)
	case *ast.SliceNode:
		return t.slice(n, u)
	case *ast.ArrayNode:
		return t.list(n, u)
	case *ast.UnaryNode:
		return t.native(n, func(p []ast.Node) ast.Node {
			return &ast.UnaryNode{Operator: n.Operator, Node: p[0]}
		}, t.translate(n.Node, u))
	case *ast.BinaryNode:
		return t.binary(n, u)
	case *ast.ConditionalNode:
		return t.choice(n, t.test(n.Cond), t.translate(n.Exp1, u), t.translate(n.Exp2, u))
	case *ast.BuiltinNode:
		return t.plainCall(n, n.Name, n.Arguments, u)
	case *ast.CallNode:
		return t.call(n, u)
	case *ast.NilNode:
		return t.refuse(n, `nothing is ever nil; a missing value is ""`)
	}
	return t.refuse(written, "let, ; and { } are not available here")
}

func (t *translator) translateAll(written []ast.Node, u use) []ast.Node {
	nodes := make([]ast.Node, len(written))
	for i, node := range written {
		nodes[i] = t.translate(node, u)
	}
	return nodes
}

func constant(value any) ast.Node {
	node := &ast.ConstantNode{Value: value}
	node.SetType(reflect.TypeOf(value))
	return node
}

// An operation is a step that expr leaves to this package.
type operation func(s *scope, args []any) (any, error)

// perform takes an operation, the scope, and then the arguments.
func perform(args ...any) (any, error) {
	s := args[1].(*scope)
	result, err := args[0].(operation)(s, args[2:])
	if err != nil {
		return nil, err
	}
	return result, s.account(result)
}

func (t *translator) operation(at ast.Node, resultType reflect.Type, op operation, args ...ast.Node) ast.Node {
	node := &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: performName},
		Arguments: append([]ast.Node{constant(op), &ast.IdentifierNode{Value: scopeName}}, args...),
	}
	node.SetLocation(t.locate(at))
	node.SetType(resultType)
	return node
}

// native builds one of expr's own nodes from translated parts, and has expr
// check its types. The check sees placeholders for the parts, or it would go over
// them again at every level.
func (t *translator) native(at ast.Node, build func(parts []ast.Node) ast.Node, parts ...ast.Node) ast.Node {
	where, placeholders := t.locate(at), slices.Clone(parts)
	for i, part := range parts {
		placeholders[i] = &ast.IdentifierNode{Value: scopeName} // to expr, of unknown type
		if part.Type() != mixedType {
			placeholders[i] = &ast.CallNode{}
			placeholders[i].SetNature(*part.Nature())
		}
		placeholders[i].SetLocation(where)
	}
	shallow, node := build(placeholders), build(parts)
	shallow.SetLocation(where)
	_, err := checker.Check(&parser.Tree{Node: shallow}, t.config)
	if err != nil && t.err == nil {
		t.err = explain(err, 0, typeHint(err))
	}
	node.SetLocation(where)
	node.SetNature(*shallow.Nature())
	return node
}

func typeHint(err error) string {
	if message := err.Error(); strings.Contains(message, "string and int") || strings.Contains(message, "int and string") {
		return "; put the number in quotes, or the text in int( )"
	}
	return ""
}
