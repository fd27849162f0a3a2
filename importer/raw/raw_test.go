package raw_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rouse/importer/raw"
)

const key = "a-key-that-is-long-enough"

type item string

func (i item) Key() string { return string(i) }

func readerOf(t *testing.T, handler http.HandlerFunc) *raw.Reader {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := raw.NewClient(raw.API{URL: server.URL + "/", Scheme: "Key "}, key, func(string, time.Duration) {})
	if err != nil {
		t.Fatal(err)
	}
	return &raw.Reader{Source: client}
}

func TestTheKeyFollowsNoRedirectToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was asked") }))
	defer other.Close()
	r := readerOf(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	if _, ok := raw.Get[item](t.Context(), r, raw.Request{Path: "/a"}, "data"); ok || !strings.Contains(fmt.Sprint(r.Failures()), "redirected") {
		t.Errorf("the failures are %v", r.Failures())
	}
}

func TestThrottlingAndBrokenAnswersAreRetried(t *testing.T) {
	var tries atomic.Int32
	r := readerOf(t, func(w http.ResponseWriter, _ *http.Request) {
		switch try := tries.Add(1); {
		case try == 1:
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, `{"data"`)
		case try < 8:
			w.Header().Set("Ratelimit-Reset", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, "\ufeff"+`{"data": "x"}`)
		}
	})
	if got, _ := raw.Get[item](t.Context(), r, raw.Request{Path: "/a"}, "data"); got != "x" || len(r.Failures()) > 0 {
		t.Errorf("got %q and %v", got, r.Failures())
	}
}

func TestARefusedKeyEndsTheReading(t *testing.T) {
	var tries atomic.Int32
	r := readerOf(t, func(w http.ResponseWriter, _ *http.Request) {
		tries.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	})
	raw.Get[item](t.Context(), r, raw.Request{Path: "/a"}, "data")
	raw.Get[item](t.Context(), r, raw.Request{Path: "/b"}, "data")
	if !strings.Contains(fmt.Sprint(r.Err()), "refused the API key") || tries.Load() != 1 {
		t.Errorf("%v after %d requests", r.Err(), tries.Load())
	}
}

func TestPagesThatNeverEndAreAFailure(t *testing.T) {
	r := readerOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": ["a", "b"]}`) })
	always := func(_ raw.Envelope, read int) (url.Values, error) {
		return url.Values{"offset": {fmt.Sprint(read)}}, nil
	}
	if got := raw.List[item](t.Context(), r, raw.Request{Path: "/a"}, always, "data"); len(got) != 2 || len(r.Failures()) != 1 {
		t.Errorf("got %v and %v", got, r.Failures())
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	for _, c := range [][2]string{{"http://api.example.com", key}, {"api.example.com", key}, {"https://me:pw@api.example.com", key}, {"https://api.example.com", "two\nlines"}} {
		if _, err := raw.NewClient(raw.API{URL: c[0]}, c[1], nil); err == nil {
			t.Errorf("%q was accepted", c)
		}
	}
}
