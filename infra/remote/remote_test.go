package remote_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rouse/infra/remote"
	"rouse/infra/safehttp"
	"rouse/shared/promotion"
)

const token = "NOTFORANYONETOSEE"

func verdict(err error) string {
	if _, ok := errors.AsType[*promotion.RefusedError](err); ok {
		return "refused"
	}
	if _, ok := errors.AsType[*promotion.UnsentError](err); ok {
		return "unsent"
	}
	if err != nil {
		return "in doubt"
	}
	return "answered"
}

func TestAnswersAreJudgedAndNeverShowTheToken(t *testing.T) {
	for _, c := range []struct {
		status           int
		body, want, told string
	}{
		{200, `{"id": "1", "state": "FAILED", "reason": "HEADER"}`, "answered", "Bearer [secret]"},
		{200, `{"id": "2", "state": "APPLIED"}`, "in doubt", "not answer like Rouse"},
		{200, `<html>HEADER`, "in doubt", "not answer like Rouse"},
		{307, ``, "unsent", "redirects are not followed"},
		{401, `{"status": 401, "detail": "revoked"}`, "unsent", "revoked"},
		{403, `{"status": 403, "detail": "not with HEADER"}`, "refused", "not with Bearer [secret]"},
		{403, `{"message": "Forbidden"}`, "unsent", "403"},
		{504, `HEADER`, "in doubt", "504"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v1/pushes" {
				t.Errorf("followed a redirect to %s", r.URL)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, strings.ReplaceAll(c.body, "HEADER", r.Header.Get("Authorization")))
		}))
		receipt, err := remote.New(safehttp.Client(0)).Push(t.Context(), promotion.Endpoint{URL: server.URL, Token: token + "\r\n"}, promotion.Push{ID: "1"})
		server.Close()
		if said := fmt.Sprint(receipt, err); verdict(err) != c.want || !strings.Contains(said, c.told) || strings.Contains(said, token) {
			t.Errorf("%d %s: %s: %s", c.status, c.body, verdict(err), said)
		}
	}
}

func TestSecretThatIsNoTokenIsNeitherSentNorShown(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was sent") }))
	defer server.Close()
	_, err := remote.New(safehttp.Client(0)).Ask(t.Context(), promotion.Endpoint{URL: server.URL, Token: token + "\nmore"}, "1")
	if verdict(err) != "unsent" || strings.Contains(err.Error(), token) {
		t.Errorf("%s: %v", verdict(err), err)
	}
}
