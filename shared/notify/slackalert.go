package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/text"
)

const (
	slackDetailsChars = 1500
	slackMembers      = 10
)

// SlackAlert returns the message that stands for an alert, and is replaced as the alert changes.
// Unlike a post, it keeps the details once the alert is answered, since people work from it.
func SlackAlert(notice Notice, a *alert.Alert) SlackMessage {
	about := []string{IdentifyingLabels(a), text.CutChars(cmp.Or(a.Log.NewLines, a.DetailsIn(notice.location())), slackDetailsChars), a.Repair.Outcome, a.Repair.Verdict}
	if shown := notice.Members[:min(len(notice.Members), slackMembers)]; len(shown) > 1 {
		about = slices.Clone(shown)
		if rest := notice.MemberCount - len(shown); rest > 0 {
			about = append(about, fmt.Sprintf("and %d more", rest))
		}
	}
	status := []string{text.CutChars(notice.Status, slackDetailsChars)}
	if a.Assignee != "" {
		status = append(status, "Assigned to "+a.Assignee+".")
	}
	if a.Outcome.Title != "" && !a.Outcome.At.Before(a.ReopenedAt) && !a.Outcome.At.Before(a.ResolvedAt) {
		status = append(status, notice.outcomeTitle(a)+": "+text.CutChars(text.OneLine(a.Outcome.Text), briefChars))
	}
	var facts []string
	for _, fact := range notice.Facts {
		if slices.Contains([]string{"Source", "Team", "Stage", "Alert"}, fact.Name) {
			facts = append(facts, fact.Name+" "+fact.Value)
		}
	}
	return SlackMessage{
		Title: notice.title(), Text: joinLines(about), Status: joinLines(status), Footer: strings.Join(facts, " · "),
		Links: append([]alert.Link{{Text: openInRouse, URL: notice.Link}}, a.Links...),
	}
}

// SlackReply returns what is said in the thread of an alert's message, for news that must notify.
func SlackReply(notice Notice, a *alert.Alert, purpose alert.Purpose) SlackMessage {
	switch purpose {
	case alert.OutcomeNotice:
		notice = notice.ofOutcome(a)
	case alert.Page:
		notice.Headline = "Paging again: " + notice.Headline
	}
	return SlackMessage{Text: notice.title() + "\n" + text.CutChars(notice.Status, briefChars)}
}

// SlackNote returns a person's note as a reply.
func SlackNote(by, note string) SlackMessage {
	return SlackMessage{Text: "Note by " + by + ": " + note}
}

func joinLines(lines []string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
