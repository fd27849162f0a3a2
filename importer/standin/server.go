// Package standin plays the configuration APIs of Opsgenie and PagerDuty for tests. It is written
// from their documentation, and shares no code with the importer.
package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Key is the API key that a Server accepts.
const Key = "stand-in-api-key-0123456789"

// A Server answers as one of the services. Set its fields before it serves.
type Server struct {
	// Lists and Objects hold JSON by path, which may have ?teamId= after it.
	Lists   map[string][]string
	Objects map[string]string
	// PageSize is the most that a page holds.
	PageSize int
	// Trouble has the statuses that the first requests for a path get, and Broken that of them all.
	Trouble map[string][]int
	Broken  map[string]int

	pagerDuty bool
	guard     sync.Mutex
	asked     map[string]int
}

func newServer(pagerDuty bool) *Server {
	return &Server{
		Lists: map[string][]string{}, Objects: map[string]string{}, PageSize: 100,
		Trouble: map[string][]int{}, Broken: map[string]int{}, pagerDuty: pagerDuty, asked: map[string]int{},
	}
}

func (s *Server) add(list, format string, args ...any) {
	s.Lists[list] = append(s.Lists[list], fmt.Sprintf(format, args...))
}

// Asked counts the requests for a path.
func (s *Server) Asked(path string) int {
	s.guard.Lock()
	defer s.guard.Unlock()
	return s.asked[path]
}

func (s *Server) status(r *http.Request) int {
	s.guard.Lock()
	defer s.guard.Unlock()
	earlier, scheme := s.asked[r.URL.Path], "GenieKey "
	s.asked[r.URL.Path]++
	if s.pagerDuty {
		scheme = "Token token="
	}
	switch trouble := s.Trouble[r.URL.Path]; {
	case r.Method != http.MethodGet:
		return http.StatusMethodNotAllowed
	case r.Header.Get("Authorization") != scheme+Key:
		return http.StatusUnauthorized
	case s.pagerDuty && !strings.Contains(r.Header.Get("Accept"), "version=2"):
		return http.StatusNotAcceptable
	case earlier < len(trouble):
		return trouble[earlier]
	}
	return cmp.Or(s.Broken[r.URL.Path], http.StatusOK)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status := s.status(r); status != http.StatusOK {
		w.Header().Set("Ratelimit-Reset", "0")
		w.Header().Set("Retry-After", "0")
		http.Error(w, fmt.Sprintf(`{"message": "no, %s"}`, r.Header.Get("Authorization")), status)
		return
	}
	key := r.URL.Path
	if team := r.URL.Query().Get("teamId"); team != "" && s.Objects[key] == "" {
		key += "?teamId=" + team
	}
	if object, ok := s.Objects[key]; ok {
		fmt.Fprint(w, object)
		return
	}
	items := s.Lists[key]
	from, _ := strconv.Atoi(r.URL.Query().Get("offset"))
	from = min(from, len(items))
	to := min(from+s.PageSize, len(items))
	page, more := strings.Join(items[from:to], ","), to < len(items)
	switch {
	case s.pagerDuty:
		fmt.Fprintf(w, `{%q: [%s], "more": %t}`, strings.TrimPrefix(path.Base(r.URL.Path), "event_"), page, more)
	case key == "/v2/heartbeats":
		fmt.Fprintf(w, `{"data": {"heartbeats": [%s]}}`, strings.Join(items, ","))
	case more:
		// Behind a proxy, the link names another host than the one that was asked.
		fmt.Fprintf(w, `{"data": [%s], "paging": {"next": "http://opsgenie.invalid%s?offset=%d"}}`, page, r.URL.Path, to)
	default:
		fmt.Fprintf(w, `{"data": [%s]}`, page)
	}
}

// stamp is a time in JSON.
func stamp(t time.Time) string {
	if t.IsZero() {
		return "null"
	}
	return strconv.Quote(t.Format(time.RFC3339))
}

func joined[T any](items []T, write func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = write(item)
	}
	return strings.Join(parts, ",")
}
