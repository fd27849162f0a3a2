package notify

import (
	"fmt"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/text"
)

const (
	// listedInDigest is how many of its alerts a digest's mail lists.
	listedInDigest  = 100
	digestLineChars = 200
)

// NotInDigest is said wherever a digest can be acknowledged, and after it has been.
const NotInDigest = "Other alerts, such as those that were sent by themselves, are not included and must be acknowledged separately."

// DigestLine names an alert in a list of many. members is the size of a group, or zero.
func DigestLine(a *alert.Alert, members int) string {
	line := withLabels(text.CutChars(headline(a), digestLineChars), a)
	if members > 1 {
		line += fmt.Sprintf(", and %d more in its group", members-1)
	}
	return line
}

// A Digest is several notifications in one. They are all resolutions and acknowledgements, or all
// pages and outcomes.
type Digest struct {
	ID, Link string
	Resolves bool
	// Alerts are the worst first.
	Alerts []DigestedAlert
}

// A DigestedAlert is one line of a digest.
type DigestedAlert struct {
	Severity catalog.Severity
	Line     string
	// Outcome is the title of the outcome that it tells of. It is empty for a page or a resolution.
	Outcome string
	// TakenBy is who has acknowledged it, if that is what the line tells.
	TakenBy string
}

func (a DigestedAlert) line() string {
	if a.TakenBy != "" {
		return "Acknowledged by " + a.TakenBy + ": " + a.Line
	}
	if a.Outcome == "" {
		return a.Line
	}
	return a.Outcome + ": " + a.Line
}

func (a DigestedAlert) stillFails() bool { return strings.HasPrefix(a.Line, stillFailing) }

func (d Digest) outcomes() (count int) {
	for _, a := range d.Alerts {
		if a.Outcome != "" {
			count++
		}
	}
	return count
}

func (d Digest) acknowledgements() (count int) {
	for _, a := range d.Alerts {
		if a.TakenBy != "" {
			count++
		}
	}
	return count
}

func (d Digest) notice(lines int) Notice {
	notice := Notice{
		Tag: string(d.Alerts[0].Severity), Headline: d.headline(),
		Link: d.Link, Answerable: !d.Resolves,
		Status: d.tally() + ". They were gathered because so many came at once. Each goes on escalating until it is acknowledged. " +
			fmt.Sprintf("The link acknowledges these %d alerts. %s", len(d.Alerts), NotInDigest),
	}
	switch outcomes, taken := d.outcomes(), d.acknowledgements(); {
	case taken == len(d.Alerts):
		notice.Tag, notice.Status = "acknowledged", d.tally()+". All of these are acknowledged."
	case taken > 0:
		notice.Tag, notice.Status = "acknowledged", fmt.Sprintf("%s. Of these, %d are acknowledged and the rest are resolved.", d.tally(), taken)
	case d.Resolves && slices.ContainsFunc(d.Alerts, DigestedAlert.stillFails):
		notice.Tag, notice.Status = closedTag, d.tally()+". All of these are closed, but the checks of those that are marked have not passed."
	case d.Resolves:
		notice.Tag, notice.Status = "resolved", d.tally()+". All of these are resolved."
	case outcomes == len(d.Alerts):
		notice.Answerable = false
		notice.Status = d.tally() + ". These were acknowledged and still need attention, and each line says why. This message does not restart their escalation."
	case outcomes > 0:
		notice.Status += fmt.Sprintf(" Of the alerts here, %d were acknowledged already and do not escalate. Their lines say why they need attention.", outcomes)
	}
	var list []string
	for _, a := range d.Alerts[:min(len(d.Alerts), lines)] {
		list = append(list, "["+string(a.Severity)+"] "+a.line())
	}
	if rest := len(d.Alerts) - len(list); rest > 0 {
		list = append(list, fmt.Sprintf("and %d more, which the link shows", rest))
	}
	notice.Sections = []Section{{Title: "The worst first", Output: strings.Join(list, "\n")}}
	return notice
}

// headline does not call the alerts new, since a looping stage sends the same ones again.
func (d Digest) headline() string {
	worst, least := d.Alerts[0], d.Alerts[len(d.Alerts)-1]
	size := fmt.Sprintf("Digest of %d alerts", len(d.Alerts))
	switch outcomes := d.outcomes(); {
	case outcomes == len(d.Alerts):
		size = fmt.Sprintf("Digest of %d acknowledged alerts that need attention", outcomes)
	case outcomes > 0:
		size += fmt.Sprintf(", %d of them acknowledged but in need of attention", outcomes)
	}
	if least.Severity != worst.Severity {
		size += " (" + d.tally() + ")"
	}
	return size + ": " + worst.line()
}

// tally counts the alerts by severity, as in "3 critical, 20 warning".
func (d Digest) tally() string {
	counts := map[catalog.Severity]int{}
	for _, a := range d.Alerts {
		counts[a.Severity]++
	}
	var parts []string
	for _, severity := range catalog.Severities() {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return strings.Join(parts, ", ")
}

// Mail returns the digest as a mail.
func (d Digest) Mail(to string) (Mail, error) {
	mail, err := d.notice(listedInDigest).mail(to)
	mail.ID, mail.Digest, mail.Quiet = d.ID, d.ID, d.acknowledgements() == len(d.Alerts)
	return mail, err
}

// Post returns the digest as a post.
func (d Digest) Post() Post {
	notice := d.notice(briefMembers)
	return Post{
		ID: d.ID, Event: EventDigest, Title: notice.title(), Text: d.tally() + "\n" + notice.Sections[0].Output, Link: d.Link,
		Urgent: !d.Resolves && d.Alerts[0].Severity == catalog.Critical, Resolves: d.Resolves && d.acknowledgements() == 0,
		Quiet: d.acknowledgements() > 0, Answerable: notice.Answerable,
	}
}
