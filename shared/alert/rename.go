package alert

import (
	"hash/crc32"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/dispatch"
)

// Rename puts a definition's new name wherever the alert would look it up, so that whatever takes
// the old name later does not get the alert. It reports whether there was any such place.
func (a *Alert) Rename(old catalog.Ref, name string) (changed bool) {
	// plain is the kind of a name that is not an address, such as team:db.
	replace := func(plain catalog.Kind, places ...*string) {
		for _, place := range places {
			ref, isAddress := catalog.SplitAddress(*place)
			if !isAddress {
				ref = catalog.Ref{Kind: plain, Name: *place}
			}
			if ref == old {
				*place, changed = (*place)[:len(*place)-len(old.Name)]+name, true
			}
		}
	}
	replace(catalog.KindSource, &a.Source)
	replace(catalog.KindTeam, &a.Team)
	replace(catalog.KindEscalation, &a.Chain.Stage, &a.Chain.Next, &a.Assignee, &a.Assignment.Chain)
	for i := range a.Chain.Steps {
		replace(catalog.KindUser, &a.Chain.Steps[i].User)
	}
	for i := range a.Recipients {
		r := &a.Recipients[i]
		replace(catalog.KindUser, &r.User)
		// What is in the outbox is known there by its address.
		if r.Queued == (dispatch.Slot{}) {
			replace("", &r.Address)
		}
	}
	if changed && old.Kind == catalog.KindEscalation {
		a.Chain.renameInPast(old.Name, name)
	}
	return changed
}

// renameInPast keeps a loop from taking a renamed stage for one that it has not entered yet.
func (c *Chain) renameInPast(old, name string) {
	if i := slices.Index(c.Visited, crc32.ChecksumIEEE([]byte(old))); i >= 0 {
		c.Visited[i] = crc32.ChecksumIEEE([]byte(name))
	}
	if at, entered := c.Recent[old]; entered {
		delete(c.Recent, old)
		c.Recent[name] = at
	}
}
