package alert

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// A key and labels identify and route an alert, so they are refused rather
// than cut.
const (
	maxKeyBytes   = 1024
	maxLabelBytes = 16 << 10
	maxLabels     = 200
)

// Content is what a report says about a problem.
type Content struct {
	Type catalog.SourceType `json:"type"`
	// Source is given for an adhoc alert, and found by routing for the others.
	Source   string            `json:"source,omitzero"`
	Key      string            `json:"key,omitzero"`
	Summary  string            `json:"summary"`
	Details  string            `json:"details,omitzero"`
	Data     string            `json:"data,omitzero"`
	Severity catalog.Severity  `json:"severity"`
	Labels   map[string]string `json:"labels,omitzero"`
	Server   string            `json:"server,omitzero"`
	Check    string            `json:"check,omitzero"`
	// Definition and Condition are the variables process and state.
	Definition string `json:"definition,omitzero"`
	Condition  string `json:"condition,omitzero"`
	// Process is the id of the process that raised it.
	Process string `json:"process,omitzero"`
	// ByName says that an operatorMessage set the source and text of a check's alert.
	// Later results of the check do not overwrite them.
	ByName bool   `json:"byName,omitzero"`
	Links  []Link `json:"links,omitzero"`
	// SeverityWord is what the sender called the severity. After ReadSeverity it is empty, unless it is unknown.
	SeverityWord string `json:"severityWord,omitzero"`
	// SentSeverity is that word, kept so that a replay can read it by other definitions.
	SentSeverity string `json:"sentSeverity,omitzero"`
	// ReportedSeverity is the one that it came with, if a route has replaced that.
	ReportedSeverity catalog.Severity `json:"reportedSeverity,omitzero"`
	// MayExpire says that a problem which lasts would be reported again, so that autoResolve applies.
	MayExpire bool `json:"mayExpire,omitzero"`
	// Preliminary says that nothing is known to have failed: a check warns or is broken, or
	// a job is late.
	Preliminary bool `json:"preliminary,omitzero"`
	// Stamp is the latest time that the sender, by its own clock, gave a report.
	Stamp time.Time `json:"stamp,omitzero"`
}

// A Link leads to a runbook, a graph or the sender. Its URL is http or https.
type Link struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

// Validate refuses content that is not fit for an adhoc alert.
func (c Content) Validate() error {
	labelBytes := 0
	for name, value := range c.Labels {
		labelBytes += len(name) + len(value)
	}
	if err := catalog.CheckName(c.Source); err != nil {
		return fault.New(fault.Invalid, "source: %v", err)
	}
	switch {
	case strings.TrimSpace(c.Summary) == "":
		return fault.New(fault.Invalid, "summary is empty; say in one line what is wrong")
	case len(c.Key) > maxKeyBytes:
		return fault.New(fault.Invalid, "key is %d bytes, over the limit of %d", len(c.Key), maxKeyBytes)
	case len(c.Labels) > maxLabels:
		return fault.New(fault.Invalid, "labels has %d entries, over the limit of %d", len(c.Labels), maxLabels)
	case labelBytes > maxLabelBytes:
		return fault.New(fault.Invalid, "labels hold %d bytes, over the limit of %d; put long text in details", labelBytes, maxLabelBytes)
	}
	return nil
}

// Cut returns the content with its long text cut to the limits.
func (c Content) Cut() Content {
	c.Summary = text.CutChars(c.Summary, text.MaxSummaryChars)
	c.Details = text.Cut(text.WithoutEscapes(c.Details), text.MaxDetailsBytes)
	c.Data = text.Cut(c.Data, text.MaxDetailsBytes)
	return c
}

// Variables are the content as expressions see it.
func (c Content) Variables(now time.Time) expression.Alert {
	return expression.Alert{
		Summary: c.Summary, Details: c.Details, Severity: string(c.Severity), Source: c.Source,
		Key: c.Key, Data: c.Data, Labels: c.Labels, Server: c.Server, Check: c.Check,
		Process: c.Definition, State: c.Condition, Now: now,
	}
}

// asReported undoes withSeverity. Sources and routes are matched against this, so that a route
// cannot change what it depends on.
func (c Content) asReported() Content {
	c.Severity, c.ReportedSeverity = cmp.Or(c.ReportedSeverity, c.Severity), ""
	return c
}

// withSeverity gives the content a route's severity, which may be empty.
func (c Content) withSeverity(severity catalog.Severity) Content {
	c = c.asReported()
	if severity != "" && severity != c.Severity {
		c.Severity, c.ReportedSeverity = severity, c.Severity
	}
	return c
}

func (c Content) sameReport(other Content) bool {
	return c.Summary == other.Summary && c.Details == other.Details && c.Data == other.Data &&
		c.Severity == other.Severity && c.ReportedSeverity == other.ReportedSeverity && c.MayExpire == other.MayExpire && maps.Equal(c.Labels, other.Labels) &&
		slices.Equal(c.Links, other.Links) && c.Stamp.Equal(other.Stamp)
}
