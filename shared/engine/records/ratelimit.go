package records

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/duration"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// Uses holds the recent times at which something with a rate limit was done.
type Uses struct {
	At []time.Time `json:"at"`
}

// CountUse counts one use against the limits, of which the last is the longest, or refuses it.
func CountUse(t *Tx, key store.Key, limits ...catalog.Limit) error {
	uses, err := LoadOrZero[Uses](t, key)
	if err != nil {
		return err
	}
	var recent []time.Time
	for _, limit := range limits {
		recent = slices.DeleteFunc(slices.Clone(uses.At), func(at time.Time) bool { return t.Now.Sub(at).Abs() >= limit.Per })
		if len(recent) >= limit.Runs {
			return fault.New(fault.RateLimited, "the limit is %d in %s; try again in %s",
				limit.Runs, catalog.Duration(limit.Per), duration.Rounded(recent[0].Add(limit.Per).Sub(t.Now)))
		}
	}
	uses.At = slices.Concat(recent, []time.Time{t.Now})
	Put(t, store.Item{Key: key, ExpiresAt: t.Now.Add(limits[len(limits)-1].Per)}, uses)
	return nil
}

// RefundUse takes back a use that was counted at a time, and came to nothing. The limits are those of CountUse.
func RefundUse(t *Tx, key store.Key, at time.Time, limits ...catalog.Limit) error {
	uses, err := LoadOrZero[Uses](t, key)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(uses.At, at.Equal); i >= 0 {
		uses.At = slices.Concat(uses.At[:i], uses.At[i+1:])
		Put(t, store.Item{Key: key, ExpiresAt: t.Now.Add(limits[len(limits)-1].Per)}, uses)
	}
	return nil
}
