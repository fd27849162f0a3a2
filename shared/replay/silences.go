package replay

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
	"rouse/shared/times"
)

// silencesOf puts together the silences with matches, from what the alerts that they held say. The
// engine forgets a silence a day after its end. The alerts are the oldest first.
func silencesOf(alerts []protocol.PastAlert) []*alert.Silence {
	type identity struct{ id, terms string }
	var all []*alert.Silence
	known, lastHeld := map[identity]*alert.Silence{}, map[*alert.Silence]time.Time{}
	for i := range alerts {
		for _, seen := range alerts[i].Silences {
			if seen.Terms == "" {
				continue
			}
			told := &alert.Silence{ID: seen.ID, Match: matchOf(seen.Terms, &alerts[i]), Extended: true, From: seen.From, To: seen.To}
			id := identity{seen.ID, told.Terms()}
			if known[id] == nil {
				known[id], all = told, append(all, told)
			}
			s := known[id]
			s.From, s.To, lastHeld[s] = times.Earlier(s.From, seen.From), endOf(s.To, seen.To), times.Later(lastHeld[s], seen.From)
			if !slices.Contains(s.Applications, alerts[i].Application) {
				s.Applications = append(s.Applications, alerts[i].Application)
			}
		}
	}
	for _, s := range all {
		narrow(s, lastHeld[s], alerts)
	}
	return all
}

// endOf chooses between two accounts of a silence's end. An alert can leave one that goes on, so the
// later counts, unless that is only the same time rounded up.
func endOf(a, b time.Time) time.Time {
	if a.Sub(b).Abs() < time.Second {
		return times.Earlier(a, b)
	}
	return times.Later(a, b)
}

// narrow learns from the alerts that fit a silence and paged all the same. One of another application
// shows that the silence did not reach everywhere, and one of its own that it was ended early.
func narrow(s *alert.Silence, lastHeld time.Time, alerts []protocol.PastAlert) {
	seenIn, limited := s.Applications, false
	s.Applications = nil
	first := sort.Search(len(alerts), func(i int) bool { return alerts[i].RaisedAt.After(s.From) })
	for i := first; i < len(alerts) && alerts[i].RaisedAt.Before(s.To); i++ {
		a := &alerts[i]
		if !a.Paged || len(a.Silences) > 0 || !s.Fits(&alert.Alert{Content: stored(a), Team: a.Team}) {
			continue
		}
		if !slices.Contains(seenIn, a.Application) {
			limited = true
		} else if a.RaisedAt.After(lastHeld) {
			s.To = a.RaisedAt
		}
	}
	if limited {
		s.Applications = seenIn
	}
}

// matchOf narrows each * to the alert's own value. A timeline has * for a match that leaves alerts out, too.
func matchOf(terms string, a *protocol.PastAlert) map[string]string {
	match := parseTerms(terms)
	for name, glob := range match {
		if glob == "*" {
			match[name] = catalog.GlobOf(stored(a).Variables(time.Time{}).Value(name))
		}
	}
	return match
}

var termStart = regexp.MustCompile(`(?:^| )((?:source|server|check|key|severity|labels\.[^=]+?)!?)=`)

// parseTerms reads what Silence.Terms writes.
func parseTerms(terms string) map[string]string {
	match, starts := map[string]string{}, termStart.FindAllStringSubmatchIndex(terms, -1)
	for i, at := range starts {
		end := len(terms)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		match[terms[at[2]:at[3]]] = strings.TrimSpace(terms[at[1]:end])
	}
	return match
}
