package web

import (
	"html/template"
	"net/url"
	"strings"
	"time"

	"rouse/shared/duration"
	"rouse/shared/text"
)

// functions are those that every template has. A page's own logic belongs in
// methods of its data.
func functions(zone *time.Location) template.FuncMap {
	return template.FuncMap{
		"csrf":      func() template.HTML { return formTokenMark },
		"join":      strings.Join,
		"segment":   url.PathEscape,
		"printable": text.Printable,
		"oneLine":   text.OneLine,
		"count":     text.Count,
		"tone":      tone,
		"local":     func(t time.Time) time.Time { return t.In(zone) },
		"zone":      zone.String,
		"span":      duration.Rounded,
		"relative":  func(t time.Time) string { return duration.Relative(t, time.Now()) },
	}
}

// tone returns the colour of a state, severity or verdict, as a class.
func tone(word string) string {
	switch strings.ToLower(word) {
	case "open", "critical", "error", "fail", "aborted", "terminated", "unrouted":
		return "bad"
	case "warning", "warn", "unknown", "stale", "suspended", "standby", "held":
		return "warn"
	case "resolved", "pass", "ok", "completed", "active", "online":
		return "good"
	case "repairing", "acknowledged", "ready", "info":
		return "info"
	}
	return "plain"
}
