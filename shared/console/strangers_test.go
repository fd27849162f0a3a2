package console_test

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/api"
	"rouse/shared/console"
	"rouse/shared/metrics"
)

// The clock moves only while every goroutine waits, so any sleep shows.
func TestNoRouteMakesAStrangerWait(t *testing.T) {
	onSite(t, team, func(s *site) {
		log := slog.New(slog.DiscardHandler)
		calls := api.New(s.engine, metrics.New(s.engine.Health, s.engine.Intake), log)
		pages := console.New(console.Config{Engine: s.engine, Log: log, API: calls})
		handler, wrong := api.Admit(pages), strings.Repeat("0123", 8)
		variable := regexp.MustCompile(`\{.*?\}`)
		for _, pattern := range slices.Concat(calls.Patterns, pages.Patterns) {
			method, path, _ := strings.Cut(pattern, "/")
			path = variable.ReplaceAllString("/"+strings.TrimSuffix(path, "{$}"), wrong)
			for _, header := range []http.Header{
				{"Content-Type": {"application/x-www-form-urlencoded"}},
				{"Authorization": {"Bearer " + wrong}, "Cookie": {"__Host-session=" + wrong}},
			} {
				for _, body := range []string{"address=duty@example.com&token=" + wrong, `{"wait": 20, "routing_key": "` + wrong + `"}`} {
					r := httptest.NewRequestWithContext(s.ctx, cmp.Or(strings.TrimSpace(method), http.MethodPost), publicURL+path, strings.NewReader(body))
					r.Header = header.Clone()
					began := time.Now()
					handler.ServeHTTP(httptest.NewRecorder(), r)
					if waited := time.Since(began); waited > 0 {
						s.Errorf("%s waited %s with %v and %s", pattern, waited, header, body)
					}
				}
			}
		}
	})
}

// A large body would have to wait for memory when others have it.
func TestStrangersLargeFormIsNotRead(t *testing.T) {
	onSite(t, team, func(s *site) {
		const size = 1 << 20
		for path, want := range map[string]int{"/signin/token": http.StatusRequestEntityTooLarge, "/silences/new": http.StatusForbidden} {
			form, answer := strings.NewReader(strings.Repeat("a", size)), httptest.NewRecorder()
			r := httptest.NewRequestWithContext(s.ctx, http.MethodPost, publicURL+path, form)
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			s.handler.ServeHTTP(answer, r)
			if read := size - form.Len(); answer.Code != want || read > 64<<10 {
				s.Errorf("%s answered %d after reading %d bytes", path, answer.Code, read)
			}
		}
	})
}
