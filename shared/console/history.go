package console

import (
	"strconv"

	"rouse/shared/engine/definitions"

	"rouse/shared/fault"
)

const historyPath = "/history"

func (c *console) historyRoutes() {
	c.page("GET /history", c.listRevisions)
	c.page("GET /history/{revision}", c.showRevision)
	c.page("GET /history/{revision}/rollback", func(v *visit) error { return c.offerRollback(v, setback{}) })
	c.page("POST /history/{revision}/rollback", c.rollBack)
}

func (c *console) listRevisions(v *visit) error {
	history, err := c.engine.Definitions.History(v.ctx, v.caller, v.paging())
	if err != nil {
		return err
	}
	return v.show("History", "history", struct {
		Revisions []*definitions.Revision
		Pager     pager
	}{history.Items, v.pager(history.Next)})
}

func (v *visit) revision() (int, error) {
	number, err := strconv.Atoi(v.r.PathValue("revision"))
	if err != nil {
		return 0, fault.New(fault.NotFound, "there is no such revision")
	}
	return number, nil
}

type revisionPage struct {
	definitions.Revision
	Changes              []difference
	InForce, MayRollBack bool
	// Target is the revision to roll back to: this one or, if it is in force, the one before.
	Target int
}

func (c *console) showRevision(v *visit) error {
	number, err := v.revision()
	if err != nil {
		return err
	}
	made, err := c.engine.Definitions.Difference(v.ctx, v.caller, number)
	if err != nil {
		return err
	}
	edition, err := v.edition()
	if err != nil {
		return err
	}
	page := revisionPage{Revision: made.Revision, Changes: differences(made.Changes), InForce: number == edition.Revision(), Target: number}
	if page.InForce {
		page.Target--
	}
	_, err = c.engine.Definitions.RollbackFrom(v.ctx, v.caller, definitions.Basis{Revision: edition.Revision(), Preview: true}, page.Target)
	page.MayRollBack = err == nil
	return v.show("Revision "+strconv.Itoa(number), "history-revision", page)
}

type rollbackPage struct {
	setback
	Number, Revision int
	Changes          []difference
}

func (c *console) offerRollback(v *visit, met setback) error {
	number, err := v.revision()
	if err != nil {
		return err
	}
	edition, err := v.edition()
	if err != nil {
		return err
	}
	revised, err := c.engine.Definitions.RollbackFrom(v.ctx, v.caller, definitions.Basis{Revision: edition.Revision(), Preview: true}, number)
	if err != nil {
		return err
	}
	page := rollbackPage{met, number, edition.Revision(), differences(revised.Changes)}
	return v.showAs(page.status(), "Roll back", "history-rollback", page)
}

func (c *console) rollBack(v *visit) error {
	number, err := v.revision()
	if err != nil {
		return err
	}
	basis, err := v.basis()
	if err != nil {
		return err
	}
	revised, err := c.engine.Definitions.RollbackFrom(v.ctx, v.caller, basis, number)
	if err != nil {
		return c.offerRollback(v, v.setback(err))
	}
	return v.done(historyPath, "Revision %d has the definitions of revision %d.", revised.Revision, number)
}
