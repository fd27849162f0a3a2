package chainpages

import (
	"fmt"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/text"
)

// ownStages returns the stages of a chain up to the first that is shared.
func ownStages(view definitions.View, chain definitions.Chain) definitions.Chain {
	whole := shaper{formOf(chain), view}
	for i := range chain {
		if whole.isShared(i) {
			return chain[:i]
		}
	}
	return chain
}

// deleteChain deletes the subject with the stages that only it leads to.
func deleteChain(req *web.Request, s *editing.Subject) error {
	var draft definitions.Draft
	var stages []catalog.Definition
	for _, stage := range ownStages(s.View, s.View.Chain(s.Definition.(*catalog.Escalation))) {
		draft.Deleted, stages = append(draft.Deleted, stage.Ref()), append(stages, stage)
	}
	draft.Basis = definitions.Basis{Revision: s.Revision(), Preview: true}
	revised, err := req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, draft)
	if err != nil {
		return req.Failed(s.Home, err)
	}
	question := web.Question{
		Title: fmt.Sprintf("Delete the chain %s?", s.Name), Button: "Delete " + text.Count(len(stages), "stage"), Cancel: s.Home, Basis: catalog.Documents(stages),
		Lines: []string{"This deletes " + strings.Join(editing.NamesOf(stages), ", ") + ". Stages that other chains share are kept."},
	}
	for _, warning := range revised.Warnings {
		question.Lines = append(question.Lines, web.Sentence(warning.Text()))
	}
	if !req.Confirmed(question) {
		return req.Ask(question)
	}
	draft.Preview = false
	if revised, err = req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, draft); err != nil {
		return req.Failed(s.Home, err)
	}
	return req.Done(s.KindPage.Path, "Deleted %s in revision %d.", text.Count(len(revised.Changes), "stage"), revised.Revision)
}
