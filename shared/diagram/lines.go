package diagram

import (
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"rouse/shared/text"
)

// A font is a style of text, named as its class in the SVG.
type font struct {
	class string
	// em is the size in pixels, with an allowance for bold.
	em, leading float64
}

var (
	captionFont = font{"caption", 11, 15}
	titleFont   = font{"name", 15, 19}
	detailFont  = font{"detail", 12, 16}
	labelFont   = font{"label", 12, 15}
)

const (
	maxLineWidth = 250
	// maxChars keeps a name whole, and cuts only a long expression or sentence.
	maxChars = 200
)

// A line is a row of text that fits its box.
type line struct {
	font font
	text string
}

func (n node) lines() []line {
	lines := append(captionFont.wrap(n.caption), titleFont.wrap(n.title)...)
	for _, detail := range n.details {
		lines = append(lines, detailFont.wrap(detail)...)
	}
	return lines
}

func (e edge) lines() []line { return labelFont.wrap(e.label) }

// joined returns the lines in one string, each escaped.
func joined(lines []line, escape func(string) string, separator string) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = escape(l.text)
	}
	return strings.Join(texts, separator)
}

func (f font) wrap(s string) (lines []line) {
	for rest := []rune(text.CutChars(text.OneLine(s), maxChars)); len(rest) > 0; {
		end := f.lineEnd(rest)
		lines, rest = append(lines, line{f, strings.TrimSpace(string(rest[:end]))}), rest[end:]
	}
	return lines
}

// lineEnd prefers a space, then a joint within a name, to the last rune that fits.
func (f font) lineEnd(runes []rune) int {
	width, space, joint := 0.0, 0, 0
	for i, r := range runes {
		switch {
		case width < maxLineWidth/3:
		case r == ' ':
			space = i
		case strings.ContainsRune("-_.@/(", runes[i-1]), unicode.IsUpper(r) && unicode.IsLower(runes[i-1]):
			joint = i
		}
		width += f.em * advance(r)
		if width <= maxLineWidth {
			continue
		}
		if space > 0 {
			return space
		}
		if joint > 0 {
			return joint
		}
		return i
	}
	return len(runes)
}

// advance estimates a rune's width in ems of Arial, erring on the wide side.
func advance(r rune) float64 {
	switch {
	case strings.ContainsRune("ijl.,:;!|' ftI/", r):
		return 0.3
	case strings.ContainsRune(`r-(){}[]"`, r):
		return 0.37
	case strings.ContainsRune("mMW@%…", r), runewidth.RuneWidth(r) > 1:
		return 1.02
	case unicode.IsUpper(r), r == 'w', r == '&', r > unicode.MaxLatin1:
		return 0.76
	}
	return 0.57
}

// A size is a width and a height in pixels.
type size struct{ width, height float64 }

func measure(lines []line) (total size) {
	for _, l := range lines {
		width := 0.0
		for _, r := range l.text {
			width += l.font.em * advance(r)
		}
		total = size{max(total.width, width), total.height + l.font.leading}
	}
	return total
}
