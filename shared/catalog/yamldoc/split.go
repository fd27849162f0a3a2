package yamldoc

import (
	"iter"
	"strings"
)

// A Chunk is the text of one YAML document. Each is parsed alone, so that a
// syntax error in one does not hide the errors of the next.
type Chunk struct {
	file        string
	linesBefore int
	text        string
}

// Text is the document as it was written.
func (c Chunk) Text() string { return c.text }

// Place is where the document starts.
func (c Chunk) Place() Place { return Place{c.file, c.linesBefore + 1, 1} }

// plainText undoes what editors and cat add: carriage returns, and byte order
// marks, which joined files have at the start of a line.
func plainText(content string) string {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	return strings.ReplaceAll(strings.TrimLeft(text, "\uFEFF"), "\n\uFEFF", "\n")
}

// Split cuts a file at document markers, which YAML allows nowhere else at the start
// of a line, and leaves out documents that hold nothing.
func Split(file, content string) iter.Seq[Chunk] {
	text := plainText(content)
	return func(yield func(Chunk) bool) {
		var start, end, linesBefore, lines int
		hasContent := false
		for line := range strings.Lines(text) {
			rest, isMarker := cutMarker(line)
			if isMarker {
				if hasContent && !yield(Chunk{file, linesBefore, text[start:end]}) {
					return
				}
				start, linesBefore, hasContent = end, lines, false
			}
			end, lines = end+len(line), lines+1
			rest = strings.TrimSpace(rest)
			if rest != "" && rest[0] != '#' {
				hasContent = true
			} else if !hasContent {
				start, linesBefore = end, lines
			}
		}
		if hasContent {
			yield(Chunk{file, linesBefore, text[start:]})
		}
	}
}

// cutMarker returns what follows the marker, or else the whole line.
func cutMarker(line string) (rest string, found bool) {
	if strings.HasPrefix(line, "%YAML ") {
		return "", true
	}
	if strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...") {
		if rest := line[3:]; rest == "" || strings.ContainsAny(rest[:1], " \t\n") {
			return rest, true
		}
	}
	return line, false
}
