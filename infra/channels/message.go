package channels

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"rouse/shared/notify"
	"rouse/shared/text"
)

// Sizes are in bytes, which no service counts more strictly. Each leaves the text
// short enough that neither shoutrrr nor the service cuts or splits it.
const (
	maxTitle = 250
	maxText  = 3000
	// minText is kept however long the link is.
	minText = 80
)

// A message is a post on its way to a service.
type message struct {
	notify.Post
	address *url.URL
	// options are those of the URL, with their names in lower case.
	options url.Values
}

func newMessage(post notify.Post, address *url.URL) message {
	post.Title = text.OneLine(text.Printable(post.Title))
	post.Text = strings.TrimSpace(text.Printable(post.Text))
	return message{Post: post, address: address, options: optionsOf(address)}
}

func optionsOf(address *url.URL) url.Values {
	options := url.Values{}
	// ntfy's actions are separated by semicolons, which Go would drop with their option.
	given, _ := url.ParseQuery(strings.ReplaceAll(address.RawQuery, ";", "%3B"))
	for name, values := range given {
		options[strings.ToLower(name)] = values
	}
	return options
}

func (m message) linkLabel() string {
	if m.Event == notify.EventDigest {
		return "Open the alerts"
	}
	return "Open the alert"
}

func (m message) shortTitle() string { return text.Cut(m.Title, maxTitle) }

// bodyUnderTitle is the body for a service that shows the title apart.
func (m message) bodyUnderTitle(limit int) string {
	return withLink(cmp.Or(m.Text, m.Title), m.Link, limit)
}

// fullText is all of the alert's text.
func (m message) fullText() string { return strings.TrimSpace(m.Title + "\n" + m.Text) }

// shortBody is the body where there is little room. A long title gives up half of it,
// since the text starts with the labels that identify the alert.
func (m message) shortBody(limit int) string {
	room := limit - len(m.Link) - len("\n\n")
	m.Title = truncate(m.Title, max(room/2, room-len(m.Text)))
	return withLink(m.fullText(), m.Link, limit)
}

// plainBody is the body for a chat that has mentions but shows no Markdown.
func (m message) plainBody(limit int) string {
	return withLink(escapeMarkup(m.fullText()), m.Link, limit)
}

// codeBlockBody is the body for a chat that shows Markdown. Dialects differ in what can
// be escaped, but all leave a code block alone. linkForm has LINK and LABEL in it.
func (m message) codeBlockBody(linkForm string, limit int) string {
	const opening, closing = "```\n", "\n```"
	after := closing
	if m.Link != "" {
		after += "\n" + strings.NewReplacer("LINK", m.Link, "LABEL", m.linkLabel()).Replace(linkForm)
	}
	return opening + truncate(escapeMarkup(strings.ReplaceAll(m.fullText(), "`", "'")), limit-len(opening)-len(after)) + after
}

func withLink(body, link string, limit int) string {
	return strings.TrimSpace(truncate(body, limit-len(link)-1) + "\n" + link)
}

func truncate(body string, room int) string { return text.Cut(body, max(room, minText)) }

var (
	// markup matches the start of <!here>, <users/all> or <at>, the middle of a
	// Markdown link, and an Adaptive Card's functions.
	markup  = regexp.MustCompile(`(?i)<[!@#a-z]|\]\(|\{(?:date|time)\(`)
	mention = regexp.MustCompile(`(?i)@(?:all|channel|everyone|here|room)|\B@`)
)

// escapeMarkup breaks mentions and links with a zero-width space, so they read the same.
func escapeMarkup(s string) string {
	split := func(found string) string { return found[:1] + "\u200b" + found[1:] }
	return mention.ReplaceAllStringFunc(markup.ReplaceAllStringFunc(s, split), split)
}
