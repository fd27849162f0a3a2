package notify

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/duration"
	"rouse/shared/text"
)

//go:embed mail.html
var files embed.FS

var htmlMail = template.Must(template.ParseFS(files, "mail.html"))

const (
	usualHTMLBytes = 2 << 10
	// closedTag stands in for "resolved" where that would be a false all-clear.
	closedTag    = "closed"
	stillFailing = "Still failing: "
)

// A Notice is the content of a notification about an alert. The page behind its link
// shows the same.
type Notice struct {
	// Tag is the severity, or the state once the alert is answered.
	Tag      string
	Headline string
	// Status says what happens next, or who answered.
	Status   string
	Facts    []Fact
	Sections []Section
	// Link is Rouse's own, and Links are the sender's.
	Link  string
	Links []alert.Link
	// Members are the first headlines of a group, and MemberCount counts them all.
	Members     []string
	MemberCount int
	// Answerable says that the alert can still be acknowledged.
	Answerable bool

	zone *time.Location
}

// A Fact is one line about an alert.
type Fact struct{ Name, Value string }

// earlierFact has the address of the earlier alert's page.
const earlierFact = "Earlier"

// IsLink reports a fact whose value is an address of Rouse's own.
func (f Fact) IsLink() bool { return f.Name == earlierFact }

// A Section is a passage about an alert, with the output that backs it.
type Section struct{ Title, Text, Output string }

// Describe returns the notice of an alert in its current state. Its times are in the zone of now.
func Describe(a *alert.Alert, world alert.World, link string, now time.Time) Notice {
	notice := Notice{Tag: strings.ToLower(string(a.State)), Headline: headline(a), Link: link, zone: now.Location()}
	notice.Facts = notice.facts(a)
	clock := notice.clock
	switch a.State {
	case alert.Resolved:
		// An outage began before its alert, so the alert's age would mislead.
		lasted := ""
		if a.Outage == "" {
			lasted = ", after " + duration.Rounded(a.ResolvedAt.Sub(a.RaisedAt))
		}
		notice.Status = fmt.Sprintf("Resolved by %s at %s%s.", a.ResolvedBy, clock(a.ResolvedAt), lasted)
		if a.Expired {
			notice.Tag, notice.Status = "expired", fmt.Sprintf("Expired at %s, as its sender has stopped reporting it. The problem may not be over.", clock(a.ResolvedAt))
		}
		if a.ClosedFailing {
			notice.Tag = closedTag
			notice.Status = fmt.Sprintf("Closed by %s at %s, but its check has not passed. If the next run fails too, a new alert pages.", a.ResolvedBy, clock(a.ResolvedAt))
		}
		if !a.Outcome.At.Before(a.ResolvedAt) {
			notice.Sections = notice.sections(a)
		}
		return notice
	case alert.Acknowledged:
		notice.Status = fmt.Sprintf("Acknowledged by %s at %s. Nobody else will be paged.", a.AcknowledgedBy, clock(a.AcknowledgedAt))
		if !a.SnoozedUntil.IsZero() {
			notice.Status = fmt.Sprintf("Snoozed by %s. It pages again if it is still unresolved at %s.", a.AcknowledgedBy, clock(a.SnoozedUntil))
		} else if !a.ResumeAt.IsZero() {
			notice.Status = strings.TrimSuffix(notice.Status, ".") + ", unless it is still unresolved at " + clock(a.ResumeAt) + "."
		}
	case alert.Silenced:
		notice.Answerable, notice.Status = true, "Silenced until "+clock(a.Silencing.Until)+"."
		if a.HeldBy().Cause != "" {
			notice.Status = "Another alert holds it back, as its cause. If it is still unresolved after that one, it pages again."
		}
	default:
		notice.Tag, notice.Answerable, notice.Status = string(a.Severity), true, notice.outlook(a, world, now)
	}
	notice.Sections, notice.Links = notice.sections(a), a.Links
	return notice
}

// headline keeps the resolution of a superseded alert from reading as an all-clear, since it
// can arrive after the new alert's page. Nor is an expiry one, or closing what still fails.
func headline(a *alert.Alert) string {
	if a.Superseded {
		return "Failing again, as a new alert: " + text.OneLine(a.Headline())
	}
	if a.ClosedFailing {
		return stillFailing + text.OneLine(a.Headline())
	}
	if a.Expired {
		return "No longer reported: " + text.OneLine(a.Headline())
	}
	return text.OneLine(a.Headline())
}

