package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/promotions"
	"rouse/shared/promotion"
	"rouse/shared/protocol"
)

type promotionRoutes struct{ promotions *promotions.Service }

func (h promotionRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/promotions/preview", "Preview a promotion",
		func(ctx context.Context, caller access.Caller, in *body[protocol.PromoteRequest]) (protocol.PromotionPreview, error) {
			return viewed(previewView)(h.promotions.Preview(ctx, caller, promotions.Order(in.Body)))
		})
	route(s, http.MethodPost, "/v1/promotions", "Start a promotion",
		func(ctx context.Context, caller access.Caller, in *body[protocol.PromoteRequest]) (protocol.Promotion, error) {
			return viewed(promotionInFull)(h.promotions.Promote(ctx, caller, promotions.Order(in.Body)))
		})
	route(s, http.MethodGet, "/v1/promotions", "List promotions",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Promotion], error) {
			page, err := h.promotions.List(ctx, caller, in.selected())
			return pageOf(page, promotionView), err
		})
	route(s, http.MethodGet, "/v1/promotions/{id}", "Read a promotion",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Promotion, error) {
			return viewed(promotionInFull)(h.promotions.Get(ctx, caller, in.ID))
		})

	// Another instance calls these.
	route(s, http.MethodPost, "/v1/pushes/preview", "Preview a push",
		func(ctx context.Context, caller access.Caller, in *body[protocol.Push]) (protocol.Difference, error) {
			return viewed(differenceView)(h.promotions.PreviewPush(ctx, caller, promotion.Push(in.Body)))
		})
	route(s, http.MethodPost, "/v1/pushes", "Take a push",
		func(ctx context.Context, caller access.Caller, in *body[protocol.Push]) (protocol.Receipt, error) {
			return viewed(pushReceiptView)(h.promotions.TakePush(ctx, caller, promotion.Push(in.Body)))
		})
	route(s, http.MethodGet, "/v1/pushes/{id}", "Read the receipt of a push",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Receipt, error) {
			return viewed(pushReceiptView)(h.promotions.Receipt(ctx, caller, in.ID))
		})
}

func previewView(p *promotion.Promotion) protocol.PromotionPreview {
	return protocol.PromotionPreview{
		Remote: p.Remote, URL: p.URL, PromotionContent: protocol.PromotionContent(p.Content), Difference: differenceView(p.Difference),
	}
}

func promotionView(p *promotion.Promotion) protocol.Promotion {
	view := protocol.Promotion{
		ID: p.ID, Direction: string(p.Direction), Remote: p.Remote, URL: p.URL, By: p.By, Further: p.Further,
		PromotionContent: protocol.PromotionContent(p.Content),
		State:            string(p.State), Reason: p.Reason, Process: p.Process, AppliedAs: p.AppliedAs, StartedAt: p.StartedAt,
	}
	if p.State.Final() {
		view.EndedAt = p.Since
	}
	return view
}

func promotionInFull(p *promotion.Promotion) protocol.Promotion {
	view := promotionView(p)
	view.Difference = new(differenceView(p.Difference))
	view.History = mapped(p.History, func(entry promotion.Entry) protocol.PromotionEntry { return protocol.PromotionEntry(entry) })
	return view
}

func differenceView(d promotion.Difference) protocol.Difference {
	return protocol.Difference{
		Against: d.Against, More: d.More, Warnings: d.Warnings,
		Changes: mapped(d.Changes, func(c promotion.Change) protocol.Change {
			return protocol.Change{Action: c.Action, Kind: c.Kind, Name: c.Name, Diff: c.Diff}
		}),
	}
}

func pushReceiptView(r promotion.Receipt) protocol.Receipt {
	return protocol.Receipt{ID: r.ID, State: string(r.State), Reason: r.Reason, Revision: r.Revision}
}
