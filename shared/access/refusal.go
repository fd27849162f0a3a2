package access

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// maxLines is as much of a refusal as anyone would read.
const maxLines = 200

// missingPrivileges says which privileges a caller lacks, where, and why they are needed.
type missingPrivileges struct {
	privileges     []catalog.Privilege
	where, because string
}

func (l missingPrivileges) String() string {
	if l.because == "" {
		return joined(l.privileges) + " " + l.where
	}
	return joined(l.privileges) + " " + l.where + ", because " + l.because
}

func joined[Name ~string](names []Name) string {
	var all strings.Builder
	for i, name := range names {
		if i > 0 {
			all.WriteString(", ")
		}
		all.WriteString(string(name))
	}
	return all.String()
}

// explained returns the lacks with a reason put before their own.
func explained(reason string, lacks []missingPrivileges) []missingPrivileges {
	lacks = slices.Clone(lacks)
	for i := range lacks {
		lacks[i].because = reason + lacks[i].because
	}
	return lacks
}

// A refusal is the answer to a caller who lacks something.
type refusal struct {
	caller Caller
	lines  []string
	// Past maxLines, only the privileges are kept.
	further map[catalog.Privilege]bool
}

// add drops duplicate lines. Their number would reveal how many definitions are hidden.
func (r *refusal) add(title string, lacks []missingPrivileges) {
	for _, l := range lacks {
		if len(r.lines) < maxLines {
			if line := fmt.Sprintf("%s: needs %s", title, l); !slices.Contains(r.lines, line) {
				r.lines = append(r.lines, line)
			}
			continue
		}
		if r.further == nil {
			r.further = map[catalog.Privilege]bool{}
		}
		for _, privilege := range l.privileges {
			r.further[privilege] = true
		}
	}
}

func (r *refusal) empty() bool { return len(r.lines) == 0 }

func (r *refusal) err() error {
	if r.empty() {
		return nil
	}
	lines := strings.Join(r.lines, "\n")
	if r.further != nil {
		lines += "\nand more, which need " + joined(slices.Sorted(maps.Keys(r.further)))
	}
	return fault.New(fault.Forbidden, "%s lacks privileges, so nothing was changed\n%s", r.caller.Ref(), lines)
}

func hiddenOne(kind catalog.Kind) string { return "one " + string(kind) + " that you may not view" }

func sortedRefs(refs map[catalog.Ref]bool) []catalog.Ref {
	return slices.SortedFunc(maps.Keys(refs), func(a, b catalog.Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}
