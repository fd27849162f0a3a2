// Package overview is the first page: what waits for a person, and what could keep a page from arriving.
package overview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/alertpages"
	"rouse/shared/console/web"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/health"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/silencing"
	"rouse/shared/text"
)

const (
	cardRows = 20
	mineRows = 10
	sideRows = 8
)

// An Inbox is a snapshot of the built-in inbox.
type Inbox struct {
	Path string
	// Mails are newest first.
	Mails []Mail
}

// A Mail is one message in the Inbox.
type Mail struct {
	To, Subject string
	At          time.Time
}

// An alertCard has the worst of some alerts, and the number of them all.
type alertCard struct {
	Alerts []alertpages.View
	Total  alertindex.Total
	// Above counts those that are left out here because they are the reader's, and shown as such.
	Above int
}

func cardOf(req *web.Request, card alerts.Card) alertCard {
	return alertCard{Alerts: alertpages.Views(req, card.Alerts), Total: card.Total}
}

// without shows each alert only once on the page.
func (c alertCard) without(mine alertCard) alertCard {
	c.Above = len(mine.Alerts)
	c.Alerts = slices.DeleteFunc(c.Alerts, func(a alertpages.View) bool {
		return slices.ContainsFunc(mine.Alerts, func(own alertpages.View) bool { return own.ID == a.ID })
	})
	return c
}

// Shown counts those on the page.
func (c alertCard) Shown() int { return len(c.Alerts) + c.Above }

// More reports whether the card leaves any out.
func (c alertCard) More() bool { return c.Total.AtLeast || c.Total.N > c.Shown() }

type overviewPage struct {
	Mine                            mine
	Raising                         alertpages.Raising
	SeesAlerts, SeesServers         bool
	Hazards                         health.Hazards
	Unanswered, InProgress, Failing alertCard
	Unrouted, Silenced              alertindex.Total
	StaleChecks                     int
	SilenceInForce                  bool
	Silences                        []silencing.Listed
	Week                            week
	SeesSchedules, MoreSchedules    bool
	OnCall                          []*schedules.Roster
	Inbox                           *Inbox
}

// Doubt says why it may not be quiet although no alert waits for a person. It is empty if all is quiet.
func (p overviewPage) Doubt() string {
	h := p.Hazards
	switch {
	case p.Silenced.N > 0:
		return "a silence holds " + text.Count(p.Silenced.N, "alert")
	case p.SilenceInForce:
		return "a silence is in force"
	case p.StaleChecks > 0:
		return "some checks have no current result"
	case h.SendsFail || h.SendsBehind || h.Overdue || h.UnroutedChecks || len(h.Failures) > 0:
		return "a page might not arrive"
	}
	return ""
}

// FirstSilences are those that hold the most alerts.
func (p overviewPage) FirstSilences() []silencing.Listed {
	sorted := slices.SortedStableFunc(slices.Values(p.Silences), func(a, b silencing.Listed) int { return cmp.Compare(b.Holds, a.Holds) })
	return sorted[:min(len(sorted), sideRows)]
}

// overview has what is kept from one showing to the next.
type overview struct {
	inbox func() Inbox
	weeks alerts.WeekCache
	meter *health.Meter
}

// Routes adds the page. Inbox is nil unless mail goes to the built-in one.
func Routes(site *web.Site, inbox func() Inbox) {
	o := &overview{inbox: inbox, meter: site.Engine.Health.NewMeter()}
	site.LivePage("GET /{$}", o.show)
}

func (o *overview) show(req *web.Request) error {
	page := overviewPage{SeesAlerts: req.May(catalog.AlertView), SeesSchedules: req.May(catalog.KindSchedule.Privilege(catalog.VerbView))}
	page.Raising = alertpages.RaisingOf(req)
	var reading errgroup.Group
	page.Mine.read(req, &reading)
	if page.SeesAlerts {
		o.readAlertCards(req, &reading, &page)
	}
	if page.SeesSchedules {
		reading.Go(func() error {
			rosters, err := req.Engine.Schedules.EveryOnCall(req.Ctx, req.Caller, "", records.Paging{Limit: sideRows})
			page.OnCall, page.MoreSchedules = rosters.Items, rosters.Next != ""
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	// The inbox holds everybody's links, those that sign in too.
	if o.inbox != nil && req.Caller.Subject == access.Administrator {
		page.Inbox = new(o.inbox())
		page.Inbox.Mails = page.Inbox.Mails[:min(len(page.Inbox.Mails), sideRows)]
	}
	title := "Overview"
	if page.Unanswered.Total.N > 0 {
		title = fmt.Sprintf("(%s) Overview", page.Unanswered.Total)
	}
	return req.Show(title, "overview", page)
}

func (o *overview) readAlertCards(req *web.Request, reading *errgroup.Group, page *overviewPage) {
	reading.Go(func() error {
		o, err := req.Engine.Alerts.Overview(req.Ctx, req.Caller, alerts.CardRows{Unanswered: cardRows, InProgress: sideRows, Failing: sideRows, Mine: mineRows})
		page.Mine.Waiting, page.Mine.InProgress, page.Failing = cardOf(req, o.Mine), cardOf(req, o.MineInProgress), cardOf(req, o.Failing)
		page.Unanswered, page.InProgress = cardOf(req, o.Unanswered).without(page.Mine.Waiting), cardOf(req, o.InProgress).without(page.Mine.InProgress)
		page.Unrouted, page.Silenced, page.SilenceInForce = o.Unrouted.Total, o.Silenced.Total, o.SilenceInForce
		return err
	})
	reading.Go(func() (err error) {
		page.Hazards, err = req.Engine.Health.Hazards(req.Ctx, req.Caller)
		return err
	})
	reading.Go(func() (err error) {
		page.Silences, err = req.Engine.Silences.InForce(req.Ctx, req.Caller)
		return err
	})
	page.SeesServers = req.May(catalog.KindServer.Privilege(catalog.VerbView))
	reading.Go(func() (err error) {
		page.StaleChecks, err = o.meter.StaleChecks(req.Ctx, req.Caller)
		return err
	})
	reading.Go(func() (err error) {
		page.Week, err = o.readWeek(req)
		return err
	})
}
