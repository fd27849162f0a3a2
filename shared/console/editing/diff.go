package editing

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"rouse/shared/catalog"
)

// A Diff is a change as lines of YAML. It is the data of the template "differences".
type Diff struct {
	catalog.Change
	Lines []diffLine
}

type diffLine struct {
	Text           string
	Added, Removed bool
}

// shownChanges keeps the page of a huge revision readable.
const shownChanges = 200

// Diffs returns the changes with their lines.
func Diffs(changes []catalog.Change) []Diff {
	all := make([]Diff, len(changes))
	for i, change := range changes {
		all[i].Change = change
		if i < shownChanges {
			all[i].Lines = linesOf(change)
		}
	}
	return all
}

func linesOf(change catalog.Change) (lines []diffLine) {
	before, after := change.Texts()
	// The edits were made from these very texts, so they fit.
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	for i, hunk := range unified.Hunks {
		if i > 0 {
			lines = append(lines, diffLine{Text: "…"})
		}
		for _, line := range hunk.Lines {
			lines = append(lines, diffLine{strings.TrimSuffix(line.Content, "\n"), line.Kind == udiff.Insert, line.Kind == udiff.Delete})
		}
	}
	return lines
}
