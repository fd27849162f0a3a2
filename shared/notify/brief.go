package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/text"
)

const (
	briefChars   = 400
	briefMembers = 5
)

// ComposePost returns the post of a recipient's delivery.
func ComposePost(notice Notice, a *alert.Alert, to alert.Recipient) Post {
	outcome := ""
	if to.Delivery.Purpose == alert.OutcomeNotice {
		notice, outcome = notice.ofOutcome(a), a.Outcome.Text
	}
	lines := notice.Members[:min(len(notice.Members), briefMembers)]
	if len(lines) < 2 {
		lines = nil
		if notice.Answerable {
			lines = []string{text.OneLine(text.Cut(cmp.Or(a.Log.NewLines, a.DetailsIn(notice.location())), briefChars)), a.Repair.Outcome, a.Repair.Verdict}
		}
	}
	about := strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }), "\n")
	// The labels come first, since an SMS keeps only the start.
	about = strings.TrimSpace(IdentifyingLabels(a) + "\n" + text.CutChars(about, briefChars))
	return Post{
		ID: fmt.Sprintf("%s-%d", a.ID, to.Delivery.ID), Event: string(to.Delivery.Purpose), User: to.User, Link: notice.Link,
		Urgent: !to.Delivery.Purpose.IsQuiet() && a.Severity == catalog.Critical, Resolves: to.Delivery.Purpose == alert.Resolution,
		Quiet: to.Delivery.Purpose == alert.Acknowledgement, Answerable: notice.Answerable,
		Title: notice.title(), Text: strings.TrimSpace(about + "\n" + text.CutChars(notice.Status, briefChars) + briefLinks(notice)),
		Alert: &PostedAlert{
			ID: a.ID, Source: a.Source, Key: a.Key, Summary: a.Summary, Details: a.Details, Severity: string(a.Severity), State: string(a.State),
			Escalation: a.Chain.Stage, Labels: a.Labels, Server: a.Server, Check: a.Check, RaisedAt: a.RaisedAt, Links: a.Links,
			Team: a.Team, AcknowledgedBy: a.AcknowledgedBy, Outcome: outcome, Members: notice.Members, MemberCount: notice.MemberCount,
		},
	}
}

// briefLinks returns a line for each of the first links that fit whole.
func briefLinks(notice Notice) (lines string) {
	for _, link := range notice.Links {
		if line := "\n" + link.Text + ": " + link.URL; len(lines)+len(line) <= briefChars {
			lines += line
		}
	}
	return lines
}

// TestPost returns a post that tests delivery to a channel.
func TestPost(id, by string) Post {
	return Post{ID: id, Event: EventTest, Title: "[TEST] Rouse can reach you", Text: by + " sent this test. Pages to this channel take the same path. Nothing is wrong."}
}
