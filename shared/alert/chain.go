package alert

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// maxRecentStages keeps a very long chain without delays from outgrowing the
// alert's record: past it, the chain waits for minResend.
const maxRecentStages = 100

// A Chain is an alert's place in its escalation.
type Chain struct {
	// Cause is the key of the system alert that reports why the last routing found no stage.
	// It is empty if one was found, or if the definitions ask for no page.
	Cause string `json:"cause,omitzero"`
	// Stage was entered last, and was found in the catalog's Revision.
	Stage    string `json:"stage,omitzero"`
	Revision int    `json:"revision,omitzero"`
	// StageEntries counts the stages entered, repeats included.
	StageEntries int `json:"raisings,omitzero"`
	// Earlier is the last delivery from before the chain was started or resumed.
	Earlier int `json:"earlier,omitzero"`
	// NextAt is when the stage's delay ends. Next is only a forecast, since the
	// catalog and its expressions are asked again then.
	Next   string    `json:"next,omitzero"`
	NextAt time.Time `json:"nextAt,omitzero"`
	// Recent says when each stage was entered, within the last minResend.
	Recent map[string]time.Time `json:"recent,omitzero"`
	// Visited holds a checksum of each stage that has ever been entered.
	Visited []uint32        `json:"visited,omitzero"`
	Scripts []PendingScript `json:"scripts,omitzero"`
	// AwaitsHours says that Stage was entered outside its hours, and has paged nobody yet.
	AwaitsHours bool `json:"awaitsHours,omitzero"`
	// BySender says that the alert has been on a chain to which only its responders led.
	BySender bool `json:"bySender,omitzero"`
	// Steps are those of the people who have been paged, and have more to come.
	Steps []PendingSteps `json:"steps,omitzero"`
}

// LostItsStage reports whether the alert's stage has been deleted. It then escalates
// by the revision of the catalog in which it entered that stage.
func (a *Alert) LostItsStage(current *catalog.Catalog) bool {
	return a.State == Open && !a.Group.In && a.Chain.Stage != "" && !isPersonalStage(a.Chain.Stage) && current.Escalation(a.Chain.Stage) == nil
}

// stage returns nil for the empty name, which ends a chain.
func (w World) stage(name string) *catalog.Escalation {
	if isPersonalStage(name) {
		return w.personalStage(name)
	}
	if stage := w.Catalog.Escalation(name); stage != nil || w.Own == nil {
		return stage
	}
	return w.Own.Escalation(name)
}

// after returns the stage that follows one at a time, or nil at the chain's end.
func (a *Alert) after(stage *catalog.Escalation, world World, at time.Time) (*catalog.Escalation, error) {
	if stage == nil {
		return nil, nil
	}
	if isPersonalStage(stage.Name) {
		return a.afterPersonalStage(stage, world, at), nil
	}
	name, err := stage.Follow(a.Variables(at))
	if err != nil {
		return nil, fmt.Errorf("failed: %w", err)
	}
	next := world.stage(name)
	if next == nil && name != "" {
		return nil, fmt.Errorf("gave %.128q, which is no AlertEscalation", name)
	}
	return next, nil
}

// Escalate pages the next stage now, because someone asked. It does not wait for a stage's hours,
// and passes over stages that only wait.
func (a *Alert) Escalate(by string, world World, now time.Time) error {
	a.Inhibiting.Exempt = true
	if a.HeldBy().Cause != "" {
		a.record(now, EntryStage, "Escalated by %s, so its cause holds it back no more", by)
		a.State, a.Silencing = "", Silencing{}
		a.Route(world, now)
		a.StopWaiting(world, now)
		return nil
	}
	switch a.State {
	case Open:
	case Acknowledged:
		if silence := a.longestSilence(world, now); silence.ID != "" {
			return fault.New(fault.Conflict, "silence %s covers alert %s, so it cannot be escalated until that ends", silence.ID, a.ID)
		}
	case Repairing:
		a.GiveUpRepair(by+" escalated it without waiting for the reaction", world, now)
		a.StopWaiting(world, now)
		return nil
	default:
		return fault.New(fault.Conflict, "alert %s is %s, so it cannot be escalated; only an OPEN, ACKNOWLEDGED or REPAIRING alert can", a.ID, a.State)
	}
	next, err := a.nextToPage(world, now)
	if err != nil {
		return fault.New(fault.Conflict, "the nextExpression of stage %s %.500v", a.Chain.Stage, err)
	}
	if next == nil && a.State == Open {
		return fault.New(fault.Conflict, "alert %s is at its last stage", a.ID)
	}
	if next == nil && world.stage(a.Chain.Stage) == nil {
		if r := a.findRoute(world.Catalog, now); !r.leadsAnywhere() {
			return fault.New(fault.Conflict, "alert %s has no route, so it cannot be escalated; assign it instead", a.ID)
		}
	}
	a.record(now, EntryStage, "Escalated by %s", by)
	if next == nil {
		a.pageStageAgain(world, now)
		a.StopWaiting(world, now)
		return nil
	}
	if a.State == Acknowledged {
		a.reopen(now)
	}
	a.pageStage(next, world, now)
	return nil
}

