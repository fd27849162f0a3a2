// Package replay has the rules for playing the past through other definitions: what a stored alert
// says of what happened to it, in what order that is played, and how two outcomes compare.
package replay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/protocol"
	"rouse/shared/text"
	"rouse/shared/times"
)

// maxOutputBytes is enough of a log's lines to tell their kinds apart.
const maxOutputBytes = 2000

// Past works out how an alert was reported, and what was then done to it. A timeline holds only
// sentences, so this reads those that package alert writes.
func Past(a *alert.Alert, timeline []alert.Entry) protocol.PastAlert {
	r := reader{PastAlert: protocol.PastAlert{ID: a.ID, RaisedAt: a.RaisedAt, IsGroup: a.Group.Leads}}
	for _, entry := range timeline {
		r.read(entry)
	}
	// The start of a long timeline expires before its alert does.
	if !a.AcknowledgedAt.IsZero() && !r.acknowledged && (a.Group.Leads || a.Group.ID == "") {
		r.add(protocol.PastEvent{At: a.AcknowledgedAt, What: protocol.PastAcknowledged, By: a.AcknowledgedBy})
	}
	if !a.Group.Leads {
		r.takeContent(a)
		r.takeReports(a)
		r.takeEnd(a)
	}
	slices.SortStableFunc(r.Events, func(a, b protocol.PastEvent) int { return a.At.Compare(b.At) })
	return r.PastAlert
}

// A reader goes through a timeline, oldest entry first.
type reader struct {
	protocol.PastAlert
	acknowledged, inGroup bool
	// report is what the latest one said, and firstOutput what its check printed at first.
	report      protocol.PastReport
	firstOutput string
}

func (r *reader) add(event protocol.PastEvent) { r.Events = append(r.Events, event) }

func (r *reader) read(e alert.Entry) {
	event := protocol.PastEvent{At: e.At}
	var length, rest string
	switch e.Type {
	case alert.EntryAcknowledged:
		r.acknowledged = true
		// A member only echoes its group.
		if scan(e.Text, "Acknowledged by *", &event.By) && !r.inGroup {
			event.What = protocol.PastAcknowledged
		}
	case alert.EntryUnacknowledged:
		if scan(e.Text, "Unacknowledged by *", &event.By) {
			event.What = protocol.PastUnacknowledged
		}
	case alert.EntrySnoozed:
		if scan(e.Text, "Snoozed by * for *, until *", &event.By, &length, &rest) {
			lasts, _ := catalog.ParseDuration(length) // One of no length is refused when it is played.
			event.What, event.For = protocol.PastSnoozed, protocol.InSeconds(time.Duration(lasts))
		}
	case alert.EntryAssigned:
		if scan(e.Text, "Assigned to * by *", &event.To, &event.By) {
			r.leaveGroup(e.At)
			event.What = protocol.PastAssigned
		} else if scan(e.Text, "* pages * by hand", &event.By, &event.To) {
			r.PagedTo = event.To
		}
	case alert.EntryReplied:
		if scan(e.Text, "* replied *", &event.By, &event.To) {
			event.What = protocol.PastReplied
		}
	case alert.EntryStage, alert.EntryReaction:
		if scan(e.Text, "Escalated by *, so its cause holds it back no more", &event.By) || scan(e.Text, "Escalated by *", &event.By) ||
			scan(e.Text, "* escalated it without waiting for the reaction", &event.By) {
			event.What = protocol.PastEscalated
		}
		if strings.HasPrefix(e.Text, "Stage ") {
			r.leaveGroup(e.At)
		}
	case alert.EntryGroup:
		if scan(e.Text, "Joined group * *", &event.To, &rest) {
			event.What, r.inGroup = protocol.PastJoined, true
		} else if strings.HasPrefix(e.Text, "Its group pages no more") {
			r.leaveGroup(e.At)
		}
	case alert.EntryUnrouted:
		if strings.HasPrefix(e.Text, "Nobody is paged") {
			r.leaveGroup(e.At)
		}
	case alert.EntrySilenced:
		r.readSilence(e)
	case alert.EntrySeverity, alert.EntryCheck:
		if !r.IsGroup {
			r.readReport(e)
		}
	}
	if event.What != "" {
		r.add(event)
	}
}

// scan fits a sentence to a pattern, and gives each of the variables the text of one *.
func scan(sentence, pattern string, variables ...*string) bool {
	start, pattern, _ := strings.Cut(pattern, "*")
	rest, fits := strings.CutPrefix(sentence, start)
	for i := 0; fits && i < len(variables); i++ {
		var fixed string
		fixed, pattern, _ = strings.Cut(pattern, "*")
		if i == len(variables)-1 {
			*variables[i], fits = strings.CutSuffix(rest, fixed)
		} else {
			*variables[i], rest, fits = strings.Cut(rest, fixed)
		}
	}
	return fits
}

func (r *reader) leaveGroup(at time.Time) {
	if r.inGroup {
		r.inGroup = false
		r.add(protocol.PastEvent{At: at, What: protocol.PastLeft})
	}
}

// readSilence passes over windows and inhibit rules, which are definitions and are applied afresh.
func (r *reader) readSilence(e alert.Entry) {
	held := strings.HasPrefix(e.Text, "No page and no reaction until ")
	if n := len(r.Silences); n > 0 && e.Text == "The silence no longer covers it" {
		r.Silences[n-1].To = times.Earlier(r.Silences[n-1].To, e.At)
	}
	if held {
		r.leaveGroup(e.At)
	}
	silence, until, by := protocol.PastSilence{From: e.At}, "", ""
	if !scan(e.Text, "No page and no reaction until *: * silenced * (silence *)", &until, &by, &silence.Terms, &silence.ID) {
		return
	}
	to, err := time.Parse(time.RFC3339, until)
	if _, isWindow := alert.WindowOf(silence.ID); isWindow || err != nil {
		return
	}
	if !strings.Contains(silence.Terms, "=") {
		silence.Terms = ""
	}
	// The sentence drops the fraction of a second.
	silence.To = to.Add(time.Second - time.Millisecond)
	r.Silences = append(r.Silences, silence)
}

