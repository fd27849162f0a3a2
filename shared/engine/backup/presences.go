package backup

import (
	"time"

	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
	"rouse/shared/store"
)

// A presenceCount holds back each server's presence until all sessions have passed, and
// makes it agree with them. A count that is off by one would stay so, and the
// server's agent would never be missed again.
type presenceCount struct {
	visit     func(store.Item) error
	presences map[string]session.Presence
	connected map[string]int
}

func (c *presenceCount) filter(item store.Item) error {
	switch item.Key.Sort {
	case lifecycle.PresenceSort:
		presence, err := records.Decode[session.Presence](item)
		if err == nil {
			c.presences[records.IDOf(item.Key)] = *presence
		}
		return err
	case lifecycle.SessionSort:
		s, err := records.Decode[session.Session](item)
		if err != nil {
			return err
		}
		if server := s.Owner.Name; s.Counted {
			c.connected[server]++
			if _, known := c.presences[server]; !known {
				c.presences[server] = session.Presence{}
			}
		}
	}
	return c.visit(item)
}

func (c *presenceCount) finish(now time.Time) error {
	for server, presence := range c.presences {
		presence.Recount(c.connected[server], now)
		item := store.Item{Key: lifecycle.PresenceKey(server), Value: records.Encode(&presence), WakeAt: presence.MissedAt}
		if err := c.visit(item); err != nil {
			return err
		}
	}
	return nil
}
