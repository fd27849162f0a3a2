package engine

import (
	"time"

	"rouse/shared/session"
	"rouse/shared/store"
)

// A census holds back each server's presence until all sessions have passed, and
// makes it agree with them. A count that is off by one would stay so, and the
// server's agent would never be missed again.
type census struct {
	visit     func(store.Item) error
	presences map[string]session.Presence
	connected map[string]int
}

func (c *census) sift(item store.Item) error {
	switch item.Key.Sort {
	case presenceSort:
		presence, err := decode[session.Presence](item)
		if err == nil {
			c.presences[idOf(item.Key)] = *presence
		}
		return err
	case sessionSort:
		s, err := decode[session.Session](item)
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

func (c *census) finish(now time.Time) error {
	for server, presence := range c.presences {
		presence.Recount(c.connected[server], now)
		item := store.Item{Key: presenceKey(server), Value: encode(&presence), WakeAt: presence.MissedAt}
		if err := c.visit(item); err != nil {
			return err
		}
	}
	return nil
}
