package expression

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser/lexer"
)

// A tokenReader goes through a script, and cuts out its expressions for expr to parse.
type tokenReader struct {
	characters []rune
	tokens     []lexer.Token
	next       int
}

// peek returns a token that is yet to be read, or the end.
func (r *tokenReader) peek(ahead int) lexer.Token {
	return r.tokens[min(r.next+ahead, len(r.tokens)-1)]
}

// is reports whether the token is one of these words or symbols, and not in quotes.
func is(token lexer.Token, words ...string) bool {
	return token.Kind != lexer.String && token.Kind != lexer.Bytes && slices.Contains(words, token.Value)
}

func (r *tokenReader) nextIs(words ...string) bool { return is(r.peek(0), words...) }

// expect reads the symbol, or says what was expected in its place.
func (r *tokenReader) expect(symbol, what string) error {
	if !r.nextIs(symbol) {
		return r.expected(what)
	}
	r.next++
	return nil
}

func (r *tokenReader) atEnd() bool { return r.peek(0).Kind == lexer.EOF }

// expected places the mistake at the next token or, if there is none, after the last.
func (r *tokenReader) expected(what string) error {
	if r.atEnd() {
		return errorAt(r.tokens[r.next-1].To, "expected %s before the end", what)
	}
	return errorAt(r.peek(0).From, "expected %s, not %.40q", what, r.peek(0).Value)
}

// onNewLine reports whether the next token is the first of its line.
func (r *tokenReader) onNewLine() bool {
	return slices.Contains(r.characters[r.tokens[r.next-1].To:r.peek(0).From], '\n')
}

// atBreak reports whether what was just read cannot go on with the next token.
func (r *tokenReader) atBreak() bool {
	if r.atEnd() || r.nextIs(";", ")", "]", "}") {
		return true
	}
	last, next := r.tokens[r.next-1], r.peek(0)
	ended := last.Kind != lexer.Operator && !is(last, "(", "[", "{")
	return ended && (next.Kind == lexer.Identifier || is(next, "if", "else", "let", "{"))
}

// expression parses up to the next break, and returns where it starts.
func (r *tokenReader) expression() (written ast.Node, offset int, err error) {
	if r.atEnd() || r.nextIs(";", ")", "]", "}") {
		return nil, 0, r.expected("a value")
	}
	offset = r.peek(0).From
	var open []lexer.Token
	for first := true; first || !r.atEnd() && (len(open) > 0 || !r.atBreak()); first = false {
		switch token := r.peek(0); {
		case is(token, "(", "[", "{"):
			open = append(open, token)
		case is(token, ")", "]", "}"):
			open = open[:len(open)-1]
		case is(token, ";"):
			return nil, 0, neverClosed(open[len(open)-1])
		}
		r.next++
	}
	if len(open) > 0 {
		return nil, 0, neverClosed(open[len(open)-1])
	}
	written, err = parse(string(r.characters[offset:r.tokens[r.next-1].To]), offset)
	return written, offset, err
}

func neverClosed(bracket lexer.Token) error {
	return errorAt(bracket.From, "this %s is never closed", bracket.Value)
}

// endStatement takes a ";", which may be left out where nothing else could be meant.
func (r *tokenReader) endStatement() error {
	if r.nextIs(";") {
		r.next++
		return nil
	}
	if r.atEnd() || r.nextIs("}", "else") || is(r.tokens[r.next-1], ")") || r.onNewLine() {
		return nil
	}
	return r.expected(";")
}
