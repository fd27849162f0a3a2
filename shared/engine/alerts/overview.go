package alerts

import (
	"context"
	"slices"
	"sync"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silences"
)

// An Overview sums up the unresolved alerts that a caller may view.
type Overview struct {
	// Unanswered wait for a person, and InProgress are being seen to. In both, a group
	// stands for its members.
	Unanswered, InProgress Card
	// Mine and MineInProgress are the parts of those two that are the caller's, as Owners has it.
	Mine, MineInProgress Card
	// Failing are the alerts of checks.
	Failing            Card
	Unrouted, Silenced Card
	// SilenceInForce says that a silence reaches the caller's applications, whether or not the
	// caller may view it.
	SilenceInForce bool
}

// A Card has the worst of some alerts, and the number of them all.
type Card struct {
	Alerts []*alert.Alert
	Total  alertindex.Total
}

// CardRows say how many alerts an Overview has in each of its cards that list any.
// If Mine is 0, the caller's two cards are left empty.
type CardRows struct{ Unanswered, InProgress, Failing, Mine int }

// maxUndecided is how many alerts a card reads because their ranks do not say whose they are.
const maxUndecided = 100

// A cardFiller fills a card from the entries of the index.
type cardFiller struct {
	card   *Card
	rows   int
	filter alertindex.Filter
	// worst are the worst entries so far, worst first.
	worst []alertindex.Entry
	// undecided may be those of the filter's person.
	undecided []alertindex.Entry
}

// Overview goes through the index once, and reads only the alerts that it returns.
func (svc *Service) Overview(ctx context.Context, caller access.Caller, rows CardRows) (Overview, error) {
	var o Overview
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return o, err
	}
	filter := func(keep func(alertindex.Entry) bool, states ...alert.State) alertindex.Filter {
		return alertindex.Filter{States: states, Grouping: alertindex.GroupsAndMembers, Viewer: &caller, Keep: keep}
	}
	waits := func(e alertindex.Entry) bool { return !e.IsMember && e.Waits }
	inProgress := func(e alertindex.Entry) bool { return !e.IsMember && !e.Waits }
	ofCheck := func(e alertindex.Entry) bool { return !e.IsGroup && e.Type == catalog.SourceCheck }
	notGroup := func(e alertindex.Entry) bool { return !e.IsGroup }
	states := alertindex.Unresolved()
	fillers := []*cardFiller{
		{card: &o.Unanswered, rows: rows.Unanswered, filter: filter(waits, alert.Open, alert.Unrouted, alert.Acknowledged)},
		{card: &o.InProgress, rows: rows.InProgress, filter: filter(inProgress, alert.Repairing, alert.Acknowledged)},
		{card: &o.Failing, rows: rows.Failing, filter: filter(ofCheck, states...)},
		{card: &o.Unrouted, filter: filter(notGroup, alert.Unrouted)},
		{card: &o.Silenced, filter: filter(notGroup, alert.Silenced)},
	}
	if rows.Mine > 0 && caller.Kind == catalog.KindUser {
		own, err := svc.OwnedBy(ctx, caller, alertindex.Filter{Grouping: alertindex.Groups}, Owners{Mine: true})
		if err != nil {
			return o, err
		}
		unanswered, seenTo := fillers[0].filter, fillers[1].filter
		unanswered.Mine, seenTo.Mine = own.Mine, own.Mine
		fillers = append(fillers, &cardFiller{card: &o.Mine, rows: rows.Mine, filter: unanswered}, &cardFiller{card: &o.MineInProgress, rows: rows.Mine, filter: seenTo})
	}
	var filling sync.Mutex
	// Each state has bounds of its own, so that no number of silenced alerts hides an open one.
	err := records.Each(ctx, states, func(ctx context.Context, state alert.State) error {
		concerned := slices.DeleteFunc(slices.Clone(fillers), func(f *cardFiller) bool { return !slices.Contains(f.filter.States, state) })
		complete, err := alertindex.Visit(ctx, svc.db, filter(nil, state), alertindex.Worst, func(e alertindex.Entry) bool {
			filling.Lock()
			defer filling.Unlock()
			for _, f := range concerned {
				f.consider(&e)
			}
			return true
		})
		filling.Lock()
		defer filling.Unlock()
		for _, f := range concerned {
			f.card.Total.AtLeast = f.card.Total.AtLeast || !complete
		}
		return err
	})
	if err != nil {
		return o, err
	}
	if o.SilenceInForce, err = silenceInForce(svc.db.BeginStale(ctx), caller.Applications(catalog.AlertView)); err != nil {
		return o, err
	}
	err = records.Each(ctx, fillers, func(ctx context.Context, f *cardFiller) (err error) {
		if err := f.decide(ctx, svc.db); err != nil {
			return err
		}
		if f.card.Alerts, err = alertindex.Read(ctx, svc.db, f.filter, f.worst); err != nil {
			return err
		}
		return svc.RefreshGroups(ctx, caller, f.card.Alerts)
	})
	return o, err
}

// silenceInForce takes nil for every application.
func silenceInForce(t *records.Tx, applications []string) (bool, error) {
	all, err := silences.Load(t)
	return slices.ContainsFunc(all, func(s alert.Silence) bool {
		return s.InForce(t.Now) && (applications == nil || slices.ContainsFunc(applications, s.Reaches))
	}), err
}

func (f *cardFiller) consider(e *alertindex.Entry) {
	if !f.filter.Keep(*e) {
		return
	}
	has, known := true, true
	if f.filter.Mine != nil {
		has, known = f.filter.Mine.Has(&e.Facts)
	}
	switch {
	case has:
		f.add(e)
	case known:
	case len(f.undecided) < maxUndecided:
		f.undecided = append(f.undecided, *e)
	default:
		f.card.Total.AtLeast = true
	}
}

// decide reads the undecided, and adds those that pass.
func (f *cardFiller) decide(ctx context.Context, db *records.DB) error {
	passing, err := alertindex.Read(ctx, db, f.filter, f.undecided)
	for _, a := range passing {
		f.add(&alertindex.Entry{Facts: alertrank.FactsOf(a)})
	}
	return err
}

func (f *cardFiller) add(e *alertindex.Entry) {
	f.card.Total.N++
	// Entries come worst first, so most go no further than the last place.
	place := len(f.worst)
	for place > 0 && isWorse(e, &f.worst[place-1]) {
		place--
	}
	if place < f.rows {
		f.worst = slices.Insert(f.worst, place, *e)
		f.worst = f.worst[:min(len(f.worst), f.rows)]
	}
}

func isWorse(a, b *alertindex.Entry) bool {
	if a.Severity != b.Severity {
		return a.Severity.Above(b.Severity)
	}
	return a.ID > b.ID
}