// nextToPage returns the first stage to come that has an address, or nil.
func (a *Alert) nextToPage(world World, now time.Time) (stage *catalog.Escalation, err error) {
	stage = world.stage(a.Chain.Stage)
	if !a.Chain.AwaitsHours {
		stage, err = a.after(stage, world, now)
	}
	for seen := map[string]bool{}; stage != nil && stage.OnlyWaits(); stage, err = a.after(stage, world, now) {
		if seen[stage.Name] {
			return nil, nil
		}
		seen[stage.Name] = true
	}
	return stage, err
}

// isWaiting reports an alert whose stage pages nobody for now, on purpose.
func (a *Alert) isWaiting(world World) bool {
	stage := world.stage(a.Chain.Stage)
	return stage != nil && (a.Chain.AwaitsHours || stage.OnlyWaits())
}

// StopWaiting pages now for an alert at a stage that waits, because someone asked.
func (a *Alert) StopWaiting(world World, now time.Time) {
	if a.State != Open || a.Group.In || !a.isWaiting(world) {
		return
	}
	if next, _ := a.nextToPage(world, now); next != nil {
		a.pageStage(next, world, now)
	}
}

// FollowHours applies the hours that its stage has now to an alert that waits for them, and
// reports whether that is a change.
func (a *Alert) FollowHours(world World, now time.Time) bool {
	stage := world.stage(a.Chain.Stage)
	if a.State != Open || a.Group.In || !a.Chain.AwaitsHours || stage == nil || stage.OpensAt(now).Equal(a.Chain.NextAt) {
		return false
	}
	a.Chain.NextAt = now
	return true
}

// enterStage pages a stage, or waits for its hours.
func (a *Alert) enterStage(stage *catalog.Escalation, world World, now time.Time) {
	opensAt := stage.OpensAt(now)
	if !opensAt.After(now) {
		a.pageStage(stage, world, now)
		return
	}
	a.setStage(stage, world)
	a.noteSendersChoice(world, now)
	a.Chain.AwaitsHours, a.Chain.Next, a.Chain.NextAt = true, stage.Name, opensAt.UTC()
	a.record(now, EntryStage, "Stage %s waits for its hours, %s, until %s", stage.Name, stage.During, opensAt.Format("Mon 2 Jan 15:04 MST"))
	a.forgetPagedAt()
}

func (a *Alert) setStage(stage *catalog.Escalation, world World) {
	a.Chain.Stage, a.Chain.AwaitsHours = stage.Name, false
	if world.Catalog.Escalation(stage.Name) != nil {
		a.Chain.Revision = world.Revision
	}
}

// forgetPagedAt keeps an alert that has only waited from counting as one that paged.
func (a *Alert) forgetPagedAt() {
	if len(a.Recipients) == 0 && a.Group.ID == "" {
		a.PagedAt = time.Time{}
	}
}

