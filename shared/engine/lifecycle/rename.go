package lifecycle

import (
	"context"
	"slices"
	"sync"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// heldByAlerts are the kinds whose names an unresolved alert goes on using.
var heldByAlerts = []catalog.Kind{catalog.KindSource, catalog.KindTeam, catalog.KindEscalation, catalog.KindUser, catalog.KindSchedule, catalog.KindChannel}

// FollowRename puts a new name in the unresolved alerts that hold the old one, so that they page as
// they would have, and a sender's repeats and resolves still meet them. It stops once the commit is
// over its limit, which the caller must refuse.
func FollowRename(t *records.Tx, rename records.Rename) error {
	if !slices.Contains(heldByAlerts, rename.Kind) {
		return nil
	}
	keys, err := unresolvedAlerts(t, func(a *alert.Alert) bool { return a.Clone().Rename(rename.Old(), rename.To) })
	if err != nil {
		return err
	}
	for _, key := range keys {
		a, err := LoadAlert(t, key)
		if err != nil || t.Room() < 0 {
			return err
		}
		if a == nil || a.State == alert.Resolved {
			continue
		}
		was := a.Content
		a.Rename(rename.Old(), rename.To)
		if err := moveIdentity(t, was, a); err != nil {
			return err
		}
		if err := SaveAlert(t, a); err != nil {
			return err
		}
	}
	return nil
}

func unresolvedAlerts(t *records.Tx, wanted func(*alert.Alert) bool) (keys []store.Key, err error) {
	var guard sync.Mutex
	look := func(ctx context.Context, member store.Member) error {
		a, err := records.Load[alert.Alert](t.DB.BeginStale(ctx), member.Key)
		if a != nil && wanted(a) {
			guard.Lock()
			defer guard.Unlock()
			keys = append(keys, member.Key)
		}
		return err
	}
	for _, state := range []alert.State{alert.Open, alert.Acknowledged, alert.Repairing, alert.Silenced, alert.Unrouted} {
		for _, list := range []string{AlertList(state), MemberList(state), GroupList(state)} {
			if err := t.DB.EachMember(t.Ctx, list, "", look); err != nil {
				return nil, err
			}
		}
	}
	return keys, nil
}

func moveIdentity(t *records.Tx, was alert.Content, a *alert.Alert) error {
	from, identified := IdentityKey(was)
	to, _ := IdentityKey(a.Content)
	if !identified || from == to {
		return nil
	}
	known, err := records.Load[alertevent.Identity](t, from)
	if known != nil && known.ID == a.ID {
		t.Remove(from)
		records.Overwrite(t, store.Item{Key: to}, known)
	}
	return err
}
