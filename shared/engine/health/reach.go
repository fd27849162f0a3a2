package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/silences"
	"rouse/shared/notify"
	"rouse/shared/oncall"
	"rouse/shared/store"
	"rouse/shared/text"
)

const (
	blackoutsListed = 10
	namedPerLine    = 3
	// A catalog of more than smallCatalog definitions is surveyed for the overview once in surveyEvery.
	smallCatalog = 200
	surveyEvery  = time.Minute
)

// A survey is what the definitions, overrides and silences say of whether sources reach people.
// It is the same for every caller.
type survey struct {
	weaknesses []oncall.Weakness
	blackouts  []alert.Blackout
	// These say that the search for gaps, or for blackouts, stopped early.
	gapsCut, blackoutsCut bool
	schedules             int
}

func takeSurvey(t *records.Tx) (survey, error) {
	current, err := t.Catalog()
	if err != nil {
		return survey{}, err
	}
	definitions := profiles.AllReachable(t, current.Catalog)
	outlook := oncall.NewOutlook(definitions, nil, t.Now)
	s := survey{weaknesses: outlook.Weaknesses(), schedules: len(current.OfKind(catalog.KindSchedule))}
	// An override opens no gap, so they are read only if there is one to fill.
	if len(s.weaknesses) > 0 {
		overrides, err := schedules.AllOverrides(t.Ctx, t.DB)
		if err != nil {
			return survey{}, err
		}
		outlook = oncall.NewOutlook(definitions, overrides, t.Now)
		s.weaknesses = outlook.Weaknesses()
	}
	all, err := silences.Load(t)
	blackouts, complete := alert.Blackouts(all, current.Catalog, t.Now)
	s.blackouts, s.gapsCut, s.blackoutsCut = blackouts, outlook.Exhausted(), !complete
	return s, err
}

// A surveyCache spares a page that refreshes the survey of a large catalog.
type surveyCache struct {
	mu     sync.Mutex
	survey survey
	// at is when it was taken, and head the version then of the head, which a change of the
	// catalog or of the silences writes.
	at   time.Time
	head store.Version
}

func (c *surveyCache) get(t *records.Tx) (survey, error) {
	current, err := t.Catalog()
	if err != nil {
		return survey{}, err
	}
	if current.Len() <= smallCatalog {
		return takeSurvey(t)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	head := t.Stored(records.HeadKey()).Version
	if head == c.head && t.Now.Sub(c.at).Abs() < surveyEvery {
		return c.survey, nil
	}
	fresh, err := takeSurvey(t)
	if err == nil {
		c.survey, c.at, c.head = fresh, t.Now, head
	}
	return fresh, err
}

func (svc *Service) examineReach(ctx context.Context, caller access.Caller) []notify.Finding {
	t := svc.db.Begin(ctx)
	s, err := takeSurvey(t)
	if err != nil {
		return []notify.Finding{notify.NewFinding("on-call cover", err, "")}
	}
	return append(s.coverFindings(caller), s.silenceFindings(caller, t.Now)...)
}

// coverFindings name the hours at which a source would reach no person, or a schedule has nobody.
func (s survey) coverFindings(caller access.Caller) (findings []notify.Finding) {
	const cover = "on-call cover"
	hidden := func(definition catalog.Definition) bool { return !caller.MayView(definition) }
	for _, kind := range []struct {
		grade             oncall.Grade
		verdict           notify.Verdict
		subject, ofHidden string
	}{
		{oncall.Unreached, notify.Failing, cover, "a source that you may not view would reach nobody at some hours"},
		{oncall.Uncovered, notify.Warning, cover, "a source or a schedule that you may not view has a gap"},
		{oncall.Unexamined, notify.Warning, "routes", "a source that you may not view was not examined in full"},
	} {
		lines := oncall.Describe(s.weaknesses, kind.grade, caller.MayView)
		if len(oncall.Describe(s.weaknesses, kind.grade, hidden)) > 0 {
			lines = append(lines, kind.ofHidden)
		}
		for _, line := range lines {
			findings = append(findings, notify.Finding{Subject: kind.subject, Verdict: kind.verdict, Detail: line})
		}
	}
	if s.gapsCut {
		findings = append(findings, notify.Finding{Subject: cover, Verdict: notify.Warning, Detail: oncall.Incomplete})
	}
	if s.schedules > 0 && !slices.ContainsFunc(findings, func(f notify.Finding) bool { return f.Subject == cover }) {
		findings = append(findings, notify.NewFinding(cover, nil, "has no gap in the next 90 days, with the overrides counted"))
	}
	return findings
}

func (s survey) silenceFindings(caller access.Caller, now time.Time) (findings []notify.Finding) {
	const subject = "silences"
	for _, ifLabelled := range []bool{false, true} {
		verdict := notify.Failing
		if ifLabelled {
			verdict = notify.Warning
		}
		lines, hidden := s.describeBlackouts(caller, ifLabelled, now)
		if hidden {
			lines = append(lines, "critical alerts of a source that you may not view are silenced for more than a day")
		}
		for _, line := range lines[:min(len(lines), blackoutsListed)] {
			findings = append(findings, notify.Finding{Subject: subject, Verdict: verdict, Detail: line})
		}
		findings = append(findings, unlisted(subject, verdict, len(lines)-blackoutsListed)...)
	}
	if s.blackoutsCut {
		findings = append(findings, notify.Finding{Subject: subject, Verdict: notify.Warning, Detail: "there are too many checks to try the silences on each; those of a source may all be silenced"})
	}
	if len(findings) == 0 {
		findings = append(findings, notify.NewFinding(subject, nil, "none covers a whole source for more than a day"))
	}
	return findings
}

// describeBlackouts gives a line to the sources that share their silences. It also reports
// whether there are others, which the caller may not view.
func (s survey) describeBlackouts(caller access.Caller, ifLabelled bool, now time.Time) (lines []string, hidden bool) {
	sources := map[string][]string{}
	for _, b := range s.blackouts {
		switch {
		case b.IfLabelled != ifLabelled:
		case caller.MayView(b.Source):
			when := "until " + b.To.Format(time.RFC3339)
			if b.From.After(now) {
				when = "from " + b.From.Format(time.RFC3339) + " " + when
			}
			when += " (silence " + text.JoinAtMost(b.Silences, namedPerLine, ", ") + ")"
			sources[when] = append(sources[when], b.Source.Name)
		default:
			hidden = true
		}
	}
	which := "every critical alert"
	if ifLabelled {
		which = "if it has the labels that are matched, every critical alert"
	}
	for _, when := range slices.Sorted(maps.Keys(sources)) {
		lines = append(lines, fmt.Sprintf("%s of %s %s is silenced for more than a day, %s", which, catalog.KindSource, text.JoinAtMost(sources[when], namedPerLine, ", "), when))
	}
	return lines, hidden
}
