package console

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"rouse/shared/catalog"
)

// A difference is a change as lines of YAML. It feeds the template "differences".
type difference struct {
	catalog.Change
	Lines []differentLine
}

type differentLine struct {
	Text           string
	Added, Removed bool
}

// shownChanges keeps the page of a huge revision readable.
const shownChanges = 200

func differences(changes []catalog.Change) []difference {
	all := make([]difference, len(changes))
	for i, change := range changes {
		all[i].Change = change
		if i < shownChanges {
			all[i].Lines = linesOf(change)
		}
	}
	return all
}

func linesOf(change catalog.Change) (lines []differentLine) {
	before, after := change.Texts()
	// The edits were made from these very texts, so they fit.
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	for i, hunk := range unified.Hunks {
		if i > 0 {
			lines = append(lines, differentLine{Text: "…"})
		}
		for _, line := range hunk.Lines {
			lines = append(lines, differentLine{strings.TrimSuffix(line.Content, "\n"), line.Kind == udiff.Insert, line.Kind == udiff.Delete})
		}
	}
	return lines
}
