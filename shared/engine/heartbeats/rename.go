package heartbeats

import (
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/heartbeat"
	"rouse/shared/store"
)

// FollowRename moves a heartbeat's state, so that it keeps its deadline, its alert and the secret of its URL.
func FollowRename(t *records.Tx, rename records.Rename) error {
	if rename.Kind != catalog.KindHeartbeat {
		return nil
	}
	state, err := records.Load[heartbeat.State](t, stateKey(rename.From))
	if state == nil || state.Incarnation != rename.Was {
		return err
	}
	state.Incarnation = rename.Is
	t.Remove(stateKey(rename.From))
	records.Overwrite(t, store.Item{Key: stateKey(rename.To), WakeAt: state.Deadline}, state)
	return nil
}

// nameBehind returns the name now of the Heartbeat of a URL, which keeps the name that it had then.
// Another may have taken that name since, so the secret decides.
func nameBehind(t *records.Tx, name, secret string) (string, error) {
	for _, now := range t.Revision.OnceNamed(catalog.Ref{Kind: catalog.KindHeartbeat, Name: name}) {
		state, err := records.Load[heartbeat.State](t, stateKey(now))
		if err != nil || state != nil && state.MatchesSecret(secret) {
			return now, err
		}
	}
	return name, nil
}
