package alert

import (
	"cmp"
	"fmt"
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
	// Overrides returns those of a schedule.
	Overrides func(schedule string) []oncall.Override
}

// A route is where an alert would go now.
type route struct {
	source *catalog.Source
	stage  *catalog.Escalation
	// toFallback is for Rouse's own alerts, which must not depend on a source.
	toFallback bool
	// whyNot is empty if it leads anywhere.
	whyNot   string
	mistakes []error
}

// Route starts the escalation at the first stage of the alert's source, or
// keeps the alert as UNROUTED with the reason.
func (a *Alert) Route(world World, now time.Time) {
	r := a.findRoute(world.Catalog, now)
	if err := a.takeSource(r.source, now); err != nil {
		r.mistakes = append(r.mistakes, fmt.Errorf("the message of %s failed, so the summary is used: %w", r.source.Ref(), err))
	}
	silenced := a.applySilence(world, now)
	if silenced || a.State == Unrouted && r.whyNot == a.Reason {
		return
	}
	a.recordMistakes(r.mistakes, now)
	switch {
	case r.whyNot == "":
		a.reopen(now)
		a.start(r, world, now)
	case a.State == Open || a.State == Acknowledged:
		a.record(now, EntryUnrouted, "Not routed afresh: %s", r.whyNot)
	default:
		a.State, a.Reason = Unrouted, r.whyNot
		a.record(now, EntryUnrouted, "Nobody is paged: %s", r.whyNot)
	}
}

func (a *Alert) start(r route, world World, now time.Time) {
	a.placement, a.Peak = a.findPlacement(r, now), a.Severity
	switch {
	case r.toFallback:
		a.PageFallback(fmt.Sprintf("No AlertSource of type %s matches it", a.Type), world, now)
	case a.placement.Key == "":
		a.enterStage(r.stage, world, now)
	default:
		a.stop("in a group", now)
	}
}

// Routable reports whether the alert has paged, or would if it were routed now.
func (a *Alert) Routable(definitions *catalog.Catalog, now time.Time) bool {
	return !a.PagedAt.IsZero() || a.findRoute(definitions, now).whyNot == ""
}

func (a *Alert) findRoute(definitions *catalog.Catalog, now time.Time) (r route) {
	variables := a.Variables(now)
	byName := a.Type == catalog.SourceAdhoc || a.ByName || a.Group.Leads
	if byName {
		r.source = definitions.Source(a.Source)
	} else {
		r.source, r.mistakes = definitions.MatchSource(a.Type, variables)
	}
	switch {
	case r.source != nil:
	case byName:
		missing := catalog.Ref{Kind: catalog.KindSource, Name: a.Source}
		r.whyNot = fmt.Sprintf("%s does not exist%s", missing, definitions.SuggestCase(missing))
		return r
	case a.Type == catalog.SourceServer || a.Type == catalog.SourceSystem:
		r.toFallback = true
		return r
	default:
		r.whyNot = fmt.Sprintf("no AlertSource of type %s matches it", a.Type)
		return r
	}
	variables.Source = r.source.Name
	var expressionErr error
	r.stage, expressionErr = definitions.FirstStage(r.source, variables)
	if expressionErr != nil {
		r.mistakes = append(r.mistakes, expressionErr)
	}
	if r.stage == nil {
		r.whyNot = fmt.Sprintf("%s has no escalation", r.source.Ref())
		if !r.source.EscalationExpression.IsZero() {
			r.whyNot += ", and its escalationExpression names none"
		}
	}
	return r
}

// takeSource copies what a source gives its alerts, and returns the error of a
// message that fails.
func (a *Alert) takeSource(source *catalog.Source, now time.Time) error {
	a.Message = ""
	if source == nil {
		return nil
	}
	a.Source, a.Application = source.Name, cmp.Or(source.Application, a.Application)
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