func (r *reader) readReport(e alert.Entry) {
	next, from, to := r.report, "", ""
	switch {
	case e.Text == "It is now a failure":
		r.Preliminary = true
		r.eachReport(func(earlier *protocol.PastReport) { earlier.Preliminary = true })
	case e.Text == "The log has a new kind of line":
		r.Output, next.Output = text.Cut(r.firstOutput, maxOutputBytes), text.Cut(e.Output, maxOutputBytes)
	case scan(e.Text, "Severity changed from * to *", &from, &to):
		r.Severity = cmp.Or(r.Severity, from)
		if strings.Contains(to, ", by ") {
			return // A route did that.
		}
		next.Severity = to
	case e.Type == alert.EntryCheck:
		next.Status = statusIn(e.Text)
		if r.Status == "" {
			r.Status, r.report.Status, r.firstOutput = next.Status, next.Status, e.Output
			return
		}
		if next.Status == "" {
			return
		}
	default:
		return
	}
	// One report can add several entries.
	if n := len(r.Events); n > 0 && r.Events[n-1].What == protocol.PastReported && r.Events[n-1].At.Equal(e.At) && r.Events[n-1].Output == "" {
		r.Events = r.Events[:n-1]
	}
	r.add(protocol.PastEvent{At: e.At, What: protocol.PastReported, PastReport: next})
	r.report, r.report.Output = next, ""
}

// statusIn is empty for a pass, which an alert outlasts only while its check flaps.
func statusIn(sentence string) string {
	for _, status := range []check.Status{check.Fail, check.Warn, check.Unknown} {
		if strings.HasPrefix(sentence, "Check ") && strings.HasSuffix(sentence, " "+status.Phrase()) {
			return string(status)
		}
	}
	return ""
}

func (r *reader) eachReport(change func(*protocol.PastReport)) {
	for i := range r.Events {
		if r.Events[i].What == protocol.PastReported {
			change(&r.Events[i].PastReport)
		}
	}
}

func (r *reader) takeContent(a *alert.Alert) {
	r.Type, r.Source, r.Application, r.Team, r.Key = string(a.Type), a.Source, a.Application, a.Team, a.Key
	r.Summary, r.Details, r.Data, r.Labels = a.Summary, a.Details, a.Data, a.Labels
	r.Server, r.Check, r.Definition, r.Condition = a.Server, a.Check, a.Definition, a.Condition
	r.Paged, r.Asks = !a.PagedAt.IsZero(), a.Question.Step != "" && a.Type != catalog.SourceCheck
	r.Derived = a.Type == catalog.SourceSystem && (strings.HasPrefix(a.Key, "unrouted/") || strings.HasPrefix(a.Key, string(catalog.KindEscalation)))
	r.NoChance = strings.Contains(a.Repair.Verdict, "one failure gets one reaction") || a.Type == catalog.SourceCheck && strings.HasSuffix(a.Summary, flapping)
	if a.MayExpire {
		r.RepeatedUntil = a.LastSeenAt
	}
	if repair := a.Repair; repair.Reaction != "" && repair.Process != "" && !repair.Observed {
		r.Reaction = &protocol.PastReaction{Name: repair.Reaction, StartedAt: repair.StartedAt, EndedAt: repair.EndedAt, Failed: repair.Failed, Healed: a.Healed()}
	}
}

// flapping ends the summary of a check that flaps.
const flapping = " (flapping)"

// takeReports fills in what the timeline does not say of the reports, from the last one.
func (r *reader) takeReports(a *alert.Alert) {
	last := string(cmp.Or(a.ReportedSeverity, a.Severity))
	r.Severity = cmp.Or(r.Severity, last)
	if a.Type == catalog.SourceCheck && r.Status == "" {
		r.Status = string(check.Fail)
		if a.Preliminary {
			r.Status = string(check.Warn)
		}
	}
	latest := &r.PastReport
	r.eachReport(func(report *protocol.PastReport) {
		report.Severity, report.Status = cmp.Or(report.Severity, latest.Severity), cmp.Or(report.Status, latest.Status)
		latest = report
	})
	latest.Preliminary = a.Preliminary
	switch {
	case latest != &r.PastReport:
		latest.Severity = last
	case r.Severity != last:
		// A route has hidden the change, so its time is not known.
		r.add(protocol.PastEvent{At: a.LastSeenAt, What: protocol.PastReported, PastReport: protocol.PastReport{Severity: last, Status: r.Status}})
	}
	word := cmp.Or(a.SentSeverity, a.SeverityWord)
	name := func(report *protocol.PastReport) {
		if report.Severity == last {
			report.Word = word
		}
	}
	name(&r.PastReport)
	r.eachReport(name)
}

func (r *reader) takeEnd(a *alert.Alert) {
	end := protocol.PastEvent{At: a.ResolvedAt, What: protocol.PastResolved, By: a.ResolvedBy}
	switch {
	case a.State != alert.Resolved:
		return
	case a.Expired:
		end.What = protocol.PastExpired
	case a.Recovered, a.Superseded:
		end.What = protocol.PastRecovered
	}
	r.add(end)
}
