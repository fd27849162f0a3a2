package definitions

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/fault"
	"rouse/shared/oncall"
)

// The bounds of a simulation, which takes its time from the engine that pages people.
const (
	LongestSimulation       = 7 * 24 * time.Hour
	maxSimulatedDefinitions = 2000
	simulationTimeout       = 10 * time.Second
)

// A Simulator plays a simulation on a virtual clock, with nothing but the definitions
// in the file and the overrides. It sends nothing and runs no script.
type Simulator interface {
	Play(ctx context.Context, definitions catalog.File, overrides []oncall.Override, simulation Simulation) (Forecast, error)
}

// A Simulation is an alert that never happens, and that starts at a stage.
type Simulation struct {
	Stage string
	// Content has a Source, which gives only its name and its application.
	Content alert.Content
	Start   time.Time
	For     time.Duration
	// AckAfter is zero if nobody answers.
	AckAfter time.Duration
	// Fallback is the engine's own fallback address. Simulate sets it.
	Fallback string
}

// A Forecast is what would come of a simulation.
type Forecast struct {
	Events []ForecastEvent
	State  alert.State
	// Outlook says what would happen next, or why nothing would.
	Outlook  string
	Warnings []string
}

// A ForecastEvent is a line of the timeline.
type ForecastEvent struct {
	After time.Duration
	Text  string
}

// Simulate plays a simulation on the definitions that the caller may view, with the overrides and
// the profiles that are in force.
func (svc *Service) Simulate(ctx context.Context, caller access.Caller, simulation Simulation) (Forecast, error) {
	if err := simulation.validate(); err != nil {
		return Forecast{}, err
	}
	c := &selection{tx: svc.db.Begin(ctx), caller: caller, taken: map[catalog.Ref]catalog.Definition{}}
	if err := c.gather(simulation); err != nil {
		return Forecast{}, err
	}
	locked := svc.simulating.TryLock()
	if !locked {
		return Forecast{}, fault.New(fault.RateLimited, "another simulation is running; try again in a moment")
	}
	defer svc.simulating.Unlock()
	ctx, cancel := context.WithTimeout(ctx, simulationTimeout)
	defer cancel()
	simulation.Fallback = svc.db.Fallback
	forecast, err := svc.simulator.Play(ctx, c.file(), c.covers, simulation)
	if errors.Is(err, context.DeadlineExceeded) {
		return Forecast{}, fault.New(fault.Invalid, "the simulation took more than %s; simulate a shorter time", simulationTimeout)
	}
	if c.guessed && !caller.ViewsAll() {
		forecast.Warnings = append(forecast.Warnings, "an expression or a script could name definitions that you may not view; here they count as missing")
	}
	if !caller.Has(catalog.KindSettings.Privilege(catalog.VerbView), access.Everywhere) {
		forecast.Warnings = append(forecast.Warnings, "you may not view the Settings, so the default minResend and notify steps were used")
	}
	return forecast, err
}

func (t Simulation) validate() error {
	if t.For <= 0 || t.For > LongestSimulation {
		return fault.New(fault.Invalid, "for must be more than 0 and at most %s", catalog.Duration(LongestSimulation))
	}
	if err := catalog.CheckName(t.Content.Source); err != nil {
		return fault.New(fault.Invalid, "source %v", err)
	}
	return t.Content.Validate()
}

// A selection is the definitions that take part in a simulation.
type selection struct {
	tx     *records.Tx
	caller access.Caller
	taken  map[catalog.Ref]catalog.Definition
	order  []catalog.Ref
	covers []oncall.Override
	// guessed says that some stage works out names which cannot be known beforehand.
	guessed bool
}

func (c *selection) gather(simulation Simulation) error {
	first := catalog.Ref{Kind: catalog.KindEscalation, Name: simulation.Stage}
	if _, err := c.tx.DefinitionFor(c.caller, first.Kind.Privilege(catalog.VerbView), first); err != nil {
		return err
	}
	source := catalog.Header{Kind: catalog.KindSource, Name: simulation.Content.Source}
	if defined := c.tx.Revision.Get(source.Ref()); defined != nil && c.caller.MayView(defined) {
		source.Application = defined.Head().Application // It decides which maintenance windows reach the alert.
	}
	c.put(&catalog.Source{Header: source, Escalation: simulation.Stage})
	c.putProviders()
	for _, kind := range []catalog.Kind{catalog.KindSettings, catalog.KindMaintenanceWindow} {
		for _, definition := range c.caller.Visible(kind, c.tx.Revision.Catalog) {
			if err := c.take(definition.Head().Ref()); err != nil {
				return err
			}
		}
	}
	if err := c.take(first); err != nil {
		return err
	}
	return c.takeGuesses()
}

// putProviders adds made-up ones in place of those that are defined. A simulation needs only to
// know that they exist, which anyone who is paged can tell.
func (c *selection) putProviders() {
	const name = "simulation"
	if c.tx.Revision.PhoneProvider() != nil {
		header := catalog.Header{Kind: catalog.KindPhoneProvider, Name: name}
		c.put(&catalog.PhoneProvider{Header: header, AccountSID: "AC" + strings.Repeat("0", 32), Secret: name, From: "+12025550199"})
	}
	if c.tx.Revision.SlackApp() != nil {
		c.put(&catalog.SlackApp{Header: catalog.Header{Kind: catalog.KindSlackApp, Name: name}, Secret: name})
	}
}

