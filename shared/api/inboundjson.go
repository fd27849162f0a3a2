package api

import (
	"cmp"
	"compress/gzip"
	"io"
	"net/http"
	"strings"

	"rouse/shared/alertevent"
	"rouse/shared/inbound"
	"rouse/shared/protocol"
)

func (in inboundRoutes) mappedWebhook(w http.ResponseWriter, r *http.Request) {
	sub := in.newSubmission(w, r, formatJSON)
	events, err := sub.readMapped()
	if err == nil && len(events) > 0 {
		err = sub.take(events...)
	}
	if err != nil {
		writeProblem(w, sub.refuse(err))
		return
	}
	writeJSON(w, http.StatusOK, webhookAnswer{Events: len(events)})
}

func (sub *submission) readMapped() ([]alertevent.Event, error) {
	const howToSend = "send a source's token as bearer, as the password of basic authentication, or as ?token="
	// The URL comes first, since a sender that needs it may have an Authorization of its own.
	if err := sub.needSource(cmp.Or(inQuery(sub.r, "token"), webhookToken(sub.r)), howToSend); err != nil {
		return nil, err
	}
	body, err := sub.decompressed()
	if err != nil {
		return nil, err
	}
	content, problem := sub.readWhole(body, protocol.MaxBodyBytes)
	if problem != nil {
		return nil, problem
	}
	ctx, cancel := OutliveClient(sub.r.Context(), 0)
	defer cancel()
	source, err := sub.intake.Source(ctx, sub.caller)
	if err != nil {
		return nil, err
	}
	if err := checkShape(content, maxValues); err != nil {
		return inbound.Unreadable(source, content, err.Error()), nil // Such a body pages.
	}
	return inbound.Mapped(source, content), nil
}

// decompressed bounds what is sent. Its caller bounds what comes out.
func (sub *submission) decompressed() (io.Reader, error) {
	if !strings.EqualFold(strings.TrimSpace(sub.r.Header.Get("Content-Encoding")), "gzip") {
		return sub.r.Body, nil
	}
	sub.bodyTaken = true
	body, err := gzip.NewReader(http.MaxBytesReader(sub.w, sub.r.Body, protocol.MaxBodyBytes))
	if err != nil {
		return nil, newProblem(http.StatusBadRequest, "the body is not gzip, as its Content-Encoding says")
	}
	return body, nil
}
