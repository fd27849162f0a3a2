package historypages

import (
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

// askedUndeletion is of a definition that the path's revision deleted.
func askedUndeletion(req *web.Request) (definitions.Undeletion, error) {
	number, err := askedRevision(req)
	kind, unknown := catalog.ParseKind(req.HTTP.PathValue("kind"))
	if err != nil || unknown != nil || number < 2 {
		return definitions.Undeletion{}, fault.New(fault.NotFound, "there is no such deleted definition")
	}
	return definitions.Undeletion{Ref: catalog.Ref{Kind: kind, Name: req.HTTP.PathValue("name")}, From: number - 1}, nil
}

func offerUndelete(req *web.Request) error {
	asked, err := askedUndeletion(req)
	if err != nil {
		return err
	}
	asked.Preview = true
	revised, err := req.Engine.Definitions.Undelete(req.Ctx, req.Caller, asked)
	page := struct {
		editing.Feedback
		Ref     catalog.Ref
		Changes []editing.Diff
	}{Ref: asked.Ref, Changes: editing.Diffs(revised.Changes)}
	if page.Foresee(revised); err != nil {
		page.Refusal = req.Explain(err)
	}
	return req.ShowAs(page.Status(), "Bring back "+asked.Ref.Name, "history-undelete", page)
}

func undelete(req *web.Request) error {
	asked, err := askedUndeletion(req)
	if err != nil {
		return err
	}
	revised, err := req.Engine.Definitions.Undelete(req.Ctx, req.Caller, asked)
	if err != nil {
		return req.Failed(historyPath, err)
	}
	return req.Done(editing.HomeOf(asked.Ref), "Brought back %s in revision %d.%s", asked.Ref, revised.Revision, editing.RoutedSentence(revised))
}
