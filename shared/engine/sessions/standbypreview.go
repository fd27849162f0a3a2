package sessions

import (
	"context"
	"slices"
	"strings"
	"sync"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
	"rouse/shared/store"
)

// LostToStandby returns the activities that would be lost if every session were suspended now, as
// by Standby or by putting another unit ONLINE.
func (svc *Service) LostToStandby(ctx context.Context, caller access.Caller) ([]LostActivity, error) {
	if !caller.Has(catalog.EngineOnline, access.Everywhere) {
		if err := caller.Need(catalog.EngineStandby, access.Everywhere); err != nil {
			return nil, err
		}
	}
	var (
		all    []LostActivity
		adding sync.Mutex
	)
	// A session whose lease has run out has lost them already.
	err := svc.db.EachMember(ctx, lifecycle.SessionList, "", func(ctx context.Context, member store.Member) error {
		t := svc.db.Begin(ctx)
		s, err := records.Load[session.Session](t, member.Key)
		if s == nil || s.State != session.Active {
			return err
		}
		s.Suspend(session.ByStandby)
		lost, err := lostBy(t, caller, s)
		adding.Lock()
		defer adding.Unlock()
		all = append(all, lost...)
		return err
	})
	slices.SortFunc(all, func(a, b LostActivity) int { return strings.Compare(a.Activity.ID(), b.Activity.ID()) })
	return all, err
}
