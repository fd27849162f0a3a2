package expression

import (
	"errors"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"rouse/shared/text"
)

// parseExpression parses the whole of a field, which may start with "=".
func parseExpression(source string) (ast.Node, error) {
	// A space in place of the "=" keeps the positions in messages right.
	if rest, ok := strings.CutPrefix(source, "="); ok {
		source = " " + rest
	}
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	characters, _, err := scan(source)
	if err != nil {
		return nil, err
	}
	return parse(string(characters), 0)
}

// scan returns the source with a space for the last character of === and !==,
// which expr does not know, and its tokens. The last token is the end.
func scan(source string) ([]rune, []lexer.Token, error) {
	all, err := lexer.Lex(file.NewSource(source))
	if err != nil {
		return nil, nil, explain(err, 0, syntaxHint(source, err))
	}
	characters := []rune(source)
	var tokens []lexer.Token
	for i, token := range all {
		if i > 0 && token.Is(lexer.Operator, "=") && all[i-1].Is(lexer.Operator, "==", "!=") && all[i-1].To == token.From {
			characters[token.From] = ' '
		} else {
			tokens = append(tokens, token)
		}
	}
	return characters, tokens, nil
}

// parse reads an expression that starts after offset characters of the source.
func parse(expression string, offset int) (ast.Node, error) {
	tree, err := parser.Parse(expression)
	if err != nil {
		return nil, explain(err, offset, syntaxHint(expression, err))
	}
	return tree.Node, nil
}

// explain puts one of expr's errors on one short line. It may quote an alert.
func explain(err error, offset int, hint string) error {
	if placed, ok := errors.AsType[*file.Error](err); ok {
		return &sourceError{offset + placed.From, text.CutChars(text.OneLine(placed.Message), 200) + hint, placed.Prev}
	}
	return err
}

func syntaxHint(source string, err error) string {
	switch message := err.Error(); {
	case strings.Contains(source, "${"):
		return "; an expression names a variable without ${}"
	case strings.Contains(message, `Operator("=")`):
		return "; compare with == or !="
	case strings.Contains(message, "unrecognized character") && strings.ContainsAny(source, "‘’“”"):
		return `; use straight quotes, ' or "`
	}
	return ""
}
