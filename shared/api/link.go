package api

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"rouse/shared/engine/delivery"
	"rouse/shared/notify"
)

//go:embed link.html
var linkHTML string

var linkTemplate = template.Must(template.New("link").Parse(linkHTML))

// A linkView is a notice, and the way to its alert's page in the console.
type linkView struct {
	notify.Notice
	Alert   string
	Replies []string
}

// linkPolicy allows the page's own style sheet, which is inline so that the page
// arrives in one request.
func linkPolicy() string {
	_, style, _ := strings.Cut(linkHTML, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) +
		"'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}

type linkRoutes struct{ delivery *delivery.Service }

func (h linkRoutes) register(s *server) {
	s.mux.HandleFunc("GET /a/{token}", h.page(s, h.delivery.ViewLink))
	s.mux.HandleFunc("POST /a/{token}", h.page(s, h.delivery.AcknowledgeLink))
}

// page serves the page behind the link in a notification. The link is the
// only credential, so it must not leak through a cache, a frame or a Referer.
func (h linkRoutes) page(s *server, follow func(ctx context.Context, token string) (notify.Notice, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", linkPolicy())
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Robots-Tag", "noindex")

		notice, err := follow(r.Context(), r.PathValue("token"))
		if err != nil {
			problem := s.problem(r.Context(), err)
			notice = notify.Notice{Tag: "error", Headline: problem.Detail}
			if problem.Status != http.StatusNotFound {
				notice = notify.Notice{Tag: "error", Headline: "Rouse could not do that just now.", Status: "Please try again.", Answerable: true}
			}
			w.WriteHeader(problem.Status)
		}
		view := linkView{Notice: notice}
		if err == nil {
			// The page does its job without these.
			view.Alert, view.Replies, _ = h.delivery.LinkQuestion(r.Context(), r.PathValue("token"))
		}
		_ = linkTemplate.Execute(w, view) // The reader has gone.
	}
}
