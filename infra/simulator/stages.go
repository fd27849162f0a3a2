package simulator

import (
	"context"
	"slices"
	"strings"
	"sync"

	"rouse/infra/memory"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// A stageEntry is one of the times that an alert entered a stage.
type stageEntry struct {
	alert  string
	number int
}

// noteStages remembers the stages that alerts are at. An alert knows only its current stage, and
// may have moved on when a digest goes or someone's later step is taken.
func (r *run) noteStages(ids []string) error {
	for _, id := range slices.Compact(ids) {
		a, err := r.loadAlert(id)
		if err != nil {
			return err
		}
		if a != nil {
			r.stages[stageEntry{id, a.Chain.StageEntries}] = a.Chain.Stage
		}
	}
	return nil
}

// A watchedStore tells which alerts have been written.
type watchedStore struct {
	*memory.Store
	mu               sync.Mutex
	changed          []string
	processesChanged bool
	// forgetful drops the history that the engine writes and never reads, which a replay would pile up.
	forgetful bool
}

func isHistory(write store.Write) bool {
	key := write.Item.Key
	return strings.HasPrefix(key.Sort, lifecycle.TimelinePrefix) || strings.HasPrefix(key.Partition, audit.Kind+"/") || strings.HasPrefix(key.Partition, "pages/")
}

// takeProcessesChanged reports whether one has been written since it was last called.
func (s *watchedStore) takeProcessesChanged() (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed, s.processesChanged = s.processesChanged, false
	return changed
}

func (s *watchedStore) Commit(ctx context.Context, writes []store.Write) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, write := range writes {
		if write.Item.Key.Sort == lifecycle.AlertSort {
			s.changed = append(s.changed, records.IDOf(write.Item.Key))
		}
		s.processesChanged = s.processesChanged || strings.HasPrefix(write.Item.Key.Partition, lifecycle.ProcessKind+"/")
	}
	if s.forgetful && !isHistory(writes[0]) {
		writes = slices.DeleteFunc(slices.Clone(writes), isHistory)
	}
	return s.Store.Commit(ctx, writes)
}

// takeChangedAlerts returns the ids of those that were written since it was last called.
func (s *watchedStore) takeChangedAlerts() (ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids, s.changed = s.changed, nil
	return ids
}
