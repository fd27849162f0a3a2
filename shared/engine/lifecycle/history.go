package lifecycle

import (
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const historyPrefix = "alert/"

// historyKey is where a resolved alert is listed among those of its problem.
func historyKey(problem []string, id string) store.Key {
	return store.Key{Partition: "problem/" + records.Digest(problem...), Sort: historyPrefix + id}
}

// addToHistory lists an alert that has just been resolved. Doing so then, and not when it is
// raised, adds nothing to the way from a report to its page.
func addToHistory(t *records.Tx, a *alert.Alert, expiry time.Time) {
	if problem := a.Problem(); problem != nil && a.State == alert.Resolved && a.ResolvedAt.Equal(t.Now) {
		records.Overwrite(t, store.Item{Key: historyKey(problem, a.ID), ExpiresAt: expiry}, &records.Pointer{ID: a.ID})
	}
}

// EarlierIDs returns the ids of the last alerts that had an alert's problem before it, newest first.
func EarlierIDs(t *records.Tx, a *alert.Alert, limit int) (ids []string, _ error) {
	problem := a.Problem()
	if problem == nil {
		return nil, nil
	}
	key := historyKey(problem, a.ID)
	page, err := records.Query[records.Pointer](t.Ctx, t.DB, key.Partition, store.Range{Prefix: historyPrefix, After: key.Sort, Descending: true, Limit: limit})
	for _, earlier := range page.Items {
		ids = append(ids, earlier.ID)
	}
	return ids, err
}

// Continue links a new alert, which the caller then saves, to the one that its failure had before.
// It does nothing if that id is empty, or its alert is no longer kept.
func Continue(t *records.Tx, a *alert.Alert, earlierID string) error {
	if earlierID == "" {
		return nil
	}
	earlier, err := LoadAlert(t, AlertKey(earlierID))
	if earlier == nil || earlier.State != alert.Resolved {
		return err
	}
	a.Continue(earlier, t.Now)
	return SaveAlert(t, earlier)
}
