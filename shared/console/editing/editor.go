// Package editing has what the pages of definitions share, and those that every kind has: its list, its YAML, its links and its deletion.
package editing

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/rerouting"
	"rouse/shared/fault"
)

// Feedback says why a change has not been saved yet: an error, a conflicting edit, or
// warnings to accept. It is the data of the template "feedback".
type Feedback struct {
	Refusal *web.Refusal
	// Collision is set if someone else saved first. Theirs is what they changed.
	Collision *definitions.Collision
	Theirs    []Diff
	Warnings  catalog.Problems
	Routed    rerouting.Tally
	People    *definitions.Impact
}

// FeedbackOf explains an error of a change.
func FeedbackOf(req *web.Request, err error) Feedback {
	if collision, ok := errors.AsType[*definitions.Collision](err); ok {
		return Feedback{Refusal: req.Explain(err), Collision: collision, Theirs: Diffs(collision.Changes)}
	}
	return Feedback{Refusal: req.Explain(err)}
}

// Status is that of the page which shows it.
func (s Feedback) Status() int {
	if s.Refusal == nil {
		return http.StatusOK
	}
	return s.Refusal.Status
}

// Accepting is a digest of the warnings that are shown. The form sends it back, so
// that saving again accepts those warnings and no others.
func (s Feedback) Accepting() string {
	if len(s.Warnings) == 0 && !s.Routed.Any() {
		return ""
	}
	sum := sha256.New()
	for _, warning := range s.Warnings {
		// A form rewords the Message, and leaves what it is About.
		fmt.Fprintln(sum, warning.Ref, warning.About.Path, cmp.Or(warning.About.Detail, warning.Message))
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// BasisOf is the revision that the form says it started from.
func BasisOf(req *web.Request) (definitions.Basis, error) {
	revision, err := strconv.Atoi(req.Field("revision"))
	if err != nil {
		return definitions.Basis{}, fault.New(fault.Invalid, "the form does not say which revision it started from; load its page again")
	}
	return definitions.Basis{Revision: revision}, nil
}

// An Editor is a page on which a definition is typed. It is the data of the template "saving".
type Editor struct {
	// Subject is nil for a new one.
	Subject  *Subject
	KindPage KindPage
	Action   string
	Revision int
	Feedback
	// Mistakes are the errors that the page shows beside their fields or lines.
	Mistakes catalog.Problems
	// Preview is what saving would change, once that has been Previewed.
	Previewed bool
	Preview   []Diff
}

// Save saves a draft, unless it has warnings that have not been shown. If saved is
// false, the editor is ready to be shown again.
func (e *Editor) Save(req *web.Request, draft definitions.Draft) (revised definitions.Revised, saved bool) {
	basis, err := BasisOf(req)
	draft.Basis, e.Revision = basis, basis.Revision
	if err == nil {
		draft.Preview = true
		revised, err = req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, draft)
	}
	e.Foresee(revised)
	if err == nil {
		if req.Field("preview") != "" || e.Accepting() != "" && e.Accepting() != req.Field("accepting") {
			e.Previewed, e.Preview = true, Diffs(revised.Changes)
			return revised, false
		}
		draft.Preview = false
		revised, err = req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, draft)
	}
	if err != nil {
		e.refuse(req, err)
	}
	return revised, err == nil
}

func (e *Editor) refuse(req *web.Request, err error) {
	e.Feedback = FeedbackOf(req, err)
	if e.Collision != nil {
		e.Revision = e.Collision.Revision
	}
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		e.Mistakes, e.Refusal.Lines = mistakes, []string{"Nothing was saved. Correct what is marked below."}
	}
}

// Reopen looks the subject up again before the editor is shown once more. If it has
// been deleted, what was typed can still be saved as a new definition.
func (e *Editor) Reopen(req *web.Request, newPath string) {
	e.Action = newPath
	if s, err := subjectOf(req); err == nil {
		e.Subject, e.Action = s, req.HTTP.URL.Path
	} else if s, path := renamedSubject(req); s != nil {
		e.Subject, e.Action = s, path
		if e.Collision != nil {
			e.Theirs = nil
			e.Refusal.Lines = []string{"Since you opened this, it was renamed to " + s.Name + ", so nothing was saved. What you typed is below."}
		}
	}
}

// Title heads the page.
func (e Editor) Title() string {
	if e.Subject == nil {
		return "New " + e.KindPage.Noun
	}
	return e.Subject.Name
}

// ReportSaved ends a POST that changed the catalog, or had no need to.
func ReportSaved(req *web.Request, to string, revised definitions.Revised) error {
	if len(revised.Changes) == 0 && len(revised.Secrets) > 0 {
		return req.Done(to, "Set the secret %s.", strings.Join(revised.Secrets, " and "))
	}
	if len(revised.Changes) == 0 {
		return req.Done(to, "Nothing had changed.")
	}
	var names []string
	for _, change := range revised.Changes[:min(len(revised.Changes), 3)] {
		names = append(names, change.Ref.Name)
	}
	if more := len(revised.Changes) - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	secrets := ""
	if len(revised.Secrets) > 0 {
		secrets = ", and set the secret " + strings.Join(revised.Secrets, " and ")
	}
	return req.Done(to, "Saved %s in revision %d%s.%s", strings.Join(names, " and "), revised.Revision, secrets, RoutedSentence(revised))
}

// DraftOf replaces definitions that a page has shown, and adds the others.
func DraftOf(basis definitions.Basis, view definitions.View, saved ...catalog.Definition) definitions.Draft {
	draft := definitions.Draft{Basis: basis}
	for _, definition := range saved {
		ref := definition.Head().Ref()
		if view.Find(ref) != nil {
			draft.Opened = append(draft.Opened, ref)
		}
		draft.Files = append(draft.Files, catalog.File{Name: ref.String(), Content: catalog.YAML(definition)})
	}
	return draft
}

// RoutedSentence follows the news of a revision that has routed alerts.
func RoutedSentence(revised definitions.Revised) string {
	if !revised.Routed.Any() {
		return ""
	}
	return " It routes " + revised.Routed.String() + " of the last day."
}
