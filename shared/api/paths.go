package api

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"rouse/shared/engine/heartbeats"
)

const (
	// webhooksPath is left out by the guard. Its routes take a token in two ways.
	webhooksPath  = "/v1/webhooks/"
	enqueuePath   = "/v2/enqueue"
	enqueueV1Path = "/generic/2010-04-15/create_event.json"
	raisePath     = "/v1/alerts"

	// changeEventsPath is PagerDuty's for events that page nobody. Rouse does not serve it.
	changeEventsPath = "/v2/change/enqueue"
	noRoutePattern   = "/"
)

// opsgeniePath matches the paths that go on after one of Opsgenie's resources.
var opsgeniePath = regexp.MustCompile(`(?s)^/+v2/+(alerts|heartbeats)/(.*[^/\s].*)$`)

func isWebhookPath(path string) bool { return strings.HasPrefix(path, webhooksPath) }

// isSendersPath reports whether a path is among those of other products' formats.
func isSendersPath(path string) bool {
	return isWebhookPath(path) || strings.HasPrefix(path, "/v2/") || path == enqueueV1Path || strings.HasPrefix(path, heartbeats.PingPath) ||
		strings.HasPrefix(path, heartbeats.GatewayPingPath)
}

func isAPIPath(path string) bool { return strings.HasPrefix(path, "/v1/") }

func isUpload(r *http.Request) bool { return r.Method == http.MethodPost || r.Method == http.MethodPut }

// tidyPath forgives what joining or pasting does to a URL: a doubled slash, and a slash or
// a space at its end. The mux would refuse or redirect it, and few senders follow a redirect.
func tidyPath(r *http.Request) {
	if match := opsgeniePath.FindStringSubmatch(r.URL.Path); match != nil {
		// Slashes and dots may be part of an alias, so all that follows the resource becomes one segment.
		resource, rest := "/v2/"+match[1]+"/", match[2]
		r.URL.Path, r.URL.RawPath = resource+rest, resource+strings.ReplaceAll(url.PathEscape(rest), ".", "%2E")
		return
	}
	tidy := path.Clean(strings.TrimSpace(r.URL.Path))
	if tidy != r.URL.Path && (isSendersPath(tidy) || isAPIPath(tidy) && isUpload(r)) {
		r.URL.Path, r.URL.RawPath = tidy, ""
	}
}

// LooksLikeEvent reports whether a request comes from a sender and not from a form, so that
// the API can count it even if its path is the console's.
func LooksLikeEvent(r *http.Request) bool {
	if !isUpload(r) || r.Header.Get("Origin") != "" || r.Header.Get("Cookie") != "" {
		return false
	}
	return r.URL.Path == "/" || strings.Contains(r.Header.Get("Content-Type"), "json") || len(tokensInHeaders(r)) > 0
}

// noRoute answers with a problem where the mux would answer with plain text.
func (s *server) noRoute(w http.ResponseWriter, r *http.Request) {
	problem := routeProblem(w, r, s.mux)
	s.countMisdirected(w, r, problem.Detail)
	writeProblem(w, problem)
}

// routeProblem leaves secrets out of the path that it names, since the doctor repeats it.
func routeProblem(w http.ResponseWriter, r *http.Request, mux *Mux) *huma.ErrorModel {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		other := r.Clone(r.Context())
		other.Method = method
		if mux.patternOf(other) != noRoutePattern {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return newProblem(http.StatusNotFound, fmt.Sprintf("there is no route %.200q; see /openapi.json", secretInPath.ReplaceAllString(r.URL.Path, "...")))
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return newProblem(http.StatusMethodNotAllowed, "this route takes "+strings.Join(allowed, " and "))
}
