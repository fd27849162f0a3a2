package health

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/intake"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/fault"
	"rouse/shared/loopback"
	"rouse/shared/notify"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

const (
	// sample is how many records a finding counts before it says "or more".
	sample = 100
	// examineTimeout leaves time for a test mail within API Gateway's limit.
	examineTimeout = 12 * time.Second
)

// Doctor says whether a page would arrive, and sends a test mail to testAddress
// unless that is empty.
func (svc *Service) Doctor(ctx context.Context, caller access.Caller, testAddress string) ([]notify.Finding, error) {
	if err := caller.Need(catalog.EngineDiagnose, access.Everywhere); err != nil {
		return nil, err
	}
	if testAddress != "" {
		var err error
		if testAddress, err = catalog.ParseAddress(testAddress); err != nil {
			return nil, fault.New(fault.Invalid, "testMail: %v", err)
		}
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return nil, err
	}
	findings := []notify.Finding{
		notify.NewFinding("store", svc.db.Probe(ctx), "takes writes"),
		notify.NewFinding("overdue work", svc.findOverdue(ctx), "none"),
	}
	findings = append(findings, svc.examineBacklogs(ctx, caller, current.Catalog)...)
	findings = append(findings, svc.examineSweep(ctx)...)
	if err := svc.db.Begin(ctx).NeedOnline(); err != nil {
		findings = append(findings, notify.Finding{Subject: "unit", Verdict: notify.Warning, Detail: err.Error() + "; it pages, and repairs nothing"})
	}
	examineCtx, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	findings = append(findings, withoutHiddenAddresses(svc.mailer.Examine(examineCtx, svc.addresses(current.Catalog)), caller, current.Catalog)...)
	findings = append(findings, svc.examineChannels(ctx, caller, current.Catalog)...)
	findings = append(findings, svc.examineLinks())
	findings = append(findings, svc.examineRoutes(ctx, caller, current.Catalog)...)
	findings = append(findings, svc.examineRefusals(ctx, caller)...)
	findings = append(findings, svc.examineCover(ctx, caller, current.Catalog)...)
	if testAddress != "" {
		sendCtx, cancel := context.WithTimeout(ctx, examineTimeout)
		defer cancel()
		err := svc.mailer.Send(sendCtx, notify.Test(testAddress, caller.String()))
		findings = append(findings, notify.NewFinding("test mail", err, "taken for "+testAddress+"; see that it arrives"))
	}
	return findings, nil
}

// Ready returns nil if the engine can use its store. It is cheap enough for a load balancer to ask.
func (svc *Service) Ready(ctx context.Context) error { return svc.db.Ready(ctx) }

// Check returns why a page might not arrive, from what the store alone shows.
func (svc *Service) Check(ctx context.Context) error {
	return errors.Join(svc.db.Probe(ctx), svc.findOverdue(ctx), svc.findDelay(ctx))
}

func (svc *Service) findOverdue(ctx context.Context) error {
	for _, queue := range []store.Queue{store.Sends, store.Wakes} {
		// A sweep leaves a record alone until it is overdue, and then comes within a pulse.
		due, err := svc.db.Store.Due(ctx, queue, svc.db.Now().Add(-records.OverdueAfter-svc.db.Pulse), store.Due{}, sample)
		if err != nil {
			return err
		}
		if len(due) > 0 {
			late := catalog.Duration(svc.db.Now().Sub(due[0].At).Round(time.Second))
			return fmt.Errorf("%s overdue; the oldest, %s, by %s; see the engine's log", count(len(due), "record"), due[0].Key.Partition, late)
		}
	}
	return nil
}

// examineSweep finds nothing in a runtime that ticks instead.
func (svc *Service) examineSweep(ctx context.Context) []notify.Finding {
	if svc.db.LongRunning {
		return nil
	}
	last, err := records.Load[records.SweepRecord](svc.db.Begin(ctx), records.SweepKey(svc.db.Unit))
	switch {
	case err != nil:
	case last == nil:
		return []notify.Finding{{Subject: "sweep", Verdict: notify.Warning, Detail: "has not run yet; it should within two minutes of the deployment"}}
	case last.Pulse.Lapsed(svc.db.Pulse, svc.db.Now()):
		err = fmt.Errorf("last ran %s ago, so a lost timer would lose its page; see its schedule and log", catalog.Duration(svc.db.Now().Sub(last.Pulse.At).Round(time.Second)))
	}
	return []notify.Finding{notify.NewFinding("sweep", err, "runs each minute")}
}

