package api

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/engine/alerts"
	"rouse/shared/protocol"
)

func (h alertRoutes) matching(ctx context.Context, caller access.Caller, in protocol.BulkQuestion, look alerts.Look) (alerts.Matching, error) {
	filter, err := h.filter(ctx, caller, AlertFilter(in.Match))
	return alerts.Matching{Action: alert.Action(in.Action), Filter: filter, Look: look}, err
}

func (h alertRoutes) previewBulk(ctx context.Context, caller access.Caller, in *body[protocol.BulkQuestion]) (protocol.BulkPreview, error) {
	matching, err := h.matching(ctx, caller, in.Body, h.alerts.Look())
	if err != nil {
		return protocol.BulkPreview{}, err
	}
	reach, err := h.alerts.PreviewMatching(ctx, caller, matching)
	return protocol.BulkPreview{BulkReach: protocol.BulkReach(reach), AsOf: matching.Look.String()}, err
}

func (h alertRoutes) answerBulk(ctx context.Context, caller access.Caller, in *body[protocol.BulkRequest]) (protocol.BulkStep, error) {
	look, err := alerts.ParseLook(in.Body.AsOf)
	if err != nil {
		return protocol.BulkStep{}, err
	}
	matching, err := h.matching(ctx, caller, in.Body.BulkQuestion, look)
	if err != nil {
		return protocol.BulkStep{}, err
	}
	tally, next, err := h.alerts.AnswerMatching(ctx, caller, matching, in.Body.Cursor)
	return protocol.BulkStep{BulkTally: protocol.BulkTally(tally), Next: next}, err
}
