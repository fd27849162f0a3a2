// Package engine wires together the services that carry out Rouse's use cases, the
// same in every runtime. Each service is a package below this one. A use case loads
// records, applies a rule, commits, and then carries out the effects.
package engine

import (
	"log/slog"
	"slices"
	"time"

	"rouse/shared/encryption"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/auth"
	"rouse/shared/engine/backup"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/drills"
	"rouse/shared/engine/health"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/engine/intake"
	"rouse/shared/engine/links"
	"rouse/shared/engine/phones"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/promotions"
	"rouse/shared/engine/records"
	"rouse/shared/engine/replays"
	"rouse/shared/engine/scheduler"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/secrets"
	"rouse/shared/engine/sessions"
	"rouse/shared/engine/shifts"
	"rouse/shared/engine/silencing"
	"rouse/shared/engine/slackapp"
	"rouse/shared/identity"
	"rouse/shared/notify"
	"rouse/shared/process"
	"rouse/shared/promotion"
	"rouse/shared/store"
)

// Config is what a runtime gives the engine. A process leaves out the adapters that its
// use cases do not call, and so does not link them.
type Config struct {
	Store  store.Store
	Mailer notify.Mailer
	Poster notify.Poster
	Phone  notify.Phone
	Slack  notify.Slack
	Alarm  records.Alarm
	// Performer makes the calls of http, lambda and automation activities.
	Performer process.Performer
	// CallLimit, if set, bounds those calls, where they share their capacity with paging.
	CallLimit processes.CallLimit
	// Workers do what waits on other systems. Without them, whatever wakes a record does that too.
	Workers records.Workers
	// Prober runs the checks of agentless servers.
	Prober checks.Prober
	// Keys encrypts secrets and signing keys. Without it they are stored plain.
	Keys *encryption.Keyring
	// TimersBusy, if set, is asked before an alert gets a timer of its own, and says that it must share one.
	TimersBusy func() bool
	// SignInLinks takes the requests for sign-in links where no goroutine outlasts its request.
	SignInLinks auth.LinkQueue
	// IdentityProviders speaks OpenID Connect, for signing in to the console.
	IdentityProviders identity.Providers
	// Remotes carries promotions to other instances.
	Remotes promotion.Remotes
	// Simulator plays the simulations that people ask for.
	Simulator definitions.Simulator
	// PublicURL starts every link. It is never taken from a request.
	PublicURL string
	// Fallback is mailed when a whole chain reaches nobody.
	Fallback string
	// AlarmSource names the source to which the runtime gives CloudWatch alarms, if it takes any.
	AlarmSource string
	// Examiners add the runtime's own findings to the doctor's.
	Examiners []health.Examiner
	// Unit names this engine among those that share the store; by default, records.PrimaryUnit.
	Unit string
	// LongRunning says that the process stays up, and has a timer that wakes every
	// record on time. Otherwise a sweep wakes the records that have no timer of their own.
	LongRunning bool
	// HoldSyncs lets a sync wait for news, which needs every commit to be this engine's.
	HoldSyncs bool
	// SyncEvery is how often clients are told to sync.
	SyncEvery time.Duration
	// Pulse is how often the runtime calls Sweep or Tick; by default, each minute.
	Pulse time.Duration
	// Now is the clock; by default, the real one.
	Now func() time.Time
	// After is time.After on that clock.
	After func(time.Duration) <-chan time.Time
	Log   *slog.Logger
}

// An Engine is safe for concurrent use, and several may share one store.
type Engine struct {
	Alerts      *alerts.Service
	Audit       *audit.Service
	Auth        *auth.Service
	Backup      *backup.Service
	Checks      *checks.Service
	Definitions *definitions.Service
	Delivery    *delivery.Service
	Drills      *drills.Service
	Health      *health.Service
	Heartbeats  *heartbeats.Service
	Intake      *intake.Service
	Links       *links.Service
	Phones      *phones.Service
	Processes   *processes.Service
	Profiles    *profiles.Service
	Promotions  *promotions.Service
	Replays     *replays.Service
	Scheduler   *scheduler.Service
	Schedules   *schedules.Service
	Secrets     *secrets.Service
	Sessions    *sessions.Service
	Shifts      *shifts.Service
	Silences    *silencing.Service
	Slack       *slackapp.Service
	// Records is for a simulation, which sets up what no use case could, such as the past.
	Records *records.DB
}

// New returns an engine. It starts no goroutine: the runtime drives it.
func New(c Config) *Engine {
	db := records.New(records.Config{
		Store: c.Store, Alarm: c.Alarm, TimersBusy: c.TimersBusy, Keys: c.Keys, PublicURL: c.PublicURL, Fallback: c.Fallback,
		Unit: c.Unit, LongRunning: c.LongRunning, Pulse: c.Pulse, Clock: c.Now, Log: c.Log,
	})
	if c.After == nil {
		c.After = time.After
	}
	carriers := notify.Carriers{Mailer: c.Mailer, Poster: c.Poster, Phone: c.Phone, Slack: c.Slack}
	e := &Engine{
		Alerts:      alerts.New(db),
		Audit:       audit.New(db),
		Auth:        auth.New(db, c.Mailer, c.SignInLinks, c.IdentityProviders),
		Backup:      backup.New(db),
		Checks:      checks.New(db),
		Definitions: definitions.New(db, c.Simulator),
		Delivery:    delivery.New(db, carriers, c.After),
		Drills:      drills.New(db),
		Heartbeats:  heartbeats.New(db),
		Intake:      intake.New(db),
		Links:       links.New(db),
		Phones:      phones.New(db, c.Phone),
		Processes:   processes.New(db),
		Replays:     replays.New(db),
		Schedules:   schedules.New(db),
		Secrets:     secrets.New(db),
		Sessions:    sessions.New(db, c.SyncEvery, c.HoldSyncs),
		Shifts:      shifts.New(db),
		Silences:    silencing.New(db),
		Records:     db,
	}
	e.Slack = slackapp.New(db, c.Slack, e.Alerts)
	e.Health = health.New(db, carriers, c.AlarmSource, append(slices.Clone(c.Examiners), e.Auth.ExamineProviders, e.Slack.ExamineSocket))
	e.Profiles = profiles.New(db, e.Delivery, e.Phones)
	e.Promotions = promotions.New(db, e.Definitions, c.Remotes)
	e.Scheduler = scheduler.New(db, scheduler.Services{
		Alerts: e.Alerts, Checks: e.Checks, Delivery: e.Delivery, Links: e.Links, Processes: e.Processes, Promotions: e.Promotions, Sessions: e.Sessions,
		Phones: e.Phones, Silences: e.Silences, Slack: e.Slack,
	})
	e.Schedules.OverridesChanged, e.Profiles.Changed = shifts.OverridesChanged, shifts.ProfileChanged
	db.Wake, db.OutboxChanged = e.Scheduler.Wake, e.Delivery.OutboxChanged
	e.Processes.Performer, db.Workers, db.Work = c.Performer, c.Workers, e.Scheduler.Work
	e.Checks.Prober, e.Processes.CallLimit = c.Prober, c.CallLimit
	return e
}
