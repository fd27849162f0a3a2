package expression

import "github.com/expr-lang/expr/ast"

// logic translates the functions that evaluate only the arguments that they need.
func (t *translator) logic(at ast.Node, name string, args []ast.Node, u use) ast.Node {
	switch name {
	case "if":
		if len(args) != 3 {
			return t.refuse(at, "Logic.if takes 3 arguments, not %d: a test, the result if it is true, and the result if not", len(args))
		}
		return t.choice(at, t.test(args[0]), t.translate(args[1], u), t.translate(args[2], u))
	case "case":
		if len(args) < 3 {
			return t.refuse(at, "Logic.case takes a value, pairs of a match and its result, and perhaps a default")
		}
		value := t.translate(args[0], tested)
		held := &local{holds: value.Type()}
		return sequence(t.store(at, held, value), t.cases(args[0], held, args[1:], u))
	case "nvl":
		if len(args) < 2 {
			return t.refuse(at, "Logic.nvl takes a value, and the one to use if that is empty")
		}
		return t.firstPresent(args, u)
	}
	return t.unknownFunction(at, logicFamily+".", name, []string{"case", "if", "nvl"})
}

func (t *translator) cases(subject ast.Node, held *local, rest []ast.Node, u use) ast.Node {
	switch len(rest) {
	case 0:
		return constant("")
	case 1:
		return t.translate(rest[0], u)
	}
	matches := t.operator(rest[0], "==", t.load(subject, held), t.translate(rest[0], tested))
	t.checkComparison(rest[0], "==", subject, rest[0])
	return t.choice(rest[1], matches, t.translate(rest[1], u), t.cases(subject, held, rest[2:], u))
}

func (t *translator) firstPresent(args []ast.Node, u use) ast.Node {
	first := args[0]
	if len(args) == 1 {
		return t.translate(first, u)
	}
	value := t.translate(first, min(u, defaulted))
	held := &local{holds: value.Type()}
	present := t.operation(first, boolType, func(s *scope, _ []any) (any, error) { return s.locals[held] != "", nil })
	return sequence(t.store(first, held, value), t.choice(first, present, t.load(first, held), t.firstPresent(args[1:], u)))
}
