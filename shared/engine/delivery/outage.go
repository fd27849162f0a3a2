package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/dispatch"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/records"
)

const (
	// reportEvery is how often an outage's alert looks for more people whose pages wait.
	reportEvery = time.Minute
	// raiseAgainAfter is how long an outage stays quiet once someone has resolved its alert.
	raiseAgainAfter = time.Hour
	// waitingSample is how many of the most urgent notifications are looked at for their people.
	waitingSample = 20
)

// report raises the alert of a service that is down, and resolves it once the service takes something.
func (s *sender) report(ctx context.Context, gate dispatch.Gate, trouble string, now time.Time) error {
	outage := s.upkeep.state.Outage
	var err error
	switch {
	case trouble != "" && now.Sub(s.upkeep.reportedAt).Abs() >= reportEvery:
		outage, err = records.Transact(withSender(ctx, s), s.svc.db, func(t *records.Tx) (outbox.Outage, error) {
			return raiseOutage(t, s.service, trouble, s.upkeep.state.Outage, gate.Down || !gate.IsFailing())
		})
		if err == nil {
			s.upkeep.reportedAt, outage.TakenAt = now, gate.TakenAt
		}
	case trouble == "" && outage.Alert != "" && !gate.IsFailing() && !gate.TakenAt.IsZero() && !gate.TakenAt.Equal(outage.TakenAt):
		err = s.svc.db.Update(withSender(ctx, s), func(t *records.Tx) error {
			id := s.upkeep.state.Outage.Alert
			return lifecycle.ResolvePointedTo(t, &id, "the service taking a notification")
		})
		outage.Alert = ""
	}
	if err == nil && outage != s.upkeep.state.Outage {
		s.upkeep.state.Outage, s.upkeep.unsaved = outage, true
	}
	return err
}

// raiseOutage raises or repeats the alert. A service that is not certainly down only turns some
// addresses away. It may take this very alert, which would then come and go each minute.
func raiseOutage(t *records.Tx, service, reason string, known outbox.Outage, certain bool) (outbox.Outage, error) {
	open, err := lifecycle.UnresolvedAlert(t, known.Alert)
	if err != nil || open == nil && (known.Alert != "" || !certain) && t.Now.Sub(known.ReportedAt).Abs() < raiseAgainAfter {
		return known, err
	}
	waiting, err := outbox.Read(t.Ctx, t.DB, service, records.Paging{Limit: waitingSample})
	if err != nil || len(waiting.Items) == 0 {
		return known, err
	}
	a, err := lifecycle.Raise(t, outageContent(service, reason, waiting.Items[0].Class), "Rouse", "")
	if err != nil {
		return known, err
	}
	known = outbox.Outage{Alert: a.ID, ReportedAt: t.Now}
	paging, err := lifecycle.PagingAlert(t, a)
	if err != nil || paging.State != alert.Open {
		return known, err
	}
	others, err := otherWays(t, paging, service, waiting.Items)
	if err != nil {
		return known, err
	}
	paging.Outage = service
	paging.PageAlso(others, "Nothing gets through "+service, t.Now)
	if !paging.HasNewEntries() {
		return known, nil
	}
	return known, lifecycle.SaveAlert(t, paging)
}

// outageContent is at least an error, which reaches people's own channels.
func outageContent(service, reason string, worst dispatch.Class) alert.Content {
	name, severity := "Mail", catalog.Error
	if channel, isChannel := outbox.ChannelOf(service); isChannel {
		name = channel.String()
	}
	if worst == dispatch.PageClass(catalog.Critical) {
		severity = catalog.Critical
	}
	return alert.Content{
		Type: catalog.SourceSystem, Key: "delivery/" + service, Severity: severity,
		Summary: name + " is down, so pages are not getting through",
		Details: fmt.Sprintf("Rouse keeps trying. Until this is resolved, look for unanswered alerts in the console. The last failure: %s", reason),
	}.Cut()
}

// maxOtherWays bounds how many are woken by guesswork.
const maxOtherWays = 10

// otherWays returns whom an outage's alert should page beside its own route: the people whose
// notifications wait, by their other means. If that leaves nobody on another service, it is
// the first of these that has anyone: the chains of the waiting alerts, the fallback address,
// any stage, any channel.
func otherWays(t *records.Tx, a *alert.Alert, service string, waiting []*dispatch.Notification) ([]alert.Target, error) {
	world, err := lifecycle.LoadWorld(t, a)
	if err != nil {
		return nil, err
	}
	var people, chains []alert.Target
	for _, n := range waiting {
		o, err := loadOwner(t, *n)
		if err != nil {
			return nil, err
		}
		if o.alert != nil && o.alert.Type != catalog.SourceSystem {
			people = append(people, meansOfOwners(a, world.Catalog, n.Address)...)
			chains = append(chains, o.alert.TargetsAhead(world, t.Now)...)
		}
	}
	isDown := func(target alert.Target) bool { return target.Service() == service }
	people = slices.DeleteFunc(people, isDown)
	if len(people) > 0 || slices.ContainsFunc(a.Recipients, func(r alert.Recipient) bool { return !isDown(r.Target) && !r.Refused }) {
		return people, nil
	}
	var stages, channels []alert.Target
	for _, stage := range world.Catalog.OfKind(catalog.KindEscalation) {
		targets, _ := a.Targets(world.Catalog.Escalation(stage.Head().Name), world, t.Now)
		stages = append(stages, targets...)
	}
	for _, channel := range world.Catalog.OfKind(catalog.KindChannel) {
		channels = append(channels, alert.Target{Address: alert.ChannelPrefix + channel.Head().Name})
	}
	for _, targets := range [][]alert.Target{chains, {{Address: world.Fallback}}, stages, channels} {
		targets = slices.DeleteFunc(targets, isDown)
		slices.SortStableFunc(targets, func(a, b alert.Target) int { return cmp.Compare(a.Address, b.Address) })
		targets = slices.CompactFunc(targets, func(a, b alert.Target) bool { return a.Address == b.Address })
		if len(targets) > 0 {
			return targets[:min(len(targets), maxOtherWays)], nil
		}
	}
	return nil, nil
}

// meansOfOwners returns every way to reach the users who have an address.
func meansOfOwners(a *alert.Alert, definitions *catalog.Catalog, address string) (all []alert.Target) {
	for _, user := range definitions.OfKind(catalog.KindUser) {
		means := a.ContactMethods(definitions.User(user.Head().Name))
		if slices.ContainsFunc(means, func(target alert.Target) bool { return strings.EqualFold(target.Address, address) }) {
			all = append(all, means...)
		}
	}
	return all
}
