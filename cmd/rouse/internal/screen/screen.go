// Package screen lays out answers for a person at a terminal. Whatever text it
// is given stays text: none of it can control the terminal.
package screen

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"golang.org/x/term"

	"rouse/shared/text"
)

// A Screen buffers what is drawn until Flush.
type Screen struct {
	out *bufio.Writer
	// width is 0 unless the output is a terminal.
	width int
}

// New returns a screen that writes to w. Only a terminal gets colour and lines
// cut to fit.
func New(w io.Writer) *Screen {
	s := &Screen{out: bufio.NewWriter(w)}
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			s.width = width
		}
	}
	return s
}

// Flush writes what was drawn, and reports the first failure to write.
func (s *Screen) Flush() error { return s.out.Flush() }

// Line draws one line.
func (s *Screen) Line(format string, args ...any) {
	fmt.Fprintln(s.out, text.OneLine(fmt.Sprintf(format, args...)))
}

// Heading draws one line in bold.
func (s *Screen) Heading(format string, args ...any) {
	fmt.Fprintln(s.out, s.paint(text.OneLine(fmt.Sprintf(format, args...)), color.Bold))
}

// Gap draws an empty line.
func (s *Screen) Gap() { fmt.Fprintln(s.out) }

// Block draws text of many lines behind a bar, so that none of them can be
// mistaken for Rouse's own.
func (s *Screen) Block(indent int, content string) {
	for line := range strings.Lines(strings.TrimRight(text.Printable(content), "\n")) {
		fmt.Fprintf(s.out, "%*s%s %s\n", indent, "", s.paint("│", color.Faint), strings.TrimSuffix(line, "\n"))
	}
}

// Diff draws a unified difference.
func (s *Screen) Diff(diff string) {
	for line := range strings.Lines(text.Printable(diff)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "+"):
			line = s.paint(line, color.FgGreen)
		case strings.HasPrefix(line, "-"):
			line = s.paint(line, color.FgRed)
		}
		fmt.Fprintln(s.out, "   ", line)
	}
}

// JSON prints value and flushes. Characters that would control a terminal are
// escaped, which leaves the value as it is.
func JSON[Value any](s *Screen, value Value) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r > '~' && text.Printable(string(r)) != string(r) {
			fmt.Fprintf(s.out, `\u%04x`, r)
		} else {
			_, _ = s.out.WriteRune(r) // Flush reports it.
		}
	}
	return s.Flush()
}

func (s *Screen) paint(content string, attribute color.Attribute) string {
	if s.width == 0 {
		return content
	}
	return color.New(attribute).Sprint(content)
}

// paintState colours a state or verdict by whether it needs someone.
func (s *Screen) paintState(word string) string {
	switch word {
	case "OPEN", "UNROUTED", "ABORTED", "TERMINATED", "FAIL":
		return s.paint(word, color.FgRed)
	case "REPAIRING", "ACKNOWLEDGED", "SUSPENDED", "STANDBY", "HELD", "WARN":
		return s.paint(word, color.FgYellow)
	case "RESOLVED", "COMPLETED", "ONLINE", "OK":
		return s.paint(word, color.FgGreen)
	}
	return word
}
