package expression

import (
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/expr-lang/expr/ast"

	"rouse/shared/catalog/spelling"
)

// A match takes time by the size of the pattern times that of the text. The
// largest patterns can go over the largest details once.
const (
	maxPatternSteps = 2000
	stepsPerByte    = 8
)

func (t *translator) match(n *ast.BinaryNode) ast.Node {
	subject := t.translate(n.Left, tested)
	literal, ok := n.Right.(*ast.StringNode)
	if !ok {
		return t.refuse(n, "matches needs a pattern in quotes")
	}
	if subject.Type() != textType && subject.Type() != mixedType {
		return t.refuse(n, "matches tests text, not %s", describe(subject.Type()))
	}
	steps, err := countSteps(literal.Value)
	if err != nil {
		return t.refuse(literal, "%.200q", err)
	}
	t.patternSteps += steps
	if t.patternSteps > maxPatternSteps {
		return t.refuse(literal, "the patterns are too large; use smaller repeat counts, or in [...] for a list of names")
	}
	pattern := regexp.MustCompile(literal.Value) // countSteps has compiled it
	return t.operation(n, boolType, func(s *scope, args []any) (any, error) {
		text, err := toText(args[0])
		if err != nil {
			return nil, err
		}
		if err := s.spend(len(text) * steps / stepsPerByte); err != nil {
			return nil, err
		}
		return pattern.MatchString(text), nil
	}, subject)
}

func countSteps(pattern string) (int, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0, err
	}
	compiled, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0, err
	}
	return len(compiled.Inst), nil
}

// An enumeration is something that has one of a few values.
type enumeration struct {
	name, example string
	values        []string
}

var (
	severityValues = &enumeration{"severity", `severity in ["critical", "error"]`, severities}
	weekdayValues  = &enumeration{"Time.weekday", `Time.during("Mon-Fri", zone)`, []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}}
	twoDigitClock  = regexp.MustCompile(`^\d\d:\d\d$`)
)

// enumerationOf returns nil for what can have any value.
func (t *translator) enumerationOf(node ast.Node) *enumeration {
	if n, ok := node.(*ast.IdentifierNode); ok && n.Value == severityValues.name && t.isVariable(n) && !t.inProcess {
		return severityValues
	}
	if calls(node, weekdayValues.name) {
		return weekdayValues
	}
	return nil
}

// calls reports whether the node is a call of a function such as "Logic.if".
func calls(node ast.Node, function string) bool {
	call, ok := node.(*ast.CallNode)
	if !ok {
		return false
	}
	name, _ := familyCalled(call.Callee)
	return name == function
}

// checkComparison refuses one that cannot mean what its author meant.
func (t *translator) checkComparison(at ast.Node, operator string, left, right ast.Node) {
	orders := slices.Contains([]string{"<", "<=", ">", ">="}, operator)
	if !orders && !slices.Contains([]string{"==", "!=", "in"}, operator) {
		return
	}
	for _, sides := range [][2]ast.Node{{left, right}, {right, left}} {
		e := t.enumerationOf(sides[0])
		if e != nil && orders {
			t.refuse(at, "%s would compare by the alphabet; write %s", operator, e.example)
		}
		for _, literal := range literalsIn(sides[1]) {
			if e != nil && !slices.Contains(e.values, literal.Value) {
				t.refuse(literal, "%s is never %.64q%s", e.name, literal.Value, spelling.HintOrList(literal.Value, e.values))
			}
			if calls(sides[0], "Time.clock") && !twoDigitClock.MatchString(literal.Value) {
				t.refuse(literal, `Time.clock is compared as text, so write %.20q as in "08:30"`, literal.Value)
			}
		}
	}
}

// literalsIn returns the node if it is text in quotes, or those that it lists.
func literalsIn(node ast.Node) []*ast.StringNode {
	nodes := []ast.Node{node}
	if list, ok := node.(*ast.ArrayNode); ok {
		nodes = list.Nodes
	}
	var literals []*ast.StringNode
	for _, node := range nodes {
		if literal, ok := node.(*ast.StringNode); ok {
			literals = append(literals, literal)
		}
	}
	return literals
}
