package alert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/text"
)

// These bound what a catalog full of failing expressions can add to a
// timeline in one step.
const (
	maxMistakes     = 3
	maxMistakeBytes = 600
)

// reroutedFor is how long after its last report an UNROUTED alert is routed by new definitions.
const reroutedFor = 24 * time.Hour

// World is what the rules know beside the alert.
type World struct {
	// Catalog is the current revision, numbered Revision.
	Catalog  *catalog.Catalog
	Revision int
	// Own is the alert's own revision. It is needed only when LostItsStage.
	Own *catalog.Catalog
	// Fallback is mailed when a whole chain reaches nobody.
	Fallback string
	// Silences are in force or planned.
	Silences []Silence
	// Causes is nil if there is no InhibitRule.
	Causes Causes
	// Overrides returns those of a schedule.
	Overrides func(schedule string) []oncall.Override
	// Profile returns a user with what they have set themselves. It is nil if there are no profiles.
	Profile func(user string) *catalog.User
	// UpSince returns when the engine last came back from being down. It is nil if it never was.
	UpSince func() time.Time
}

// A route is where an alert would go now.
type route struct {
	// path is zero if there is no source.
	source *catalog.Source
	path   catalog.Path
	stage  *catalog.Escalation
	// whyNot is empty if it leads to a stage. Then cause is too, as it is if the
	// definitions ask for no page.
	whyNot, cause string
	// toFallback is for Rouse's own alerts, which must not depend on a source, and for those
	// that a faulty route might have taken.
	toFallback bool
	mistakes   []error
}

func (r route) leadsAnywhere() bool { return r.stage != nil || r.toFallback }

func (r route) miss(alertType catalog.SourceType) Miss {
	m := Miss{Cause: r.cause, Summary: fmt.Sprintf("Alerts of type %s reach nobody: %s", alertType, r.whyNot), Unrouted: true}
	if r.cause == noSourceCause(alertType) {
		m.Summary = fmt.Sprintf("Alerts of type %s reach nobody: there is no AlertSource of that type", alertType)
	} else if alertType == catalog.SourceAdhoc {
		m.Summary = "Alerts reach nobody: " + r.whyNot
	}
	if len(r.mistakes) > 0 {
		m.Mistake = text.Cut(r.mistakes[0].Error(), maxMistakeBytes)
	}
	return m
}

func noSourceCause(alertType catalog.SourceType) string { return "unrouted/type/" + string(alertType) }

// Route starts the escalation at the first stage of the alert's assignee or its source, or
// keeps the alert as UNROUTED with the reason. A reaction that a silence held back comes first.
func (a *Alert) Route(world World, now time.Time) { a.route(a.State == Silenced, world, now) }

// ReactOrRoute is Route for a report that has just come, which may start its source's reaction.
func (a *Alert) ReactOrRoute(world World, now time.Time) { a.route(true, world, now) }

func (a *Alert) route(mayReact bool, world World, now time.Time) {
	r := a.findRoute(world.Catalog, now)
	if err := a.takeRoute(r, now); err != nil {
		r.mistakes = append(r.mistakes, fmt.Errorf("the message of %s failed, so the summary is used: %w", r.source.Ref(), err))
	}
	silenced := a.applySilence(world, now)
	if silenced {
		return
	}
	if mayReact && a.isOwedReaction(r.path) {
		waits := a.awaitReaction(r.path, now)
		if waits {
			return
		}
	}
	a.Chain.Cause = r.cause
	if r.cause != "" {
		a.misses = append(a.misses, r.miss(a.Type))
	}
	if a.State == Unrouted && !r.leadsAnywhere() && r.whyNot == a.Reason {
		return
	}
	a.recordMistakes(r.mistakes, now)
	switch {
	case r.leadsAnywhere():
		a.reopen(now)
		a.start(r, world, now)
	case r.cause == "" && (a.State == Open || a.State == Acknowledged), a.State == Open && (a.Group.In || a.HasPending() || !a.HasStoppedPaging()):
		// New trouble that is missed becomes UNROUTED instead, for a later route to take, unless a page is yet to come.
		a.record(now, EntryUnrouted, "Not routed afresh: %s", r.whyNot)
		if r.cause != "" {
			a.countOnlyPagesToCome()
		}
	default:
		a.State, a.Reason = Unrouted, r.whyNot
		a.record(now, EntryUnrouted, "Nobody is paged: %s", r.whyNot)
	}
}