func (c *selection) put(definition catalog.Definition) {
	ref := definition.Head().Ref()
	c.taken[ref], c.order = definition, append(c.order, ref)
}

var errOutOfView = fault.New(fault.Forbidden, "this chain depends on a definition that you may not view, so it cannot be simulated for you")

// take adds a definition with all that it depends on.
func (c *selection) take(ref catalog.Ref) error {
	definition := c.tx.Revision.Get(ref)
	switch {
	case c.taken[ref] != nil:
		return nil
	case !c.caller.MayView(definition):
		return errOutOfView
	case len(c.order) >= maxSimulatedDefinitions:
		return fault.New(fault.Invalid, "this chain can depend on more than %d definitions; use rouse simulate", maxSimulatedDefinitions)
	}
	needs, err := c.needsOf(definition)
	if err == nil {
		definition, err = c.asPaged(definition)
	}
	if err != nil {
		return err
	}
	c.put(definition)
	for _, need := range needs {
		if err == nil {
			err = c.take(need)
		}
	}
	return err
}

func (c *selection) needsOf(definition catalog.Definition) (needs []catalog.Ref, err error) {
	ref := definition.Head().Ref()
	for _, link := range c.tx.Revision.Links(ref) {
		switch {
		case link.To.Kind == catalog.KindRole && !c.acts(ref):
		case ref.Kind == catalog.KindTeam && link.To.Kind == catalog.KindEscalation:
		default:
			needs = append(needs, link.To)
		}
	}
	if ref.Kind == catalog.KindUser {
		channels, err := c.channelsOfSteps(ref.Name)
		return append(needs, channels...), err
	}
	if ref.Kind != catalog.KindSchedule {
		return needs, nil
	}
	overrides, err := schedules.LoadOverrides(c.tx, ref.Name)
	for _, o := range overrides {
		if o.InsteadOf == "" || c.tx.Revision.User(o.InsteadOf) != nil {
			c.covers, needs = append(c.covers, o), append(needs, access.User(o.User).Ref())
			if o.InsteadOf != "" {
				needs = append(needs, access.User(o.InsteadOf).Ref())
			}
		}
	}
	return needs, err
}

// channelsOfSteps returns those that a user's steps name, which their profile may have chosen.
func (c *selection) channelsOfSteps(name string) (channels []catalog.Ref, err error) {
	user, err := profiles.Effective(c.tx, name)
	if err != nil {
		return nil, err
	}
	for _, step := range user.Notify {
		for _, way := range step.By {
			if channel, isChannel := way.Channel(); isChannel {
				channels = append(channels, catalog.Ref{Kind: catalog.KindChannel, Name: channel})
			}
		}
	}
	return channels, nil
}

// acts reports whether a user's roles can matter: they do to a post-alert script.
func (c *selection) acts(user catalog.Ref) bool {
	return slices.ContainsFunc(c.tx.Revision.LinksTo(user), func(link catalog.Link) bool {
		return link.Field == "actionSubject" && c.caller.MayView(c.tx.Revision.Get(link.From))
	})
}

// asPaged lays a user's profile over them, and leaves out what plays no part in a page: the roles
// of a user who does not act, and the escalation of a team.
func (c *selection) asPaged(definition catalog.Definition) (catalog.Definition, error) {
	switch d := definition.(type) {
	case *catalog.Team:
		return &catalog.Team{Header: d.Header, Members: d.Members}, nil
	case *catalog.User:
		effective, err := profiles.Effective(c.tx, d.Name)
		if err != nil {
			return nil, err
		}
		user := *effective
		if !c.acts(d.Ref()) {
			user.Roles = nil
		}
		return &user, nil
	}
	return definition, nil
}

// takeGuesses adds all that is wholly in view of each kind whose names a stage works out.
func (c *selection) takeGuesses() error {
	done := map[catalog.Kind]bool{}
	for i := 0; i < len(c.order); i++ {
		stage, ok := c.taken[c.order[i]].(*catalog.Escalation)
		if !ok {
			continue
		}
		for _, kind := range stage.OpenKinds() {
			c.guessed = true
			if !done[kind] {
				done[kind] = true
				if err := c.takeAll(kind); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *selection) takeAll(kind catalog.Kind) error {
	for _, definition := range c.caller.Visible(kind, c.tx.Revision.Catalog) {
		taken, covers := len(c.order), len(c.covers)
		err := c.take(definition.Head().Ref())
		if errors.Is(err, errOutOfView) {
			for _, ref := range c.order[taken:] {
				delete(c.taken, ref)
			}
			c.order, c.covers = c.order[:taken], c.covers[:covers]
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *selection) file() catalog.File {
	definitions := make([]catalog.Definition, len(c.order))
	for i, ref := range c.order {
		definitions[i] = c.taken[ref]
	}
	return catalog.File{Name: "simulation", Content: catalog.Documents(definitions)}
}
