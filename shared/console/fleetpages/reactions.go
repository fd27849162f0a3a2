package fleetpages

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

// These start the names of a check's fields: its reaction, and the one that it had when the page was made.
const (
	chosenField = "reaction-"
	shownField  = "shown-"
)

// A reactionsForm chooses the reactions of all of a server's checks at once.
type reactionsForm struct {
	Choices []reactionChoice
	// Unfit says of each reaction that is not offered why that is.
	Unfit []string
}

type reactionChoice struct {
	web.Control
	ShownName, Shown string
}

// reactionsFormOf returns nil if the caller may change none.
func reactionsFormOf(req *web.Request, s *editing.Subject, states []*checks.State) *reactionsForm {
	form, options := &reactionsForm{}, []web.Option{{Value: "", Label: "No reaction"}}
	for _, definition := range s.View.OfKind(catalog.KindProcess) {
		switch p := definition.(*catalog.Process); {
		case p.FitsCheck():
			options = append(options, web.Option{Value: p.Name, Label: p.Name})
		case p.ReactionType == catalog.ReactionCheck || p.ReactionType == catalog.ReactionAny:
			form.Unfit = append(form.Unfit, p.Name+" "+p.WhyNotForChecks()+".")
		}
	}
	copies := holders{}
	for _, state := range states {
		holder, c := copies.of(s, state.Check)
		if holder == nil || !editing.MayDo(req, catalog.VerbEdit, holder) {
			continue
		}
		name, chosen, hint := chosenField+c.Name, c.Reaction, ""
		if req.HTTP.Method == http.MethodPost && isChanged(req, c.Name) {
			chosen = req.Field(name)
		}
		if holder.Head().Kind == catalog.KindCheckSet {
			hint = "For every server that has " + holder.Head().Name
		}
		control := web.FillForm(url.Values{name: {chosen}}).Choice(name, c.Name, hint, options)
		form.Choices = append(form.Choices, reactionChoice{control, shownField + c.Name, c.Reaction})
	}
	if len(form.Choices) == 0 {
		return nil
	}
	return form
}

func isChanged(req *web.Request, check string) bool {
	return req.HTTP.PostForm.Has(chosenField+check) && req.Field(chosenField+check) != req.Field(shownField+check)
}

// holders are copies of the server and of its sets, whose checks may be changed.
type holders map[catalog.Ref]catalog.Definition

// of returns the copy that defines a check, and the check in it. It returns nil if none is in view.
func (h holders) of(s *editing.Subject, name string) (catalog.Definition, *catalog.Check) {
	server := s.Definition.(*catalog.Server)
	candidates := []catalog.Definition{server}
	for _, set := range server.CheckSets {
		if found := s.View.Find(catalog.Ref{Kind: catalog.KindCheckSet, Name: set}); found != nil {
			candidates = append(candidates, found)
		}
	}
	for _, candidate := range candidates {
		i := slices.IndexFunc(*checksIn(candidate), func(c catalog.Check) bool { return c.Name == name })
		if i < 0 {
			continue
		}
		ref := candidate.Head().Ref()
		if h[ref] == nil {
			h[ref] = copyOf(candidate)
		}
		return h[ref], &(*checksIn(h[ref]))[i]
	}
	return nil, nil
}

func checksIn(holder catalog.Definition) *[]catalog.Check {
	if set, ok := holder.(*catalog.CheckSet); ok {
		return &set.Checks
	}
	return &holder.(*catalog.Server).Checks
}

func copyOf(holder catalog.Definition) (copied catalog.Definition) {
	if set, ok := holder.(*catalog.CheckSet); ok {
		copied = new(*set)
	} else {
		copied = new(*holder.(*catalog.Server))
	}
	*checksIn(copied) = slices.Clone(*checksIn(holder))
	return copied
}

// chooseReactions saves, in one revision, every choice that differs from what the page showed.
func chooseReactions(req *web.Request, s *editing.Subject) error {
	changed := holders{}
	for _, field := range slices.Sorted(maps.Keys(req.HTTP.PostForm)) {
		name, isChoice := strings.CutPrefix(field, chosenField)
		if !isChoice || !isChanged(req, name) {
			continue
		}
		holder, c := changed.of(s, name)
		if holder == nil {
			return showServer(req, s, editing.FeedbackOf(req, fault.New(fault.NotFound, "%s has no check %.40q now, so nothing was changed", s.Name, name)))
		}
		c.Reaction = req.Field(field)
	}
	if len(changed) == 0 {
		return req.Warned(s.Home, "No reaction was changed, so nothing was saved.")
	}
	draft := editing.DraftOf(definitions.Basis{}, s.View, slices.Collect(maps.Values(changed))...)
	// The server decides whether a check is its own or a set's.
	draft.Read = []catalog.Ref{s.Ref()}
	var editor editing.Editor
	revised, saved := editor.Save(req, draft)
	if saved {
		return editing.ReportSaved(req, s.Home, revised)
	}
	if editor.Mistakes != nil {
		editor.Feedback = editing.FeedbackOf(req, editor.Mistakes)
	}
	return showServer(req, s, editor.Feedback)
}
