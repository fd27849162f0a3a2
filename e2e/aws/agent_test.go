//go:build aws

package aws

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestReactionStartsWithoutASync(t *testing.T) {
	t.Parallel()
	own := deploy.StartStack(t)
	gateway, err := url.Parse(own.URL())
	testutil.Must(t, err)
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
	own.ClientURL = front.URL

	f := fixture.New(t, own)
	f.Watch(fixture.Restarting)
	f.Toy.AwaitChecks(t, 1)
	syncsHang.Store(true)
	f.Toy.Down.Store(true)
	f.AwaitCheckAlert("RESOLVED")
	f.Toy.WantRestarts(t, 1)
}