func (a *Alert) start(r route, world World, now time.Time) {
	a.Peak = a.Severity
	if r.toFallback {
		a.placement = a.fallbackPlacement(r, now)
		a.Chain.Stage, a.Chain.Next, a.Chain.NextAt = "", "", time.Time{}
		if a.placement.Key != "" {
			a.stop("in a group", now)
			return
		}
		a.PageFallback(strings.ToUpper(r.whyNot[:1])+r.whyNot[1:], world, now)
		a.pageOtherResponders(r.path, world, now)
		return
	}
	a.placement = a.findPlacement(r, now)
	if a.placement.Key == "" {
		a.enterStage(r.stage, world, now)
		a.pageOtherResponders(r.path, world, now)
	} else {
		a.stop("in a group", now)
	}
}

// Routable reports whether the alert has paged, or would if it were routed now.
func (a *Alert) Routable(definitions *catalog.Catalog, now time.Time) bool {
	return !a.PagedAt.IsZero() || a.findRoute(definitions, now).leadsAnywhere()
}

// GainsRoute reports whether new definitions route an UNROUTED alert that was reported in
// the last day. One that they would have kept quiet at that time stays so.
func (a *Alert) GainsRoute(definitions *catalog.Catalog, now time.Time) bool {
	if a.State != Unrouted || a.Group.Leads || now.Sub(a.LastSeenAt) > reroutedFor || !a.findRoute(definitions, now).leadsAnywhere() {
		return false
	}
	return !a.QuietOnPurpose() || a.findRoute(definitions, a.LastSeenAt).leadsAnywhere()
}

// IsStillMissed reports an alert of the last day that was missed, and that new definitions would miss too.
func (a *Alert) IsStillMissed(definitions *catalog.Catalog, now time.Time) bool {
	return a.State == Unrouted && a.Chain.Cause != "" && now.Sub(a.LastSeenAt) <= reroutedFor && a.WouldBeMissed(definitions, a.LastSeenAt)
}

// QuietOnPurpose reports an alert that is UNROUTED because the definitions asked for no page.
func (a *Alert) QuietOnPurpose() bool { return a.State == Unrouted && a.Chain.Cause == "" }

// WouldBeMissed reports whether the definitions give the alert no route without asking for that.
func (a *Alert) WouldBeMissed(definitions *catalog.Catalog, now time.Time) bool {
	return a.findRoute(definitions, now).cause != ""
}

func (a *Alert) findRoute(definitions *catalog.Catalog, now time.Time) route {
	r := a.findOwnRoute(definitions, now)
	if assigned := a.assignedStages(definitions); len(assigned) > 0 {
		r.stage, r.whyNot, r.cause, r.toFallback = definitions.Stage(assigned[0]), "", "", false
	}
	return r
}

// findOwnRoute takes no account of an assignment.
func (a *Alert) findOwnRoute(definitions *catalog.Catalog, now time.Time) route {
	r := a.findSource(definitions, now)
	if r.source != nil {
		a.findStage(&r, definitions, now)
	}
	if r.stage != nil {
		r.whyNot, r.cause = "", ""
	} else if own := a.Type == catalog.SourceServer || a.Type == catalog.SourceSystem; own && (r.source == nil || r.cause != "") {
		r.toFallback, r.cause = true, ""
	}
	return r
}

