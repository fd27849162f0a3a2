package alert

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/times"
)

const (
	longestSilence = 366 * 24 * time.Hour
	maxMatches     = 10
	maxMatchBytes  = 1000
	// silencedRecheck is how often a check is run while a silence holds its reaction back,
	// so that the reaction starts soon after the silence ends.
	silencedRecheck = 30 * time.Second
)

// A Silence stops the pages and reactions of the alerts that it matches, from
// From until To.
type Silence struct {
	ID string `json:"id"`
	// Match holds a glob for source, server, check, severity or labels.NAME. All
	// must hold.
	Match map[string]string `json:"match"`
	// Applications, unless empty, are the only ones that its author may silence.
	Applications []string  `json:"applications,omitzero"`
	From         time.Time `json:"from"`
	To           time.Time `json:"to"`
	By           string    `json:"by"`
	Comment      string    `json:"comment,omitzero"`
}

// ParseMatch reads matches as people type them: any other key is a label's name.
func ParseMatch(typed map[string]string) (map[string]string, error) {
	match, size := map[string]string{}, 0
	for key, glob := range typed {
		name := strings.ToLower(key)
		switch name {
		case "severity":
			glob = strings.ToLower(glob)
			severities := []catalog.Severity{catalog.Critical, catalog.Error, catalog.Warning, catalog.Info}
			if !slices.ContainsFunc(severities, func(s catalog.Severity) bool { return fits(glob, string(s)) }) {
				return nil, fault.New(fault.Invalid, "match severity=%.40s fits none of %v", glob, severities)
			}
		case "source", "server", "check":
		default:
			name = "labels." + strings.TrimPrefix(key, "labels.")
		}
		if _, err := path.Match(glob, ""); err != nil || glob == "" || name == "labels." || match[name] != "" {
			return nil, fault.New(fault.Invalid, "match %.100q is empty, repeated or not a glob such as db*", key+"="+glob)
		}
		match[name], size = glob, size+len(name)+len(glob)
	}
	if len(match) == 0 || len(match) > maxMatches || size > maxMatchBytes {
		return nil, fault.New(fault.Invalid, "a silence needs 1 to %d matches, of at most %d bytes in all", maxMatches, maxMatchBytes)
	}
	return match, nil
}

// Lasting returns the silence with its times: from its From, or from now if that is zero.
// It refuses one that is too short, too long or already over.
func (s Silence) Lasting(lasts time.Duration, now time.Time) (Silence, error) {
	s.From = cmp.Or(s.From, now).UTC().Truncate(time.Millisecond)
	s.To = s.From.Add(lasts).Truncate(time.Millisecond)
	switch {
	case lasts < time.Second || lasts > longestSilence:
		return s, fault.New(fault.Invalid, "a silence lasts from 1s to 366d")
	case !s.To.After(now):
		return s, fault.New(fault.Invalid, "the silence would have ended at %s, which is past", s.To.Format(time.RFC3339))
	}
	return s, nil
}

// Covers reports whether the silence is in force, and matches. What an alert
// lacks matches nothing, not even *.
func (s Silence) Covers(content Content, application string, now time.Time) bool {
	if now.Before(s.From) || !now.Before(s.To) || len(s.Applications) > 0 && !slices.Contains(s.Applications, application) {
		return false
	}
	for key, glob := range s.Match {
		var value string
		switch key {
		case "source":
			value = content.Source
		case "server":
			value = content.Server
		case "check":
			value = content.Check
		case "severity":
			value = string(content.Severity)
		default:
			value = content.Labels[strings.TrimPrefix(key, "labels.")]
		}
		if value == "" || !fits(glob, value) {
			return false
		}
	}
	return true
}

// Terms writes the matches as they are typed.
func (s Silence) Terms() string {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(s.Match)) {
		terms = append(terms, key+"="+s.Match[key])
	}
	return strings.Join(terms, " ")
}

// fits is path.Match, except that * and ? also match a slash.
func fits(glob, value string) bool {
	ok, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(value, "/", "\x00"))
	return ok
}

