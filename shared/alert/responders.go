package alert

import (
	"cmp"
	"time"

	"rouse/shared/catalog"
)

// pageOtherResponders pages their first stages once, since an alert follows only one chain.
func (a *Alert) pageOtherResponders(path catalog.Path, world World, now time.Time) {
	if a.Assignee != "" {
		return
	}
	for _, name := range path.AlsoPaged {
		stage := world.stage(name)
		if stage == nil || stage.OnlyWaits() || stage.OpensAt(now).After(now) {
			a.record(now, EntryStage, "Stage %s of another responder pages nobody, as it would wait first", name)
			continue
		}
		contacts, gaps := a.contacts(stage, world, now)
		a.recordMistakes(gaps, now)
		a.record(now, EntryStage, "Stage %s of another responder pages %s, once", name, cmp.Or(listContacts(contacts), "nobody"))
		a.PagedAt = cmp.Or(a.PagedAt, now)
		a.pageContacts(contacts, now)
	}
}

// noteSendersChoice is asked at every stage, because a later report can name other responders.
func (a *Alert) noteSendersChoice(world World, now time.Time) {
	if !a.Chain.BySender && a.Labels[catalog.RespondersLabel] != "" {
		a.Chain.BySender = world.Catalog.IsSendersChoice(a.findOwnRoute(world.Catalog, now).path)
	}
}

// senderMayRun keeps the choice of a responder from lending a sender the privileges of an
// actionSubject. A chain to which someone has assigned the alert is that person's choice.
func (a *Alert) senderMayRun(stage *catalog.Escalation) bool {
	return !a.Chain.BySender || a.Assignment.ChosenBy != "" || !stage.PostAlert.UsesSession()
}
