package standalone

import (
	"testing"
	"time"

	"rouse/shared/store"
)

func TestRetentionFollowsAJumpForwardOnlyAfterADay(t *testing.T) {
	var clock purgeClock
	right := time.Date(2031, 5, 1, 12, 0, 0, 0, time.UTC)
	const year = 365 * 24 * time.Hour
	for _, period := range []struct {
		hours     int
		set, used time.Duration
	}{
		{hours: 2},
		{hours: 5, set: year},
		{hours: 1},
		{hours: 24, set: year},
		{hours: 2, set: year, used: year},
		{hours: 1, set: -year, used: -year},
	} {
		for range period.hours {
			right = right.Add(time.Hour)
			if got := clock.read(right.Add(period.set)).Sub(right); got != period.used {
				t.Fatalf("%+v: it takes the clock to be %s ahead", period, got)
			}
		}
	}
}

func TestRestartsUnderAWrongClockDeleteNothing(t *testing.T) {
	right, config := time.Now(), Config{DataDir: t.TempDir()}
	history := store.Item{Key: store.Key{Partition: "audit/1", Sort: "entry"}, Version: store.NewVersion(), ExpiresAt: right.AddDate(0, 3, 0)}
	for run := range keptReadings + 2 {
		s, now := &Server{config: config}, right.AddDate(1, 0, 0)
		err := s.openStore()
		if err == nil && run == 0 {
			now, err = right, s.store.Commit(t.Context(), []store.Write{{Op: store.Put, Item: history}})
		}
		if err != nil {
			t.Fatal(err)
		}
		purgeErr := s.purge(t.Context(), now)
		_, err = s.store.Get(t.Context(), history.Key)
		stopErr := s.stop()
		if purgeErr != nil || stopErr != nil || (err == nil) != (run <= keptReadings) {
			t.Fatalf("run %d: purging: %v; reading: %v; stopping: %v", run, purgeErr, err, stopErr)
		}
	}
}
