// Package historypages shows the revisions of the catalog, and rolls back.
package historypages

import (
	"errors"
	"strconv"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

const historyPath = "/history"

// Routes adds the pages.
func Routes(site *web.Site) {
	site.Page("GET /history", listRevisions)
	site.Page("GET /history/{revision}", showRevision)
	site.Page("GET /history/{revision}/rollback", func(req *web.Request) error { return offerRollback(req, editing.Feedback{}) })
	site.Page("POST /history/{revision}/rollback", rollBack)
	site.Page("GET /history/{revision}/undelete/{kind}/{name}", offerUndelete)
	site.Page("POST /history/{revision}/undelete/{kind}/{name}", undelete)
}

func listRevisions(req *web.Request) error {
	history, err := req.Engine.Definitions.History(req.Ctx, req.Caller, req.Paging())
	if err != nil {
		return err
	}
	return req.Show("History", "history", struct {
		Revisions []*definitions.Revision
		Pager     web.Pager
	}{history.Items, req.Pager(history.Next)})
}

func askedRevision(req *web.Request) (int, error) {
	number, err := strconv.Atoi(req.HTTP.PathValue("revision"))
	if err != nil {
		return 0, fault.New(fault.NotFound, "there is no such revision")
	}
	return number, nil
}

type revisionPage struct {
	definitions.Revision
	Changes              []editing.Diff
	InForce, MayRollBack bool
	// Target is the revision to roll back to: this one or, if it is in force, the one before.
	Target int
	// Deleted are those that it deleted, and that the caller may bring back.
	Deleted []catalog.Ref
}

func showRevision(req *web.Request) error {
	number, err := askedRevision(req)
	if err != nil {
		return err
	}
	made, err := req.Engine.Definitions.Difference(req.Ctx, req.Caller, number)
	if err != nil {
		return err
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	page := revisionPage{Revision: made.Revision, Changes: editing.Diffs(made.Changes), InForce: number == view.Revision(), Target: number}
	for _, change := range made.Changes {
		if change.Action == catalog.Delete && view.Find(view.Current(change.Ref)) == nil && editing.MayDo(req, catalog.VerbCreate, change.Before) {
			page.Deleted = append(page.Deleted, change.Ref)
		}
	}
	if page.InForce {
		page.Target--
	}
	_, err = req.Engine.Definitions.RollbackFrom(req.Ctx, req.Caller, definitions.Basis{Revision: view.Revision(), Preview: true}, page.Target)
	// The next page says what stands in the way.
	_, blocked := errors.AsType[catalog.Problems](err)
	page.MayRollBack = err == nil || blocked
	return req.Show("Revision "+strconv.Itoa(number), "history-revision", page)
}

type rollbackPage struct {
	editing.Feedback
	Number, Revision int
	Changes          []editing.Diff
}

func offerRollback(req *web.Request, fb editing.Feedback) error {
	number, err := askedRevision(req)
	if err != nil {
		return err
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	revised, err := req.Engine.Definitions.RollbackFrom(req.Ctx, req.Caller, definitions.Basis{Revision: view.Revision(), Preview: true}, number)
	if err != nil {
		return err
	}
	fb.Foresee(revised)
	page := rollbackPage{fb, number, view.Revision(), editing.Diffs(revised.Changes)}
	return req.ShowAs(page.Status(), "Roll back", "history-rollback", page)
}

func rollBack(req *web.Request) error {
	number, err := askedRevision(req)
	if err != nil {
		return err
	}
	basis, err := editing.BasisOf(req)
	if err != nil {
		return err
	}
	revised, err := req.Engine.Definitions.RollbackFrom(req.Ctx, req.Caller, basis, number)
	if err != nil {
		return offerRollback(req, editing.FeedbackOf(req, err))
	}
	return req.Done(historyPath, "Revision %d has the definitions of revision %d.%s", revised.Revision, number, editing.RoutedSentence(revised))
}