func (a *Alert) pageStage(stage *catalog.Escalation, world World, now time.Time) {
	a.setStage(stage, world)
	a.noteSendersChoice(world, now)
	a.Chain.StageEntries++
	a.Chain.recordEntry(stage.Name, world.Catalog.Settings().ResendPause(), now)
	outlook := a.plan(stage, world, now)
	if stage.OnlyWaits() {
		a.record(now, EntryStage, "Stage %s only waits; %s", stage.Name, outlook)
		a.forgetPagedAt()
		a.queueScript(stage, world, now)
		if _, loops := a.lookAhead(world, now); loops && !a.HasPaged(Target{Address: world.Fallback}) {
			a.PageFallback("No stage from here on can reach anyone", world, now)
		}
		return
	}
	a.Log.Unpaged, a.PagedAt = nil, cmp.Or(a.PagedAt, now)
	contacts, gaps := a.contacts(stage, world, now)
	a.recordMistakes(gaps, now)
	a.record(now, EntryStage, "Stage %s pages %s; %s", stage.Name, cmp.Or(listContacts(contacts), "nobody"), outlook)
	a.pageContacts(contacts, now)
	a.queueScript(stage, world, now)
	a.skipIfUnreachable(world, now)
}

// plan sets the end of a stage's delay, and says what happens then.
func (a *Alert) plan(stage *catalog.Escalation, world World, now time.Time) string {
	chain := &a.Chain
	chain.Next, chain.NextAt = "", time.Time{}
	if !stage.Leads() || isPersonalStage(stage.Name) && a.afterPersonalStage(stage, world, now) == nil {
		return "it is the last stage"
	}
	// The delay counts from now, not from when this stage was due. Otherwise an engine
	// that was down would page several stages in a burst.
	delayEnds := now.Add(stage.Wait())
	chain.NextAt = delayEnds
	if forecast, _ := a.after(stage, world, delayEnds); forecast != nil {
		chain.Next = forecast.Name
	}
	if !stage.NextExpression.IsZero() {
		return "its nextExpression decides in " + catalog.Duration(stage.Wait()).String()
	}
	chain.NextAt = chain.earliestEntry(chain.Next, delayEnds, world.Catalog.Settings().ResendPause())
	outlook := chain.Next + " follows in " + catalog.Duration(chain.NextAt.Sub(now)).String()
	if chain.NextAt.After(delayEnds) {
		outlook += ", paced by minResend"
	}
	return outlook
}

func (a *Alert) enterNextStage(world World, now time.Time) {
	chain := &a.Chain
	stage := world.stage(chain.Stage)
	if chain.AwaitsHours && stage != nil {
		a.enterStage(stage, world, now)
		return
	}
	next, err := a.after(stage, world, now)
	if next == nil {
		chain.Next, chain.NextAt = "", time.Time{}
		if err == nil {
			a.record(now, EntryStage, "No stage follows %s", chain.Stage)
			return
		}
		problem := text.Cut("nextExpression "+err.Error(), maxMistakeBytes)
		a.record(now, EntryError, "The chain ends at %s, because its %s", chain.Stage, problem)
		a.misses = append(a.misses, Miss{Cause: stage.Ref().String(), Summary: fmt.Sprintf("Alerts stop escalating at %s: its %s", stage.Ref(), problem)})
		return
	}
	if at := chain.earliestEntry(next.Name, now, world.Catalog.Settings().ResendPause()); at.After(now) {
		chain.Next, chain.NextAt = next.Name, at
		a.record(now, EntryStage, "Stage %s follows in %s, paced by minResend", next.Name, catalog.Duration(at.Sub(now)))
		return
	}
	a.enterStage(next, world, now)
}

// TargetsAhead returns whom the current stage and those after it would page.
func (a *Alert) TargetsAhead(world World, now time.Time) (all []Target) {
	seen := map[string]bool{}
	for stage := world.stage(a.Chain.Stage); stage != nil && !seen[stage.Name]; stage, _ = a.after(stage, world, now) {
		seen[stage.Name] = true
		targets, _ := a.Targets(stage, world, now)
		all = append(all, targets...)
	}
	return all
}

func (c *Chain) recordEntry(stage string, pause time.Duration, now time.Time) {
	maps.DeleteFunc(c.Recent, func(_ string, entered time.Time) bool { return now.Sub(entered) >= pause })
	if c.Recent == nil {
		c.Recent = map[string]time.Time{}
	}
	c.Recent[stage] = now
}

// earliestEntry returns the first time, from at, when minResend lets the stage be entered.
func (c *Chain) earliestEntry(stage string, at time.Time, pause time.Duration) time.Time {
	last := c.Recent[stage]
	if last.IsZero() && len(c.Recent) >= maxRecentStages {
		last = c.Recent[c.Stage]
	}
	if allowed := last.Add(pause); allowed.After(at) {
		return allowed
	}
	return at
}
