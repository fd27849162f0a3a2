package channels

import (
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/teams"
)

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string      `json:"contentType"`
	Content     cardElement `json:"content"`
}

// A cardElement is an Adaptive Card or a part of one.
type cardElement struct {
	Type    string        `json:"type"`
	Schema  string        `json:"$schema,omitempty"`
	Version string        `json:"version,omitempty"`
	Body    []cardElement `json:"body,omitempty"`
	Actions []cardElement `json:"actions,omitempty"`
	Inlines []cardElement `json:"inlines,omitempty"`
	Text    string        `json:"text,omitempty"`
	Weight  string        `json:"weight,omitempty"`
	Title   string        `json:"title,omitempty"`
	URL     string        `json:"url,omitempty"`
}

// draftTeams replaces shoutrrr's card, whose TextBlocks show Markdown, with one of
// RichTextBlocks, which do not.
func draftTeams(_ *teams.Service, m message) draft {
	return draft{amend: setJSON(newTeamsMessage(m)), status: teamsStatus}
}

func newTeamsMessage(m message) teamsMessage {
	card := cardElement{Type: "AdaptiveCard", Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Version: "1.2"}
	weight := "Bolder"
	for line := range strings.Lines(truncate(escapeMarkup(m.fullText()), maxText)) {
		// Teams takes 28 KB, which thousands of short lines would pass.
		const maxLines = 50
		line = strings.TrimSpace(line)
		if line != "" && len(card.Body) < maxLines {
			run := cardElement{Type: "TextRun", Text: line, Weight: weight}
			card.Body = append(card.Body, cardElement{Type: "RichTextBlock", Inlines: []cardElement{run}})
			weight = ""
		}
	}
	if m.Link != "" {
		card.Actions = []cardElement{{Type: "Action.OpenUrl", Title: m.linkLabel(), URL: m.Link}}
	}
	attachment := teamsAttachment{ContentType: "application/vnd.microsoft.card.adaptive", Content: card}
	return teamsMessage{Type: "message", Attachments: []teamsAttachment{attachment}}
}
