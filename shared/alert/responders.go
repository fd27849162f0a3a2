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
		// This is its only chance, so stages that only wait or choose are passed over.
		for seen := map[string]bool{}; stage != nil && stage.OnlyWaits() && !seen[stage.Name] && !stage.OpensAt(now).After(now); {
			seen[stage.Name] = true
			stage, _ = a.after(stage, world, now)
		}
		if stage == nil || stage.OnlyWaits() || stage.OpensAt(now).After(now) {
			a.record(now, EntryStage, "Stage %s of another responder pages nobody now", name)
			continue
		}
		contacts, gaps := a.contacts(stage, world, now)
		a.recordMistakes(gaps, now)
		a.record(now, EntryStage, "Stage %s of another responder pages %s, once", stage.Name, cmp.Or(listContacts(contacts), "nobody"))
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