// A Silencing is an alert's time under a silence.
type Silencing struct {
	Silence string    `json:"silence"`
	Until   time.Time `json:"until"`
	// Over says that no silence has covered the alert since Until.
	Over bool `json:"over,omitzero"`
	// ResultTimeout is how long the alert then waits for a fresh result, if a reaction was
	// held back. A service that was stopped on purpose may have been started again.
	ResultTimeout time.Duration `json:"patience,omitzero"`
}

func (s Silencing) deadline() time.Time {
	if s.Over {
		return s.Until.Add(s.ResultTimeout)
	}
	return s.Until
}

// Silence makes the alert SILENCED if a silence covers it, and reports whether one
// does. It leaves alone what someone has answered, or a reaction is working on.
func (a *Alert) Silence(world World, now time.Time) bool {
	busy := a.State == Acknowledged || a.State == Resolved || a.State == Repairing && !a.Repair.Unstarted()
	if busy || len(world.Silences) == 0 {
		return false
	}
	if a.Source == "" {
		_ = a.takeSource(a.findRoute(world.Catalog, now).source, now) // Reported if it comes to routing.
	}
	return a.applySilence(world, now)
}

// IsCovered reports whether a silence matches the alert, whatever its state.
func (a *Alert) IsCovered(world World, now time.Time) bool {
	return a.longestSilence(world, now).ID != ""
}

// longestSilence returns the matching silence that ends last, or the zero one.
func (a *Alert) longestSilence(world World, now time.Time) (longest Silence) {
	for _, silence := range world.Silences {
		// A group is silenced through its members.
		if !a.Group.Leads && silence.To.After(longest.To) && silence.Covers(a.Content, a.Application, now) {
			longest = silence
		}
	}
	return longest
}

func (a *Alert) applySilence(world World, now time.Time) bool {
	longest := a.longestSilence(world, now)
	if longest.ID == "" {
		return false
	}
	if a.State != Silenced || a.Silencing.Over || a.Silencing.Silence != longest.ID {
		a.State, a.Silencing = Silenced, Silencing{Silence: longest.ID, Until: longest.To, ResultTimeout: a.Silencing.ResultTimeout}
		a.record(now, EntrySilenced, "No page and no reaction until %s: %s silenced %s (silence %s)", longest.To.Format(time.RFC3339), longest.By, longest.Terms(), longest.ID)
		a.stop("silenced", now)
	}
	return true
}

// HoldReaction records whether a SILENCED alert has a reaction waiting. every is the
// interval of its check, and checkTime the longest that a run takes.
func (a *Alert) HoldReaction(held bool, every, checkTime time.Duration) {
	a.Silencing.ResultTimeout = 0
	if held {
		a.Silencing.ResultTimeout = min(every, silencedRecheck) + checkTime + reportWithin
	}
}

// SilenceIsOver reports that nothing covers a SILENCED alert any more.
func (a *Alert) SilenceIsOver(world World, now time.Time) bool {
	silenced := a.applySilence(world, now)
	if silenced {
		return false
	}
	if !a.Silencing.Over {
		a.Silencing.Over, a.Silencing.Until = true, times.Earlier(a.Silencing.Until, now)
		a.record(now, EntrySilenced, "The silence no longer covers it")
	}
	return true
}

func (a *Alert) wakeSilenced(world World, now time.Time) {
	over := a.SilenceIsOver(world, now)
	switch {
	case !over, a.Silencing.deadline().After(now):
	case a.Silencing.ResultTimeout > 0:
		a.GiveUpRepair(fmt.Sprintf("No result of the check has arrived within %s of the silence's end, so its reaction was not run", catalog.Duration(a.Silencing.ResultTimeout)), world, now)
	default:
		a.Route(world, now)
	}
}

// ReviewSilence applies the current silences to the alert, and reports whether it changed.
func (a *Alert) ReviewSilence(world World, now time.Time) bool {
	if a.State == Silenced {
		a.wakeSilenced(world, now)
	} else {
		a.Silence(world, now)
	}
	return a.HasNewEntries()
}
