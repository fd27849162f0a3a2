package e2e

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"rouse/shared/protocol"
)

func TestCommandsFollowTheAPIsPages(t *testing.T) {
	t.Parallel()
	s := newFixture(t, ownBinary(t))
	const alerts = protocol.MaxPageSize + 2
	var raises errgroup.Group
	raises.SetLimit(32)
	for i := range alerts {
		raises.Go(func() error {
			_, err := s.api.Raise(t.Context(), protocol.RaiseRequest{Source: "Nowhere", Summary: fmt.Sprint(i)})
			return err
		})
	}
	must(t, raises.Wait())

	for limit, want := range map[int]int{0: alerts, alerts - 1: alerts - 1, alerts + 1: alerts} {
		page := decode[protocol.Page[protocol.Alert]](t, s.run("alert", "list", "-o", "json", "--limit", fmt.Sprint(limit)))
		distinct := map[string]bool{}
		for _, alert := range page.Items {
			distinct[alert.ID] = true
		}
		if len(page.Items) != want || len(distinct) != want || (page.Next != "") != (want < alerts) {
			t.Errorf("--limit %d gave %d alerts, %d distinct, and next %q; want %d", limit, len(page.Items), len(distinct), page.Next, want)
		}
	}
}

func TestAlertShowReadsAllOfALongTimeline(t *testing.T) {
	t.Parallel()
	s := newFixture(t, ownBinary(t))
	var id string
	changes := -1
	for id == "" || s.alert(id).Earlier == "" {
		for range 100 {
			changes++
			severity := []string{"error", "warning"}[changes%2]
			raised, err := s.api.Raise(t.Context(), protocol.RaiseRequest{Source: "Nowhere", Summary: "swings", Key: "k", Severity: severity})
			must(t, err)
			id = raised.ID
		}
		if changes > 5000 {
			t.Fatal("the API never split the timeline")
		}
	}
	shown := s.run("alert", "show", id)
	if got := strings.Count(shown, "Severity changed"); got != changes || strings.Index(shown, "Raised by") > strings.Index(shown, "Severity changed") {
		t.Errorf("want the raise, then %d changes; got %d:\n%s", changes, got, shown)
	}
}
