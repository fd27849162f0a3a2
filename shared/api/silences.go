package api

import (
	"context"
	"maps"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silencing"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

type silenceRoutes struct{ silences *silencing.Service }

func (h silenceRoutes) register(s *server) {
	route(s, http.MethodPost, "/v1/silences", "Add a silence",
		func(ctx context.Context, caller access.Caller, in *body[protocol.SilenceRequest]) (protocol.Silence, error) {
			asked := alert.Silence{Match: in.Body.Match, Alert: in.Body.Alert, From: in.Body.From, Comment: in.Body.Comment}
			add := h.silences.Add
			if in.Body.DryRun {
				add = h.silences.Preview
			}
			return viewed(newSilenceView)(add(ctx, caller, asked, in.Body.For.Duration()))
		})
	route(s, http.MethodGet, "/v1/silences", "List silences",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Silence], error) {
			page, err := h.silences.List(ctx, caller, in.selected())
			return pageOf(page, silenceView), err
		})
	route(s, http.MethodGet, "/v1/silences/{id}", "Read a silence, with the alerts that it holds", h.read)
	route(s, http.MethodPost, "/v1/silences/{id}/extend", "Extend a silence",
		func(ctx context.Context, caller access.Caller, in *bodyByID[protocol.ExtendRequest]) (protocol.Silence, error) {
			return viewed(silenceView)(h.silences.Extend(ctx, caller, in.ID, in.Body.By.Duration()))
		})
	route(s, http.MethodPost, "/v1/silences/{id}/end", "End a silence",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Silence, error) {
			return viewed(silenceView)(h.silences.End(ctx, caller, in.ID))
		})
}

// heldShown is how many of its alerts come with a silence.
const heldShown = 100

func (h silenceRoutes) read(ctx context.Context, caller access.Caller, in *byID) (protocol.Silence, error) {
	silence, err := h.silences.Get(ctx, caller, in.ID)
	if err != nil {
		return protocol.Silence{}, err
	}
	held, err := h.silences.Held(ctx, caller, silence, records.Paging{Limit: heldShown})
	view := silenceView(silence)
	view.Held = mapped(held.Items, func(a *alert.Alert) protocol.Member {
		return protocol.Member{ID: a.ID, Headline: text.OneLine(a.Headline())}
	})
	return view, err
}

func silenceView(s silencing.Listed) protocol.Silence {
	view := protocol.Silence{
		ID: s.ID, Match: map[string]string{}, Alert: s.Alert, Group: s.Group, Applications: s.Applications, From: s.From, To: s.To,
		By: s.By, Comment: s.Comment, Redacted: s.Redacted, Holds: s.Holds, Matched: s.Matched, AtLeast: s.AtLeast,
		Window: s.Window, Recurs: s.Recurs,
	}
	maps.Copy(view.Match, s.Match)
	return view
}

func newSilenceView(preview silencing.Preview) protocol.Silence {
	view := silenceView(preview.Listed)
	view.Warnings = preview.Warnings
	return view
}
