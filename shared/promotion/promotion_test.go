package promotion_test

import (
	"maps"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/process"
	"rouse/shared/promotion"
)

// origin is when the promotions of these tests start.
var origin = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)

func TestWhichReactionMustCompleteFirst(t *testing.T) {
	remote := &catalog.RemoteSystem{Pusher: "Push", PromoteFurtherPusher: "Further", PushAcceptor: "Accept"}
	for _, c := range []struct {
		promotion promotion.Promotion
		want      string
	}{
		{promotion.Promotion{Direction: promotion.Sent}, "Push"},
		{promotion.Promotion{Direction: promotion.Sent, Further: "P0"}, "Further"},
		{promotion.Promotion{Direction: promotion.Received}, "Accept"},
	} {
		if got := c.promotion.Reaction(remote); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestWhatFollowsTheReaction(t *testing.T) {
	for _, c := range []struct {
		direction promotion.Direction
		reaction  process.State
		want      promotion.State
		reason    string
	}{
		{promotion.Sent, process.Completed, promotion.Sending, ""},
		{promotion.Received, process.Completed, promotion.Importing, ""},
		{promotion.Sent, process.Aborted, promotion.Rejected, "Approve was aborted: denied"},
		{promotion.Received, process.Aborted, promotion.Rejected, "Approve was aborted: denied"},
	} {
		p := promotion.Promotion{Direction: c.direction}
		p.Check("Approve", "P1", origin)
		if p.State != promotion.Checking || p.DueAt.Sub(origin) != 7*24*time.Hour {
			t.Errorf("while the reaction runs, it is %s until %s", p.State, p.DueAt)
		}
		p.Checked(&process.Process{Definition: "Approve", State: c.reaction, Reason: "denied"}, origin)
		if p.State != c.want || p.Reason != c.reason || p.IsDue(origin) != (c.reaction == process.Completed) {
			t.Errorf("%s, %s: got %+v", c.direction, c.reaction, p)
		}
	}
}

func TestWhichStatesAreFinal(t *testing.T) {
	for state, final := range map[promotion.State]bool{
		"CHECKING": false, "SENDING": false, "DELIVERED": false, "IMPORTING": false,
		"APPLIED": true, "REJECTED": true, "FAILED": true, "UNKNOWN": true,
	} {
		if state.Final() != final {
			t.Errorf("%s: got %v", state, state.Final())
		}
	}
}

func TestParametersOfTheReaction(t *testing.T) {
	p := promotion.Promotion{
		ID: "P1", Direction: promotion.Received, Remote: "dev", URL: "https://dev.example.com",
		Content:    promotion.Content{Application: "Databases", Revision: 7, Definitions: 3, Digest: "abc"},
		Difference: promotion.Difference{Changes: []promotion.Change{{Action: "update", Kind: "AlertEscalation", Name: "StageOne"}}, More: 2},
	}
	got, err := p.Call().Parameters(&catalog.Process{ReactionType: "PushAcceptor"})
	delete(got, "SourceObjectUniqueId") // Package process tests it.
	want := map[string]string{
		"Address": "https://dev.example.com", "SourceObject": "dev", "SourceObjectType": "RemoteSystem",
		"Message": "Promotion of the application Databases from dev", "Data": "abc", "Promotion": "P1",
		"Application": "Databases", "Revision": "7", "Definitions": "3", "Changes": "update AlertEscalation StageOne\nand 2 more",
	}
	if !maps.Equal(got, want) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
