package alert

import (
	"time"

	"rouse/shared/catalog"
	"rouse/shared/text"
)

const maxSeverityWordChars = 64

// ReadSeverity turns the sender's word into the severity, by the words of the source, which
// may be nil. A word that is unknown is critical, and stays for the timeline to name.
func (c Content) ReadSeverity(source *catalog.Source) Content {
	if c.SeverityWord == "" && c.Severity != "" {
		return c
	}
	c.SentSeverity = text.CutChars(c.SeverityWord, maxSeverityWordChars)
	severity, err := source.SeverityOf(c.SeverityWord)
	if err != nil {
		c.Severity, c.SeverityWord = catalog.Critical, c.SentSeverity
		return c
	}
	c.Severity, c.SeverityWord = severity, ""
	return c
}

func (a *Alert) noteUnknownSeverity(report Content, now time.Time) {
	if report.SeverityWord != "" {
		a.record(now, EntrySeverity, "The severity %q is unknown, so it counts as critical; the source's severities can say what it means", report.SeverityWord)
	}
}
