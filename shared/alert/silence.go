package alert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/times"
)

const (
	longestSilence = 366 * 24 * time.Hour
	// silencedRecheck is how often a check is run while a silence holds its reaction back,
	// so that the reaction starts soon after the silence ends.
	silencedRecheck = 30 * time.Second
	// maxOtherSilences keeps an alert small under any number of windows.
	maxOtherSilences = 200
)

// A Silence stops the pages and reactions of the alerts that it matches, from
// From until To.
type Silence struct {
	ID string `json:"id"`
	// Match holds a glob for source, server, check, key, severity or labels.NAME. All
	// must hold.
	Match map[string]string `json:"match"`
	// Extended says that commas separate globs, and that a name which ends in ! is negated.
	// Silences of storage formats 1 and 2 lack it, and take both literally.
	Extended bool `json:"extended,omitzero"`
	// Alert is the id of the one alert that is silenced in place of a Match, or with
	// Group of the one group.
	Alert string `json:"alert,omitzero"`
	Group bool   `json:"group,omitzero"`
	// Applications, unless empty, are the only ones that its author may silence.
	Applications []string  `json:"applications,omitzero"`
	From         time.Time `json:"from"`
	To           time.Time `json:"to"`
	By           string    `json:"by"`
	Comment      string    `json:"comment,omitzero"`
	// Window names the maintenance window of which it is an occurrence. Those are never stored.
	Window string `json:"-"`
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

// InForce reports whether the silence has begun and has not ended.
func (s Silence) InForce(now time.Time) bool { return !now.Before(s.From) && now.Before(s.To) }

// Reaches reports whether the silence applies in an application.
func (s Silence) Reaches(application string) bool {
	return len(s.Applications) == 0 || slices.Contains(s.Applications, application)
}

// Covers reports whether the silence is in force, and has matches that the content fits.
func (s Silence) Covers(content Content, application string, now time.Time) bool {
	return s.InForce(now) && s.fitsContent(content, application)
}

// Fits reports whether the silence is about the alert, whatever the time and the alert's state.
// A group is silenced through its members.
func (s Silence) Fits(a *Alert) bool {
	switch {
	case a.Group.Leads:
		return false
	case s.Alert != "":
		assignedAlone := a.Assignee != "" && a.Assignment.Group == ""
		return s.Reaches(a.Application) && (s.Alert == a.ID || s.Alert == a.Group.ID && !assignedAlone)
	case a.isPageByHand():
		return false // Whoever pages someone by name means to wake them.
	}
	return s.fitsContent(s.contentOf(a), a.Application)
}

// A Silencing is an alert's time under a silence.
type Silencing struct {
	// Silence is the one that ends last, and Others are the rest that covered it when last looked at.
	Silence string    `json:"silence"`
	Others  []string  `json:"others,omitzero"`
	Until   time.Time `json:"until"`
	// Hold is set if it is a cause that holds the alert back. Silence then names the rule.
	Hold Hold `json:"hold,omitzero"`
	// Over says that no silence has covered the alert since Until.
	Over bool `json:"over,omitzero"`
	// Unforeseen says that it is a window which opened after the alert was acknowledged.
	Unforeseen bool `json:"unforeseen,omitzero"`
	// ResultTimeout is how long the alert then waits for a fresh result, if a reaction was
	// held back. A service that was stopped on purpose may have been started again.
	ResultTimeout time.Duration `json:"patience,omitzero"`
}

// Silences returns the ids of all that hold the alert. Some may have ended since.
func (s Silencing) Silences() []string { return append([]string{s.Silence}, s.Others...) }

// follows reports whether it is up to date with the silence, which may be the zero one. One
// keeps its id when it is extended, and so does a window when its hours change.
func (s Silencing) follows(silence Silence) bool {
	return s.Silence == silence.ID && (silence.ID == "" || s.Until.Equal(silence.To))
}

func (s Silencing) deadline() time.Time {
	if s.Over {
		return s.Until.Add(s.ResultTimeout)
	}
	return s.Until
}

// Silence makes the alert SILENCED if a silence covers it or a cause holds it back, and reports
// whether one does. It leaves alone what someone has answered, or a reaction is working on.
func (a *Alert) Silence(world World, now time.Time) bool {
	if a.isAttended() || len(world.Silences) == 0 && world.Causes == nil && a.HeldBy().Cause == "" {
		return false
	}
	a.EnsureSource(world.Catalog, now)
	return a.applySilence(world, now)
}

func (a *Alert) isAttended() bool {
	return a.State == Acknowledged || a.State == Resolved || a.State == Repairing && !a.Repair.Unstarted()
}

// EnsureSource gives an alert that has yet to be routed the source, application and severity
// that a silence may match.
func (a *Alert) EnsureSource(definitions *catalog.Catalog, now time.Time) {
	if a.Source == "" {
		_ = a.takeRoute(a.findRoute(definitions, now), now) // Reported if it comes to routing.
	}
}

// IsCovered reports whether a silence matches the alert or a cause holds it back, whatever its state.
func (a *Alert) IsCovered(world World, now time.Time) bool {
	return a.longestSilence(world, now).ID != "" || a.findInhibition(world, now).Cause != ""
}

// longestSilence returns the matching silence that ends last, or the zero one.
func (a *Alert) longestSilence(world World, now time.Time) (longest Silence) {
	for _, silence := range world.Silences {
		if silence.To.After(longest.To) && silence.InForce(now) && silence.Fits(a) {
			longest = silence
		}
	}
	return longest
}

// otherSilences returns the ids of the matching silences, but for one.
func (a *Alert) otherSilences(except string, world World, now time.Time) (ids []string) {
	for _, silence := range world.Silences {
		if len(ids) < maxOtherSilences && silence.ID != except && silence.InForce(now) && silence.Fits(a) {
			ids = append(ids, silence.ID)
		}
	}
	return ids
}

func (a *Alert) applySilence(world World, now time.Time) bool {
	longest := a.longestSilence(world, now)
	if longest.ID == "" {
		return a.applyInhibition(world, now)
	}
	if a.State != Silenced || a.Silencing.Over || !a.Silencing.follows(longest) {
		a.State, a.Silencing = Silenced, Silencing{Silence: longest.ID, Until: longest.To, ResultTimeout: a.Silencing.ResultTimeout}
		a.record(now, EntrySilenced, "No page and no reaction until %s: %s silenced %s (silence %s)", longest.To.Format(time.RFC3339), longest.By, longest.termsAbout(longest.contentOf(a)), longest.ID)
		a.stop("silenced", now)
	}
	a.Silencing.Others = a.otherSilences(longest.ID, world, now)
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
		if a.Silencing.Hold.Cause != "" {
			a.record(now, EntrySilenced, "It is no longer held back")
		} else {
			a.record(now, EntrySilenced, "The silence no longer covers it")
		}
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

// NeedsSilenceReview reports whether ReviewSilence may change the alert. It is cheap, as it
// is asked of every alert.
func (a *Alert) NeedsSilenceReview(world World, now time.Time) bool {
	a.EnsureSource(world.Catalog, now)
	longest := a.longestSilence(world, now)
	switch {
	case a.listingIsOutdated(world):
		return true
	case a.State == Acknowledged:
	case a.State != Silenced, a.Silencing.Over:
		return !a.isAttended() && a.IsCovered(world, now)
	case longest.ID == "":
		return !a.followsInhibition(a.findInhibition(world, now), now)
	case slices.ContainsFunc(a.otherSilences(longest.ID, world, now), func(id string) bool { return !slices.Contains(a.Silencing.Others, id) }):
		return true
	}
	return !a.Silencing.follows(longest)
}

// ReviewSilence applies the current silences to the alert, and reports whether it changed.
func (a *Alert) ReviewSilence(world World, now time.Time) bool {
	others := a.Silencing.Others
	switch a.State {
	case Silenced:
		a.wakeSilenced(world, now)
	case Acknowledged:
		a.watchSilence(world, now)
	default:
		a.Silence(world, now)
	}
	return a.HasNewEntries() || !slices.Equal(others, a.Silencing.Others) || a.listingIsOutdated(world)
}