func (svc *Service) addresses(definitions *catalog.Catalog) []string {
	addresses := []string{svc.db.Fallback}
	for _, stage := range definitions.OfKind(catalog.KindEscalation) {
		addresses = append(addresses, definitions.Escalation(stage.Head().Name).FixedAddresses()...)
	}
	for _, user := range definitions.OfKind(catalog.KindUser) {
		if email := definitions.User(user.Head().Name).Email; email != "" {
			addresses = append(addresses, email)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// withoutHiddenAddresses keeps the verdicts on the addresses that only stages
// out of the caller's view hold, and takes the addresses out.
func withoutHiddenAddresses(findings []notify.Finding, caller access.Caller, definitions *catalog.Catalog) []notify.Finding {
	shown := map[string]bool{}
	for _, stage := range definitions.OfKind(catalog.KindEscalation) {
		for _, address := range definitions.Escalation(stage.Head().Name).FixedAddresses() {
			shown[address] = shown[address] || caller.MayView(stage)
		}
	}
	for _, user := range definitions.OfKind(catalog.KindUser) {
		if email := definitions.User(user.Head().Name).Email; email != "" {
			shown[email] = shown[email] || caller.MayView(user)
		}
	}
	var pairs []string
	for address, visible := range shown {
		if !visible {
			pairs = append(pairs, address, "an address that you may not view")
		}
	}
	hider := strings.NewReplacer(pairs...)
	for i, finding := range findings {
		findings[i].Subject, findings[i].Detail = hider.Replace(finding.Subject), hider.Replace(finding.Detail)
	}
	return findings
}

func (svc *Service) examineLinks() notify.Finding {
	finding := notify.NewFinding("links", nil, "lead to "+svc.db.PublicURL)
	if parsed, err := url.Parse(svc.db.PublicURL); err == nil && loopback.Is(parsed.Hostname()) {
		finding.Verdict = notify.Warning
		finding.Detail += ", which a phone cannot open; give the engine its public URL"
	}
	return finding
}

func (svc *Service) examineRoutes(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) []notify.Finding {
	var unroutable error
	if problems := definitions.UnroutedChecks(); len(problems) > 0 {
		unroutable = errors.New(problems[:min(len(problems), 10)].Error())
		if !caller.ViewsAll() {
			unroutable = errors.New("some checks would tell nobody of a failure; someone who may view all definitions can see which")
		}
	}
	kept, err := svc.db.Store.List(ctx, lifecycle.AlertList(alert.Unrouted), store.Range{Limit: sample})
	alerts := notify.NewFinding("unrouted alerts", err, "none")
	if len(kept) > 0 {
		alerts.Verdict = notify.Warning
		alerts.Detail = count(len(kept), "alert") + " paged nobody; see rouse alert list --state UNROUTED"
	}
	return []notify.Finding{notify.NewFinding("unrouted checks", unroutable, "none"), alerts}
}

func count(n int, noun string) string {
	switch n {
	case 1:
		return "1 " + noun
	case sample:
		return fmt.Sprintf("%d or more %ss", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// examineChannels finds, without posting, the channels that could not be posted to.
func (svc *Service) examineChannels(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) (findings []notify.Finding) {
	t, channels := svc.db.Begin(ctx), definitions.OfKind(catalog.KindChannel)
	for _, channel := range channels {
		url, err := delivery.ChannelURL(t, channel.Head().Name)
		if err == nil {
			err = svc.poster.Check(url)
		}
		switch doubt := delivery.DoubtOf(url); {
		case err == nil && doubt != "" && caller.MayView(channel):
			findings = append(findings, notify.Finding{Subject: channel.Head().Ref().String(), Verdict: notify.Warning, Detail: doubt})
		case err == nil:
		case caller.MayView(channel):
			findings = append(findings, notify.NewFinding(channel.Head().Ref().String(), err, ""))
		default:
			findings = append(findings, notify.NewFinding("channels", errors.New("one that you may not view cannot be posted to"), ""))
		}
	}
	if len(channels) > 0 && len(findings) == 0 {
		findings = append(findings, notify.NewFinding("channels", nil, fmt.Sprintf("%d well formed; try one with rouse channel test NAME", len(channels))))
	}
	return findings
}

// examineCover names the hours at which a source would reach nobody.
func (svc *Service) examineCover(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) (findings []notify.Finding) {
	const subject = "on-call cover"
	overrides, err := schedules.AllOverrides(ctx, svc.db)
	if err != nil {
		return []notify.Finding{notify.NewFinding(subject, err, "")}
	}
	outlook := oncall.NewOutlook(definitions, overrides, svc.db.Now())
	warnings := outlook.GapWarnings(caller.MayView)
	if !outlook.Exhausted() && len(outlook.GapWarnings(func(source catalog.Definition) bool { return !caller.MayView(source) })) > 0 {
		warnings = append(warnings, "a source that you may not view would reach nobody at some hours")
	}
	for _, warning := range warnings {
		findings = append(findings, notify.Finding{Subject: subject, Verdict: notify.Warning, Detail: warning})
	}
	if len(findings) == 0 && len(definitions.OfKind(catalog.KindSchedule)) > 0 {
		findings = append(findings, notify.NewFinding(subject, nil, "has no gap in the next 90 days, with the overrides counted"))
	}
	return findings
}

const (
	refusalsWarnFor = 24 * time.Hour
	refusalsListed  = 20
)

// examineRefusals only warns, or anyone could make the doctor fail.
func (svc *Service) examineRefusals(ctx context.Context, caller access.Caller) []notify.Finding {
	const subject = "refused events"
	all, err := intake.LoadRefusals(ctx, svc.db, caller)
	recent := slices.DeleteFunc(all, func(r *intake.Refusals) bool { return svc.db.Now().Sub(r.LastAt) > refusalsWarnFor })
	if len(recent) == 0 {
		return []notify.Finding{notify.NewFinding(subject, err, "none in the last day")}
	}
	var findings []notify.Finding
	for _, r := range recent[:min(len(recent), refusalsListed)] {
		sender := r.SenderName
		if r.From != "" {
			sender += " at " + r.From
		}
		findings = append(findings, notify.Finding{Subject: subject, Verdict: notify.Warning, Detail: fmt.Sprintf(
			"%s, sender %s, %s ago (%d so far): %s", r.Format, sender, catalog.Duration(svc.db.Now().Sub(r.LastAt).Round(time.Second)), r.Count, r.Reason)})
	}
	return findings
}