// AddMembers makes it the notice of a group with count members, some of them named.
func (n *Notice) AddMembers(named []string, count int, caption string) {
	if count == 0 {
		return
	}
	n.Members, n.MemberCount, n.Facts = named, count, append(n.Facts, Fact{"Group", text.OneLine(caption)})
	list := Section{Title: fmt.Sprintf("Unresolved in this group: %d", count), Output: strings.Join(named, "\n")}
	if count > len(named) {
		list.Output += fmt.Sprintf("\nand %d more", count-len(named))
	}
	if count > 1 {
		n.Headline += fmt.Sprintf(" (and %d more)", count-1)
	}
	list.Text = "Alerts like it join for ten minutes. One acknowledgement covers them all."
	n.Sections = slices.Insert(n.Sections, 0, list)
}

// AddEarlier links to the alert that this one continues.
func (n *Notice) AddEarlier(link string) { n.Facts = append(n.Facts, Fact{earlierFact, link}) }

// AddEffects makes it the notice of a cause. Every kind of message shows the status.
func (n *Notice) AddEffects(held alert.Held) {
	if held.N > 0 {
		n.Status = fmt.Sprintf("It holds back %s that it may have caused. %s", held, n.Status)
	}
}

// MakeUpdate makes it the notice of a group that has grown since it was told to have some members.
func (n *Notice) MakeUpdate(told int) {
	n.Headline = "Update: " + n.Headline
	n.Status = fmt.Sprintf("More alerts have joined this group, which has %d unresolved where it had %d. %s", n.MemberCount, told, n.Status)
}

// ofOutcome returns the notice that leads with the alert's outcome.
func (n Notice) ofOutcome(a *alert.Alert) Notice {
	n.Tag, n.Headline = string(a.Severity), a.Outcome.Title+": "+n.Headline
	n.Status = text.OneLine(a.Outcome.Text) + " " + n.Status
	// Of the outcome's own section, only the output is left to show.
	if i := slices.IndexFunc(n.Sections, func(s Section) bool { return s.Title == n.outcomeTitle(a) }); i >= 0 {
		n.Sections = slices.Clone(n.Sections)
		n.Sections[i].Title, n.Sections[i].Text = "What the process printed", ""
		n.Sections = slices.DeleteFunc(n.Sections, Section.isEmpty)
	}
	return n
}

func (n Notice) outcomeTitle(a *alert.Alert) string {
	return a.Outcome.Title + " at " + n.clock(a.Outcome.At)
}

func (s Section) isEmpty() bool { return s.Text == "" && s.Output == "" }

func (n Notice) title() string { return "[" + strings.ToUpper(n.Tag) + "] " + n.Headline }

// Compose returns the mail of a recipient's delivery.
func Compose(notice Notice, a *alert.Alert, to alert.Recipient) (Mail, error) {
	if to.Delivery.Purpose == alert.OutcomeNotice {
		notice = notice.ofOutcome(a)
	}
	mail, err := notice.mail(to.Address)
	// A source's message is the subject as its author wants it, and one member's labels do
	// not identify a group of several.
	if a.Message == "" && (!a.Group.Leads || notice.MemberCount == 1) {
		mail.Subject = withLabels(mail.Subject, a)
	}
	mail.ID, mail.InReplyTo = a.ID+"."+strconv.Itoa(to.Delivery.ID), to.FirstMail
	mail.Alert, mail.Delivery, mail.Drill = a.ID, to.Delivery.ID, a.IsDrill()
	mail.Quiet = to.Delivery.Purpose == alert.Acknowledgement
	return mail, err
}

func (n Notice) mail(to string) (Mail, error) {
	var html strings.Builder
	html.Grow(usualHTMLBytes)
	if err := htmlMail.Execute(&html, n); err != nil {
		return Mail{}, fmt.Errorf("writing the mail: %w", err)
	}
	return Mail{To: to, Subject: n.title(), Text: n.plain(), HTML: html.String()}, nil
}

// Plain returns the mail of an email activity.
func Plain(to, subject, body string) Mail {
	body = text.Printable(body)
	return Mail{To: to, Subject: subject, Text: body, HTML: `<div style="white-space:pre-wrap">` + template.HTMLEscapeString(body) + "</div>"}
}

// Test returns a mail that tests delivery to an address.
func Test(to, by string) Mail {
	body := by + " sent this test with rouse doctor. Pages to this address take the same path. Nothing is wrong."
	return Plain(to, "[TEST] Rouse can reach you", body)
}

