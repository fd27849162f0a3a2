package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

var (
	// shellNoise is quoted text, comments, continuations, and the \| of a table's cell.
	shellNoise = regexp.MustCompile(`"[^"]*"|'[^']*'|(?m:(^|\s)#.*)|\\\n|\\\|`)
	// rouseCall finds the program where a shell would look for one, and takes its arguments.
	rouseCall   = regexp.MustCompile(`(?m)(?:^|\$\(|[|&;)] )(?:\$ )?(?:sudo (?:-u \S+ )?)?(?:\w+=[^\s(]* )*(?:[\w./]*/)?rouse ([^|&;)\n]*)`)
	flagWord    = regexp.MustCompile(`^--?[a-z][\w-]*`)
	commandWord = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// commandLines returns what follows `rouse` in the page's shell blocks and code spans.
func (p manualPage) commandLines() (lines []passage) {
	add := func(place, code string) {
		for _, call := range rouseCall.FindAllStringSubmatch(shellNoise.ReplaceAllString(code, " "), -1) {
			lines = append(lines, passage{place: place, text: call[1]})
		}
	}
	for _, block := range p.blocks {
		switch block.language {
		case "sh", "":
			add(block.place, block.text)
		case "console":
			add(block.place, strings.Join(regexp.MustCompile(`(?m)^\$ .*`).FindAllString(block.text, -1), "\n"))
		}
	}
	for _, line := range p.prose {
		for _, span := range codeSpan.FindAllStringSubmatch(line.text, -1) {
			add(line.place, span[1])
		}
	}
	return lines
}

// helpPages holds what the program says of each command, by the command's words.
type helpPages map[string]string

func (h helpPages) of(t *testing.T, words []string) string {
	t.Helper()
	name := strings.Join(words, " ")
	if h[name] == "" {
		out, err := program.Run("", "", "", append(slices.Clone(words), "--help")...)
		testutil.Must(t, err)
		_, h[name], _ = strings.Cut(out, "Usage:")
	}
	return h[name]
}

// validate says what the program would not know in a line of arguments.
func (h helpPages) validate(t *testing.T, line string) error {
	t.Helper()
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" [(]", r) })
	var path []string
	for _, word := range words {
		if !commandWord.MatchString(word) {
			break
		}
		usage := h.of(t, path)
		if word != "rouse" && strings.Contains(usage, "\n  "+word+" ") {
			path = append(path, word)
			continue
		}
		if takesArguments := regexp.MustCompile(`^\n  rouse [a-z ]*\[?[A-Z]`).MatchString(usage); !takesArguments {
			return fmt.Errorf("there is no command %q", append(path, word))
		}
		break
	}
	_, flags, _ := strings.Cut(h.of(t, path), "\nFlags:")
	for _, word := range words {
		if flag := flagWord.FindString(word); flag != "" && !regexp.MustCompile(`(?m)^ +(-\w, )?`+flag+`[ ,]`).MatchString(flags) {
			return fmt.Errorf("%q has no flag %s", path, flag)
		}
	}
	return nil
}

func TestManualCommandsExist(t *testing.T) {
	t.Parallel()
	help, count := helpPages{}, 0
	for _, page := range readManual(t) {
		for _, line := range page.commandLines() {
			count++
			if err := help.validate(t, line.text); err != nil {
				t.Errorf("%s: rouse %s: %v", line.place, line.text, err)
			}
		}
	}
	if count < 150 {
		t.Errorf("found only %d command lines", count)
	}
	for _, wrong := range []string{"alerts list", "alert lst", "alert list --stat OPEN", "raise Ops -z", "agent instal"} {
		if help.validate(t, wrong) == nil {
			t.Errorf("rouse %s passes", wrong)
		}
	}
}
