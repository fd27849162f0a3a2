package api

import (
	"cmp"
	"net/http"

	"rouse/shared/inbound"
	"rouse/shared/protocol"
)

func (in inboundRoutes) mappedWebhook(w http.ResponseWriter, r *http.Request) {
	sub := in.newSubmission(w, r, formatJSON)
	if err := sub.takeMapped(); err != nil {
		writeProblem(w, sub.refuse(err))
		return
	}
	writeJSON(w, http.StatusOK, webhookAnswer{Events: 1})
}

func (sub *submission) takeMapped() error {
	const howToSend = "send a source's token as bearer, as the password of basic authentication, or as ?token="
	// The URL comes first, since a sender that needs it may have an Authorization of its own.
	if err := sub.needSource(cmp.Or(inQuery(sub.r, "token"), webhookToken(sub.r)), howToSend); err != nil {
		return err
	}
	content, problem := sub.readWhole(sub.r.Body, protocol.MaxBodyBytes)
	if problem != nil {
		return problem
	}
	ctx, cancel := outliveClient(sub.r.Context(), 0)
	defer cancel()
	source, err := sub.intake.Source(ctx, sub.caller)
	if err != nil {
		return err
	}
	if err := checkShape(content, maxValues); err != nil {
		return sub.take(inbound.Unreadable(source, content, err.Error()))
	}
	return sub.take(inbound.Mapped(source, content))
}
