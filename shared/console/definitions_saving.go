package console

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"rouse/shared/engine/definitions"

	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// A setback is why a change has not been made yet. It feeds the template "setback".
type setback struct {
	Refusal *refusal
	// Collision is set if someone else was first; Theirs is what they did.
	Collision *definitions.Collision
	Theirs    []difference
	Warnings  catalog.Problems
}

func (v *visit) setback(err error) setback {
	if collision, ok := errors.AsType[*definitions.Collision](err); ok {
		return setback{Refusal: v.explain(err), Collision: collision, Theirs: differences(collision.Changes)}
	}
	return setback{Refusal: v.explain(err)}
}

func (s setback) status() int {
	if s.Refusal == nil {
		return http.StatusOK
	}
	return s.Refusal.Status
}

// Accepting names the warnings that are shown, so that saving again accepts those and no others.
func (s setback) Accepting() string {
	if len(s.Warnings) == 0 {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.Warnings.Error())))
}

// basis is the revision that the form says it started from.
func (v *visit) basis() (definitions.Basis, error) {
	revision, err := strconv.Atoi(v.field("revision"))
	if err != nil {
		return definitions.Basis{}, fault.New(fault.Invalid, "the form does not say which revision it started from; load its page again")
	}
	return definitions.Basis{Revision: revision}, nil
}

// An editor is a page on which a definition is typed. It feeds the template "saving".
type editor struct {
	// Subject is nil for a new one.
	Subject  *subject
	Shelf    shelf
	Action   string
	Revision int
	setback
	// mistakes are for the page to put in their places.
	mistakes catalog.Problems
}

// save hands a draft in. It holds back one with warnings that have not been shown.
// Unless it returns true, the editor is ready to be shown again.
func (e *editor) save(v *visit, draft definitions.Draft) (revised definitions.Revised, saved bool) {
	basis, err := v.basis()
	draft.Basis, e.Revision = basis, basis.Revision
	if err == nil {
		draft.Preview = true
		revised, err = v.console.engine.Definitions.SaveDraft(v.ctx, v.caller, draft)
	}
	e.Warnings = revised.Warnings
	if err == nil {
		if v.field("preview") != "" || len(e.Warnings) > 0 && e.Accepting() != v.field("accepting") {
			return revised, false
		}
		draft.Preview = false
		revised, err = v.console.engine.Definitions.SaveDraft(v.ctx, v.caller, draft)
	}
	if err != nil {
		e.refuse(v, err)
	}
	return revised, err == nil
}

func (e *editor) refuse(v *visit, err error) {
	e.setback = v.setback(err)
	if e.Collision != nil {
		e.Revision = e.Collision.Revision
	}
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		e.mistakes, e.Refusal.Lines = mistakes, []string{"Nothing was saved. Mend what is marked below."}
	}
}

// reopen finds the subject again for an editor that comes back. If that has gone,
// what was typed can still be saved as a new one.
func (e *editor) reopen(v *visit, newPath string) {
	e.Action = newPath
	if s, err := v.subject(); err == nil {
		e.Subject, e.Action = s, v.r.URL.Path
	}
}

// Title heads the page.
func (e editor) Title() string {
	if e.Subject == nil {
		return "New " + string(e.Shelf.Kind)
	}
	return e.Subject.Name
}

// saved ends a POST that changed the catalog, or had no need to.
func (v *visit) saved(to string, revised definitions.Revised) error {
	if len(revised.Changes) == 0 {
		return v.done(to, "Nothing had changed.")
	}
	var names []string
	for _, change := range revised.Changes[:min(len(revised.Changes), 3)] {
		names = append(names, change.Ref.Name)
	}
	if more := len(revised.Changes) - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return v.done(to, "Saved %s in revision %d.", strings.Join(names, " and "), revised.Revision)
}

// draftOf replaces definitions that a page has shown, and adds the others.
func draftOf(basis definitions.Basis, edition definitions.View, saved ...catalog.Definition) definitions.Draft {
	draft := definitions.Draft{Basis: basis}
	for _, definition := range saved {
		ref := definition.Head().Ref()
		if edition.Find(ref) != nil {
			draft.Opened = append(draft.Opened, ref)
		}
		draft.Files = append(draft.Files, catalog.File{Name: ref.String(), Content: catalog.YAML(definition)})
	}
	return draft
}
