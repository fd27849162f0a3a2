package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/notify"
	"rouse/shared/store"
)

const (
	// sample is how many records a finding counts before it says "or more".
	sample = 100
	// examineTimeout leaves time for a test mail within API Gateway's limit.
	examineTimeout = 12 * time.Second
	ballastBytes   = 64 << 10
)

// Doctor says whether a page would arrive, and sends a test mail to testAddress
// unless that is empty.
func (e *Engine) Doctor(ctx context.Context, caller access.Caller, testAddress string) ([]notify.Finding, error) {
	if err := caller.Need(catalog.EngineDiagnose, access.Everywhere); err != nil {
		return nil, err
	}
	if testAddress != "" {
		var err error
		if testAddress, err = catalog.ParseAddress(testAddress); err != nil {
			return nil, fault.New(fault.Invalid, "testMail: %v", err)
		}
	}
	current, err := e.begin(ctx).catalog()
	if err != nil {
		return nil, err
	}
	findings := []notify.Finding{
		notify.Judge("store", e.probeStore(ctx), "takes writes"),
		notify.Judge("overdue work", e.findOverdue(ctx), "none"),
		notify.Judge("pending notifications", e.findFailingSends(ctx), "none is failing"),
	}
	findings = append(findings, e.examineSweep(ctx)...)
	if err := e.begin(ctx).needOnline(); err != nil {
		findings = append(findings, notify.Finding{Subject: "unit", Verdict: notify.Warning, Detail: err.Error() + "; it pages, and repairs nothing"})
	}
	examineCtx, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	findings = append(findings, withoutHiddenAddresses(e.config.Mailer.Examine(examineCtx, e.addresses(current.Catalog)), caller, current.Catalog)...)
	findings = append(findings, e.examineChannels(ctx, caller, current.Catalog)...)
	findings = append(findings, e.examineLinks())
	findings = append(findings, e.examineRoutes(ctx, caller, current.Catalog)...)
	findings = append(findings, e.examineRefusals(ctx, caller)...)
	findings = append(findings, e.examineCover(ctx, caller, current.Catalog)...)
	if testAddress != "" {
		sendCtx, cancel := context.WithTimeout(ctx, examineTimeout)
		defer cancel()
		err := e.config.Mailer.Send(sendCtx, notify.Test(testAddress, caller.String()))
		findings = append(findings, notify.Judge("test mail", err, "taken for "+testAddress+"; see that it arrives"))
	}
	return findings, nil
}

// Well returns why a page might not arrive, from what the store alone shows.
func (e *Engine) Well(ctx context.Context) error {
	return errors.Join(e.probeStore(ctx), e.findOverdue(ctx), e.findFailingSends(ctx))
}

// A storeProbe is what is written to see that the store takes writes.
type storeProbe struct {
	At time.Time `json:"at"`
	// Ballast follows a failure, since a disk with no room for an alert may have
	// some for less. It is random, or SQLite would skip what is unchanged.
	Ballast []byte `json:"ballast,omitzero"`
}

func (e *Engine) probeStore(ctx context.Context) error {
	var ballast []byte
	if e.commitFailed.Load() {
		ballast = make([]byte, ballastBytes)
		_, _ = rand.Read(ballast) // It never fails.
	}
	err := e.update(ctx, func(t *tx) error {
		_, err := load[storeProbe](t, probeKey())
		put(t, store.Item{Key: probeKey()}, &storeProbe{At: t.now, Ballast: ballast})
		return err
	})
	if err == nil && ballast != nil {
		e.commitFailed.Store(false)
	}
	return err
}

func (e *Engine) findOverdue(ctx context.Context) error {
	for _, queue := range []store.Queue{store.Sends, store.Wakes} {
		// A sweep leaves a record alone until it is overdue, and then comes within a pulse.
		due, err := e.config.Store.Due(ctx, queue, e.now().Add(-overdueAfter-e.config.Pulse), store.Due{}, sample)
		if err != nil {
			return err
		}
		if len(due) > 0 {
			late := catalog.Duration(e.now().Sub(due[0].At).Round(time.Second))
			return fmt.Errorf("%s overdue; the oldest, %s, by %s; see the engine's log", count(len(due), "record"), due[0].Key.Partition, late)
		}
	}
	return nil
}

// findFailingSends names an alert whose mail awaits a retry.
func (e *Engine) findFailingSends(ctx context.Context) error {
	failing, err := e.begin(ctx).failingSends(sample)
	if len(failing) == 0 {
		return err
	}
	return fmt.Errorf("a notification is failing and being retried; for the reason see rouse %s show %s", kindOf(failing[0]), idOf(failing[0]))
}

// examineSweep finds nothing in a runtime that ticks instead.
func (e *Engine) examineSweep(ctx context.Context) []notify.Finding {
	if e.config.LongRunning {
		return nil
	}
	last, err := load[sweepRecord](e.begin(ctx), sweepKey(e.config.Unit))
	switch {
	case err != nil:
	case last == nil:
		return []notify.Finding{{Subject: "sweep", Verdict: notify.Warning, Detail: "has not run yet; it should within two minutes of the deployment"}}
	case last.Pulse.lapsed(e.config.Pulse, e.now()):
		err = fmt.Errorf("last ran %s ago, so a lost timer would lose its page; see its schedule and log", catalog.Duration(e.now().Sub(last.Pulse.At).Round(time.Second)))
	}
	return []notify.Finding{notify.Judge("sweep", err, "runs each minute")}
}

func (e *Engine) addresses(definitions *catalog.Catalog) []string {
	addresses := []string{e.config.Fallback}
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

func (e *Engine) examineLinks() notify.Finding {
	finding := notify.Judge("links", nil, "lead to "+e.config.PublicURL)
	if parsed, err := url.Parse(e.config.PublicURL); err == nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()) {
		finding.Verdict = notify.Warning
		finding.Detail += ", which a phone cannot open; give the engine its public URL"
	}
	return finding
}

func (e *Engine) examineRoutes(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) []notify.Finding {
	var unroutable error
	if problems := definitions.UnroutedChecks(); len(problems) > 0 {
		unroutable = errors.New(problems[:min(len(problems), 10)].Error())
		if !caller.ViewsAll() {
			unroutable = errors.New("some checks would tell nobody of a failure; someone who may view all definitions can see which")
		}
	}
	kept, err := e.config.Store.List(ctx, alertList(alert.Unrouted), store.Range{Limit: sample})
	alerts := notify.Judge("unrouted alerts", err, "none")
	if len(kept) > 0 {
		alerts.Verdict = notify.Warning
		alerts.Detail = count(len(kept), "alert") + " paged nobody; see rouse alert list --state UNROUTED"
	}
	return []notify.Finding{notify.Judge("unrouted checks", unroutable, "none"), alerts}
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

// Ready returns nil if the engine can read its store and its catalog. Only after a
// commit has failed does it also try a write, so that asking is cheap.
func (e *Engine) Ready(ctx context.Context) error {
	if _, err := e.glance(ctx).catalog(); err != nil || !e.commitFailed.Load() {
		return err
	}
	return e.probeStore(ctx)
}
