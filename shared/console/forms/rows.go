package forms

import (
	"slices"
	"strconv"
	"strings"

	"rouse/shared/console/web"
)

// rowsButton names the buttons that add, remove and move. The value of one is a verb, the name of
// a control, and the number of a row.
const rowsButton = "rows"

// Rearranging reports whether the form was sent by a button that adds, removes or moves a row.
// It is then to be shown again, and not saved.
func Rearranging(req *web.Request) bool { return req.Field(rowsButton) != "" }

// rearrange does what a button asks, if it is one of this form's.
func (f *Form) rearrange(pressed string) {
	verb, rest, _ := strings.Cut(pressed, " ")
	name, number, _ := strings.Cut(rest, " ")
	path, ours := strings.CutPrefix(name, join(f.prefix, ""))
	n := f.find(path)
	if !ours || n == nil {
		return
	}
	i, _ := strconv.Atoi(number)
	switch {
	case n.shape != rows:
		// Lists and pairs always end in a blank, so there is nothing to add.
		n.values, _ = moved(n.values, verb, i)
		n.hasFocus = true
	case verb == "add":
		row := blank(n.member)
		n.children, row.hasFocus = append(n.children, row), true
	default:
		if n.children, i = moved(n.children, verb, i); i < 0 {
			n.hasFocus = true
		} else {
			n.children[i].hasFocus = true
		}
	}
}

// moved removes or moves an item, and returns its new place, or -1.
func moved[Item any](items []Item, verb string, i int) ([]Item, int) {
	if i < 0 || i >= len(items) {
		return items, -1
	}
	to := i
	switch verb {
	case "remove":
		return slices.Delete(items, i, i+1), -1
	case "up":
		to = max(i-1, 0)
	case "down":
		to = min(i+1, len(items)-1)
	}
	items[i], items[to] = items[to], items[i]
	return items, to
}
