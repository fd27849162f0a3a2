//go:build aws

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func TestReactionStartsWithoutASync(t *testing.T) {
	t.Parallel()
	own := startStack(t)
	gateway, err := url.Parse(own.URL())
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(gateway)
	var syncsHang atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !syncsHang.Load() || !strings.HasSuffix(r.URL.Path, "/sync") {
			forward.ServeHTTP(w, r)
			return
		}
		// The server sees the agent hang up only once the body has been read.
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(front.Close)
	own.url = front.URL

	s := newFixture(t, own)
	s.watch(restarting)
	s.toy.awaitChecks(t, 1)
	syncsHang.Store(true)
	s.toy.down.Store(true)
	s.awaitCheckAlert("RESOLVED")
	s.toy.wantRestarts(t, 1)
}
