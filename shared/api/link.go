package api

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strconv"
	"strings"

	"rouse/shared/engine/links"
	"rouse/shared/notify"
)

//go:embed link.html
var linkHTML string

var linkTemplate = template.Must(template.New("link").Parse(linkHTML))

// linkPolicy allows the page's own style sheet, which is inline so that the page
// arrives in one request.
func linkPolicy() string {
	_, style, _ := strings.Cut(linkHTML, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) +
		"'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}

type linkRoutes struct{ links *links.Service }

func (h linkRoutes) register(s *server) {
	s.mux.HandleFunc("GET /a/{token}", h.page(s, h.links.View))
	s.mux.HandleFunc("POST /a/{token}", h.page(s, h.links.Acknowledge))
}

// page serves the page behind the link in a notification. The link is the
// only credential, so it must not leak through a cache, a frame or a Referer.
func (h linkRoutes) page(s *server, follow func(ctx context.Context, token string, from int) (links.Page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", linkPolicy())
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Robots-Tag", "noindex")

		from, _ := strconv.Atoi(r.URL.Query().Get("from")) // Anything else shows the start.
		page, err := follow(r.Context(), r.PathValue("token"), from)
		if err != nil {
			problem := s.problem(r.Context(), err)
			page = links.Page{Notice: notify.Notice{Tag: "error", Headline: problem.Detail}}
			if problem.Status != http.StatusNotFound {
				page.Notice = notify.Notice{Tag: "error", Headline: "Rouse could not do that just now.", Status: "Please try again.", Answerable: true}
			}
			w.WriteHeader(problem.Status)
		}
		_ = linkTemplate.Execute(w, page) // The reader has gone.
	}
}
