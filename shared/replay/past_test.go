package replay

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
)

var midnight = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return midnight.Add(time.Duration(n) * time.Minute) }

func worldOf(t testing.TB, definitions string) alert.World {
	t.Helper()
	c, _, err := catalog.Empty().Apply([]catalog.File{{Name: "test", Content: definitions + "\n---\n{kind: AlertEscalation, name: First, address: a@example.com}"}}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	return alert.World{Catalog: c}
}

func sent(word string) alert.Content {
	return alert.Content{Type: catalog.SourceAdhoc, Source: "Ops", Summary: "Down", SeverityWord: word}.ReadSeverity(nil)
}

func describe(past protocol.PastAlert) string {
	lines := []string{past.Severity + " " + past.Word}
	for _, e := range past.Events {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(e.At.Minute(), " ", e.What, " ", e.By, " ", e.To, " ", e.Severity, " ", e.Word)), " "))
	}
	return strings.Join(lines, "; ")
}

// The sentences come from the real rules, so that rewording one fails here.
func TestPastReadsWhatTheRulesWrite(t *testing.T) {
	const plain, lowered = "{kind: AlertSource, name: Ops, escalation: First}", `{kind: AlertSource, name: Ops, escalation: First, routes: [{when: "true", severity: info}]}`
	for name, c := range map[string]struct {
		source string
		live   func(*alert.Alert, alert.World)
		want   string
	}{
		"a route's severity is undone": {lowered, func(*alert.Alert, alert.World) {}, "error P2"},
		"a rise":                       {plain, func(a *alert.Alert, w alert.World) { a.Repeat(sent("P1"), w, minute(1)) }, "error ; 1 reported critical P1"},
		"a rise that a route hides":    {lowered, func(a *alert.Alert, w alert.World) { a.Repeat(sent("P1"), w, minute(1)) }, "error ; 1 reported critical P1"},
		"answers": {plain, func(a *alert.Alert, w alert.World) {
			_ = a.Snooze("ann (ann@example.com)", time.Hour, minute(1))
			_, _ = a.Unacknowledge("bob", w, minute(2))
			_, _ = a.Acknowledge("bob", minute(3))
			_ = a.Escalate("bob", w, minute(4))
			_, _ = a.Assign("First", "ann", w, minute(5))
			a.Resolve("ann", minute(6))
		}, "error P2; 1 acknowledged ann (ann@example.com); 1 snoozed ann (ann@example.com); 2 unacknowledged bob; 3 acknowledged bob; 4 escalated bob; 5 assigned ann First; 6 resolved ann"},
		"a note is only text":  {plain, func(a *alert.Alert, _ alert.World) { _, _ = a.AddNote("ann", "Acknowledged by bob", minute(1)) }, "error P2"},
		"its sender's resolve": {plain, func(a *alert.Alert, _ alert.World) { a.Recover("Ops", minute(1)) }, "error P2; 1 recovered Ops"},
		"a timeline that has expired": {plain, func(a *alert.Alert, _ alert.World) {
			_, _ = a.Acknowledge("ann", minute(1))
			a.TakeEntries()
		}, "error P2; 1 acknowledged ann"},
	} {
		t.Run(name, func(t *testing.T) {
			world, a := worldOf(t, c.source), alert.New("1", sent("P2"), "Ops", midnight)
			a.Route(world, midnight)
			c.live(a, world)
			if got := describe(Past(a, a.TakeEntries())); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestTermsAreReadAsTheyAreWritten(t *testing.T) {
	for _, match := range []map[string]string{{"server": "db*"}, {"key": "a b=c", "labels.team!": "web", "severity": "info"}} {
		if got := parseTerms(alert.Silence{Match: match, Extended: true}.Terms()); !maps.Equal(got, match) {
			t.Errorf("got %v, want %v", got, match)
		}
	}
}

func TestASilenceIsNarrowedByTheAlertsThatItDidNotHold(t *testing.T) {
	held := protocol.PastAlert{RaisedAt: midnight, Server: "db1", Application: "Db", Silences: []protocol.PastSilence{{ID: "1", Terms: "server=db*", From: midnight, To: minute(60)}}}
	for name, c := range map[string]struct {
		paged   protocol.PastAlert
		to      time.Time
		reaches bool
	}{
		"one that does not fit":      {protocol.PastAlert{Server: "web1", Application: "Db"}, minute(60), true},
		"one of its application":     {protocol.PastAlert{Server: "db2", Application: "Db"}, minute(10), true},
		"one of another application": {protocol.PastAlert{Server: "db2", Application: "Web"}, minute(60), false},
	} {
		c.paged.RaisedAt, c.paged.Paged = minute(10), true
		if s := silencesOf([]protocol.PastAlert{held, c.paged})[0]; !s.To.Equal(c.to) || s.Reaches("Web") != c.reaches {
			t.Errorf("after %s, the silence is %+v", name, s)
		}
	}
}

func TestAnOlderAlertsWordIsTakenFromItsLabelsIfThatAgrees(t *testing.T) {
	present := worldOf(t, "{kind: AlertSource, name: Ops}").Catalog
	played := worldOf(t, "{kind: AlertSource, name: Ops, severities: {ticket: error}}").Catalog
	a := &protocol.PastAlert{Type: "adhoc", Source: "Ops", Labels: map[string]string{"severity": "ticket"}}
	for was, want := range map[string]catalog.Severity{"info": catalog.Error, "critical": catalog.Critical} {
		if got := ReportOf(a, protocol.PastReport{Severity: was}, present, played, midnight).Severity; got != want {
			t.Errorf("one stored as %s is %s, want %s", was, got, want)
		}
	}
}

func FuzzPast(f *testing.F) {
	f.Add("silenced", "No page and no reaction until 2026-03-02T01:00:00Z: ann silenced server=db* labels.a!=b (silence 1)")
	f.Add("snoozed", "Snoozed by ann for 1h, until then")
	f.Add("severity", "Severity changed from info to error")
	f.Add("group", "Joined group 2 (a), which pages for it")
	present := worldOf(f, "{kind: AlertSource, name: Ops}").Catalog
	f.Fuzz(func(t *testing.T, kind, sentence string) {
		entry := alert.Entry{At: minute(1), Type: alert.EntryType(kind), Text: sentence}
		past := Past(alert.New("1", sent("P1"), "Ops", midnight), []alert.Entry{entry, entry})
		history := protocol.ReplayHistory{ReplaySetup: protocol.ReplaySetup{To: minute(5)}, Alerts: []protocol.PastAlert{past}}
		for _, step := range NewScript(history, present).Steps {
			if step.Alert != nil && step.At.Before(midnight) {
				t.Errorf("%+v comes before its alert", step)
			}
		}
	})
}
