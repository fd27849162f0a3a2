package replay

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/protocol"
)

// A Report is what an alert's origin would have said under some definitions.
type Report struct {
	alert.Content
	// Application is the alert's unless its source or its team has one.
	Application string
	// Watched is the check, if those definitions have it.
	Watched *catalog.Check
	// Gone says why nothing would have been reported.
	Gone string
}

func stored(a *protocol.PastAlert) alert.Content {
	return alert.Content{
		Type: catalog.SourceType(a.Type), Source: a.Source, Key: a.Key, Summary: a.Summary, Details: a.Details, Data: a.Data, Labels: a.Labels,
		Server: a.Server, Check: a.Check, Definition: a.Definition, Condition: a.Condition, Severity: catalog.Severity(a.Severity),
	}
}

// ReportOf makes one of an alert's reports again. What the definitions played say of its check, its
// heartbeat, its server or its sender's words counts. If the present ones lack that too, the alert is as it was stored.
func ReportOf(a *protocol.PastAlert, past protocol.PastReport, present, played *catalog.Catalog, now time.Time) Report {
	r := Report{Content: stored(a), Application: a.Application}
	r.Severity, r.Preliminary = catalog.Severity(past.Severity), past.Preliminary
	if r.Type != catalog.SourceAdhoc {
		r.Source = "" // Routing finds it.
	}
	heartbeat := catalog.Ref{Kind: catalog.KindHeartbeat, Name: a.Labels["heartbeat"]}
	switch server := played.Server(a.Server); {
	case r.Type == catalog.SourceCheck:
		if r.Watched = played.CheckOf(server, a.Check); r.Watched != nil {
			result := check.Report{Server: server, Check: r.Watched, Status: check.Status(past.Status), Output: cmp.Or(past.Output, a.Details)}
			r.Content, r.Application = result.Content(strings.HasSuffix(a.Summary, flapping), now), server.Application
		} else if present.CheckOf(present.Server(a.Server), a.Check) != nil {
			r.Gone = fmt.Sprintf("there is no check %s on %s any more", a.Check, a.Server)
		}
	case r.Type == catalog.SourceServer:
		if server != nil {
			r.Labels, r.Application = server.Labels, server.Application
		}
		if was := present.Server(a.Server); was != nil && (server == nil || server.Agentless && !was.Agentless) {
			r.Gone = a.Server + " has no agent any more"
		}
	case r.Type != catalog.SourceAdhoc, a.Definition != "":
	case a.Key == "heartbeat/"+heartbeat.Name:
		if job, defined := played.Get(heartbeat).(*catalog.Heartbeat); defined {
			r.Source, r.Severity, r.Application = job.Source, job.AlertSeverity(), job.Application
		} else if present.Get(heartbeat) != nil {
			r.Gone = fmt.Sprintf("there is no %s any more", heartbeat)
		}
	default:
		r.Application, r.SeverityWord = "", cmp.Or(past.Word, wordInLabels(a, r.Severity, present))
		r.Content = r.ReadSeverity(played.Source(a.Source))
	}
	return r
}

// wordInLabels finds the sender's word for an alert from before those were stored.
func wordInLabels(a *protocol.PastAlert, severity catalog.Severity, present *catalog.Catalog) string {
	word := cmp.Or(a.Labels["severity"], a.Labels["priority"])
	if read := (alert.Content{SeverityWord: word}).ReadSeverity(present.Source(a.Source)); read.Severity != severity {
		return ""
	}
	return word
}
