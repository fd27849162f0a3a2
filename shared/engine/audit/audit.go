package audit

import (
	"context"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
	"rouse/shared/text"
)

// Kind starts the partition of every entry.
const Kind = "audit"

const list = "audit"

func key(id string) store.Key { return store.Key{Partition: Kind + "/" + id, Sort: "entry"} }

// An Entry says who changed or did what. It is written in the commit that
// does it, so neither can be there without the other.
type Entry struct {
	At time.Time `json:"at"`
	By string    `json:"by"`
	// Action is the privilege that was used, or how the catalog was changed.
	Action catalog.Privilege `json:"action"`
	Object string            `json:"object"`
	Detail string            `json:"detail,omitzero"`
}

// List lists the audit trail, newest first.
func (svc *Service) List(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[*Entry], error) {
	if err := caller.Need(catalog.AuditView, access.Everywhere); err != nil {
		return records.Page[*Entry]{}, err
	}
	return records.List(ctx, svc.db, []string{list}, paging, records.Everything[Entry])
}

// Record adds an entry in the transaction that does what it describes.
func Record(t *records.Tx, by string, action catalog.Privilege, object, detail string) error {
	expiry, err := t.Expiry()
	id := t.DB.NewID()
	entry := &Entry{At: t.Now, By: by, Action: action, Object: object, Detail: text.Cut(detail, text.MaxDetailsBytes)}
	records.Put(t, store.Item{Key: key(id), List: list, Rank: id, ExpiresAt: expiry}, entry)
	return err
}