// plain puts the link before all text but the headline, and indents output, so
// that nothing in an alert can pass for Rouse's own words.
func (n Notice) plain() string {
	var b strings.Builder
	action := "See it"
	if n.Answerable {
		action = "Acknowledge"
	}
	fmt.Fprintf(&b, "%s\n\n%s:\n%s\n\n%s\n\n", n.Headline, action, n.Link, n.Status)
	for _, fact := range n.Facts {
		fmt.Fprintf(&b, "%-9s %s\n", fact.Name+":", fact.Value)
	}
	if len(n.Links) > 0 {
		b.WriteString("\nLinks from the sender\n")
	}
	for _, link := range n.Links {
		fmt.Fprintf(&b, "    %s: %s\n", link.Text, link.URL)
	}
	for _, section := range n.Sections {
		fmt.Fprintf(&b, "\n%s\n", section.Title)
		if section.Text != "" {
			fmt.Fprintf(&b, "%s\n", section.Text)
		}
		for line := range strings.Lines(section.Output) {
			fmt.Fprintf(&b, "    %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	return b.String()
}

func (n Notice) outlook(a *alert.Alert, world alert.World, now time.Time) string {
	chain := a.Chain
	switch {
	case a.State == alert.Repairing:
		return "A reaction is being tried. Unless that helps or the alert is acknowledged, it will page."
	case a.State == alert.Unrouted:
		return "It pages nobody: " + text.OneLine(a.Reason) + "."
	case a.Group.In:
		return "It is in a group, which pages for it. Acknowledging it acknowledges the whole group."
	case chain.NextAt.IsZero():
		return "This is the last stage: nobody else will be paged."
	}
	next, at := world.Catalog.Escalation(chain.Next), chain.NextAt
	if next != nil {
		at = next.OpensAt(at)
	}
	when := fmt.Sprintf("in %s, at %s", duration.Rounded(at.Sub(now)), n.clock(at))
	if chain.Next == "" {
		return fmt.Sprintf("Unless it is acknowledged, an expression decides who is next %s.", when)
	}
	who := "stage " + chain.Next
	if next != nil && next.OnlyWaits() {
		return fmt.Sprintf("Unless it is acknowledged, it enters %s %s, and waits there.", who, when)
	}
	if next != nil {
		if targets, _ := a.Targets(next, world, at); len(targets) > 0 {
			who = fmt.Sprintf("%s at %s", alert.List(targets), who)
		}
	}
	return fmt.Sprintf("Unless it is acknowledged, %s will be paged %s.", who, when)
}

// howToReply explains how to reply. The link alone can only acknowledge, because links
// get forwarded.
func howToReply(a *alert.Alert) string {
	if len(a.Question.Replies) == 0 || a.Question.Reply != "" || a.State == alert.Resolved {
		return ""
	}
	return fmt.Sprintf("%s. Acknowledging is not a reply. To give one, sign in from the link's page, or run: rouse alert reply %s REPLY",
		text.OneLine(strings.Join(a.Question.Replies, ", ")), alert.ShortID(a.ID))
}

func (n Notice) facts(a *alert.Alert) []Fact {
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(a.Labels)) {
		labels = append(labels, name+"="+a.Labels[name])
	}
	all := []Fact{
		{"Server", a.Server}, {"Check", a.Check}, {"Source", a.Source}, {"Team", a.Team}, {"Assignee", a.Assignee}, {"Stage", a.Chain.Stage},
		{"Labels", text.OneLine(strings.Join(labels, ", "))}, {"Raised", n.clock(a.RaisedAt)}, {"Alert", alert.ShortID(a.ID)},
	}
	if a.Headline() != a.Summary {
		all = slices.Insert(all, 0, Fact{"Summary", text.OneLine(a.Summary)})
	}
	return slices.DeleteFunc(all, func(fact Fact) bool { return fact.Value == "" })
}

func (n Notice) sections(a *alert.Alert) []Section {
	details := "Details"
	if a.Check != "" {
		details = "What the check printed"
	}
	all := []Section{
		{Title: n.outcomeTitle(a), Text: text.OneLine(a.Outcome.Text), Output: printed(a.Outcome.Output)},
		{Title: "Replies", Text: howToReply(a)},
		{Title: "New in the log", Output: printed(a.Log.NewLines)},
		{Title: details, Output: printed(a.DetailsIn(n.location()))},
		{Title: "What was tried", Text: a.Repair.Account(), Output: printed(a.Repair.Output)},
		{Title: "Data", Output: printed(a.Data)},
	}
	return slices.DeleteFunc(all, Section.isEmpty)
}

func printed(output string) string { return strings.TrimRight(text.Printable(output), " \t\n") }

func (n Notice) clock(t time.Time) string {
	return t.In(n.location()).Format("15:04:05 MST on 2 Jan 2006")
}

func (n Notice) location() *time.Location { return cmp.Or(n.zone, time.UTC) }
