package lifecycle

import (
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/promotion"
	"rouse/shared/store"
)

// SavePromotion also audits the outcome, so it is called once for that.
func SavePromotion(t *records.Tx, p *promotion.Promotion) error {
	records.Put(t, store.Item{Key: PromotionKey(p.ID), List: PromotionList, Rank: p.Rank, WakeAt: p.DueAt, ExpiresAt: p.KeepUntil}, p)
	if !p.State.Final() {
		return nil
	}
	return AuditPromotion(t, p, p.History[len(p.History)-1].Text)
}

// AuditPromotion audits a step of a promotion, in the name of whoever sent or pushed it.
func AuditPromotion(t *records.Tx, p *promotion.Promotion, detail string) error {
	action := catalog.PromotionSend
	if p.Direction == promotion.Received {
		action = catalog.PromotionReceive
	}
	return audit.Record(t, p.By, action, "promotion "+p.ID, detail)
}

// updatePromotion passes on the end of a process that a promotion waits for.
func updatePromotion(t *records.Tx, run *process.Process) error {
	if run.Promotion == "" {
		return nil
	}
	p, err := records.Load[promotion.Promotion](t, PromotionKey(run.Promotion))
	if p == nil || p.State != promotion.Checking {
		return err
	}
	p.Checked(run, t.Now)
	return SavePromotion(t, p)
}
