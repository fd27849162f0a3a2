package heartbeats

import (
	"context"
	"errors"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
)

// ErrUnknownName is the error of a ping by name that counts for nothing. It is the same for a
// Heartbeat that does not exist and for one that the source may not ping.
var ErrUnknownName = errors.New("no Heartbeat that takes this source's pings has that name")

// PingByName takes a good ping from a source, which names the Heartbeat in its own spelling.
func (svc *Service) PingByName(ctx context.Context, caller access.Caller, name string) error {
	return svc.db.Update(ctx, func(t *records.Tx) error {
		current, err := t.Catalog()
		if err != nil {
			return err
		}
		if err := current.Admit(caller); err != nil {
			return err
		}
		definition, _ := current.Called(catalog.KindHeartbeat, name).(*catalog.Heartbeat)
		if definition == nil || caller.Kind != catalog.KindSource || !definition.TakesPingsOf(caller.Name) {
			return ErrUnknownName
		}
		state, err := Watch(t, definition.Name)
		if err != nil {
			return err
		}
		state.End(t.Now)
		err = lifecycle.RecoverPointedTo(t, &state.Alert, "a good ping")
		Save(t, definition, state)
		return err
	})
}
