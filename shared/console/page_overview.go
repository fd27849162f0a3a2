package console

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/health"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
)

const (
	// A card of the overview lists cardRows alerts, and reads at most cardBudget.
	cardRows   = 20
	cardBudget = 100
	sideRows   = 8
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

// An alertCard is the start of a list of alerts.
type alertCard struct {
	Alerts []alertView
	// More says that the list may go on.
	More bool
}

func (c alertCard) Count() string {
	if c.More {
		return strconv.Itoa(len(c.Alerts)) + "+"
	}
	return strconv.Itoa(len(c.Alerts))
}

type overviewPage struct {
	SeesAlerts                      bool
	Hazards                         health.Hazards
	Unanswered, InProgress, Failing alertCard
	Unrouted                        alertCard
	Week                            week
	SeesSchedules, MoreSchedules    bool
	OnCall                          []*schedules.Roster
	Inbox                           *Inbox
	// RefreshSeconds is the seconds between refreshes.
	RefreshSeconds int
}

func (c *console) overview(req *request) error {
	page := overviewPage{SeesAlerts: req.may(catalog.AlertView), SeesSchedules: req.may(catalog.KindSchedule.Privilege(catalog.VerbView)), RefreshSeconds: c.refreshSeconds()}
	var reading errgroup.Group
	if page.SeesAlerts {
		c.readAlertCards(req, &reading, &page)
	}
	if page.SeesSchedules {
		reading.Go(func() error {
			rosters, err := c.engine.Schedules.EveryOnCall(req.ctx, req.caller, "", records.Paging{Limit: sideRows})
			page.OnCall, page.MoreSchedules = rosters.Items, rosters.Next != ""
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	// The inbox holds everybody's links, those that sign in too.
	if c.inbox != nil && req.caller.Subject == access.Administrator {
		page.Inbox = new(c.inbox())
		page.Inbox.Mails = page.Inbox.Mails[:min(len(page.Inbox.Mails), sideRows)]
	}
	title := "Overview"
	if len(page.Unanswered.Alerts) > 0 {
		title = fmt.Sprintf("(%s) Overview", page.Unanswered.Count())
	}
	return req.show(title, "overview", page)
}

func (c *console) readAlertCards(req *request, reading *errgroup.Group, page *overviewPage) {
	fill := func(card *alertCard, rows int, search alerts.Search) {
		reading.Go(func() error {
			search.Limit, search.Budget = rows, cardBudget
			found, err := c.engine.Alerts.Search(req.ctx, req.caller, search)
			slices.SortStableFunc(found.Items, worstFirst)
			*card = alertCard{req.alertViews(found.Items), found.Next != ""}
			return err
		})
	}
	fill(&page.Unanswered, cardRows, alerts.Search{States: []alert.State{alert.Open, alert.Unrouted}, Grouped: true})
	fill(&page.InProgress, sideRows, alerts.Search{States: []alert.State{alert.Repairing, alert.Acknowledged}, Grouped: true})
	fill(&page.Unrouted, 1, alerts.Search{States: []alert.State{alert.Unrouted}})
	// A failing check has an unresolved alert, and those are far fewer than checks.
	fill(&page.Failing, sideRows, alerts.Search{States: unresolvedStates(), Keep: func(a *alert.Alert) bool { return a.Type == catalog.SourceCheck }})
	reading.Go(func() (err error) {
		page.Hazards, err = c.engine.Health.Hazards(req.ctx, req.caller)
		return err
	})
	reading.Go(func() (err error) {
		page.Week, err = c.readWeek(req)
		return err
	})
}

func worstFirst(a, b *alert.Alert) int {
	switch {
	case a.Severity.Above(b.Severity):
		return -1
	case b.Severity.Above(a.Severity):
		return 1
	}
	return 0
}

// refreshSeconds is quicker in a demo, whose stages last seconds.
func (c *console) refreshSeconds() int {
	if c.demo {
		return 1
	}
	return 10
}