func (a *Alert) findSource(definitions *catalog.Catalog, now time.Time) (r route) {
	if a.Type == catalog.SourceAdhoc && a.Source == "" && a.Assignee != "" {
		// Someone was paged by hand. This route counts only once they are deleted.
		return route{whyNot: a.Assignee + " no longer exists", toFallback: true}
	}
	if a.Type == catalog.SourceAdhoc || a.ByName || a.Group.Leads && a.Source != "" {
		r.source = definitions.Source(a.Source)
		if r.source == nil {
			missing := catalog.Ref{Kind: catalog.KindSource, Name: a.Source}
			r.whyNot, r.cause = fmt.Sprintf("%s does not exist%s", missing, definitions.SuggestCase(missing)), "unrouted/missing/"+a.Source
		}
		return r
	}
	r.source, r.mistakes = definitions.MatchSource(a.Type, a.asReported().Variables(now))
	if r.source != nil && len(r.mistakes) == 0 {
		return r
	}
	r.whyNot = fmt.Sprintf("no AlertSource of type %s matches it", a.Type)
	if failed, ok := errors.AsType[*catalog.WhenError](errors.Join(r.mistakes...)); ok {
		// The source that was passed over might have paged.
		r.whyNot, r.cause = fmt.Sprintf("the when of %s fails", failed.Source), "unrouted/when/"+failed.Source.Name
	} else if len(definitions.SourcesOf(a.Type)) == 0 {
		r.cause = noSourceCause(a.Type)
	}
	return r
}

func (a *Alert) findStage(r *route, definitions *catalog.Catalog, now time.Time) {
	var skipped []error
	r.path, skipped = definitions.PathOf(r.source, a.asReported().Variables(now))
	r.mistakes = append(r.mistakes, skipped...)
	var err error
	r.stage, err = definitions.StageOf(r.path, a.variablesOn(r.path, now))
	if err != nil {
		r.mistakes = append(r.mistakes, err)
	}
	if r.stage != nil || r.cause != "" {
		return
	}
	r.whyNot = fmt.Sprintf("%s has no escalation", r.path)
	switch {
	case r.path.Asked:
		r.whyNot, r.toFallback = r.whyNot+", and the alert's responders lead to none", true
	case slices.ContainsFunc(skipped, isFailedWhen):
		r.whyNot, r.toFallback = r.whyNot+", and a route whose when fails might have taken the alert", true
	case err != nil:
		r.whyNot, r.cause = r.whyNot+", and its escalationExpression fails", "unrouted/expression/"+r.source.Name
	case r.path.Leads():
		r.whyNot += ", and its escalationExpression names none"
	case r.path.Route == 0 && r.source.Pages():
		r.whyNot, r.cause = r.whyNot+", and none of its routes matches", "unrouted/routes/"+r.source.Name
	}
}

func isFailedWhen(err error) bool {
	_, ofResponders := errors.AsType[*catalog.UnknownResponderError](err)
	return !ofResponders
}

// takeSource copies what a source gives its alerts, and returns the error of a
// message that fails.
func (a *Alert) takeSource(source *catalog.Source, now time.Time) error {
	a.Message = ""
	if source == nil {
		return nil
	}
	a.Source = source.Name
	if a.Team == "" && a.Assignee == "" {
		a.Application = cmp.Or(source.Application, a.Application)
	}
	if a.Question.Step == "" && a.Question.Reply == "" {
		a.Question.Replies = nil
		for _, reply := range source.Replies {
			a.Question.Replies = append(a.Question.Replies, reply.Name)
		}
	}
	message, err := source.Message.Render(a.Variables(now))
	if err == nil {
		a.Message = text.CutChars(strings.TrimSpace(message), text.MaxSummaryChars)
	}
	return err
}

func (a *Alert) recordMistakes(mistakes []error, now time.Time) {
	for _, mistake := range mistakes[:min(len(mistakes), maxMistakes)] {
		a.record(now, EntryError, "%s", text.Cut(mistake.Error(), maxMistakeBytes))
	}
}
