package catalog

import (
	"cmp"
	"slices"
	"time"

	"rouse/shared/catalog/cron"
	"rouse/shared/catalog/yamldoc"
)

// A Heartbeat expects pings from a job. It raises an alert when a ping is late, or says
// that the job failed.
type Heartbeat struct {
	Header
	Aliased
	// The time from one ping to the next. It is at least `1s`.
	Every *Duration `json:"every,omitempty" exclusive:"true"`
	// When the job runs, as a cron line of five fields such as `"0 2 * * *"`. It can also be
	// `"@hourly"`, `"@daily"`, `"@weekly"`, `"@monthly"` or `"@yearly"`. A line that never
	// fires is refused.
	Cron string `json:"cron,omitempty" exclusive:"true"`
	// The time zone of the machine that runs the job. It is only for `cron`.
	Timezone string `json:"timezone,omitempty" default:"UTC"`
	// How late a ping may be. It is at least `1s`. By default it is `5m`, or `every` if that
	// is shorter.
	Grace *Duration `json:"grace,omitempty"`
	// The longest time from a `/start` ping to the end of the job. It is at least `1s`. By
	// default it is the same as `grace`.
	MaxRun *Duration `json:"maxRun,omitempty"`
	// The `adhoc` source on which the alert is raised.
	Source string `json:"source" required:"true" names:"AlertSource"`
	// Up to 500 more sources whose tokens may ping it by name, as Opsgenie's senders do. Those
	// of `source` always may.
	PingedBy []string `json:"pingedBy,omitempty" names:"AlertSource"`
	// The alert's severity.
	Severity Severity `json:"severity,omitempty" default:"critical"`
	// The URL that the job pings. `rouse get` adds it, and `rouse apply` ignores it.
	//
	// It is empty in a catalog.
	PingURL string `json:"pingUrl,omitempty"`
}

const (
	defaultGrace = 5 * time.Minute
	maxPingedBy  = 500
)

// Heartbeat returns the Heartbeat of that name, or nil.
func (c *Catalog) Heartbeat(name string) *Heartbeat {
	return lookup[*Heartbeat](c, KindHeartbeat, name)
}

// TakesPingsOf reports whether the token of a source may ping it.
func (h *Heartbeat) TakesPingsOf(source string) bool {
	return h.Source == source || slices.Contains(h.PingedBy, source)
}

// GraceTime is how late a ping may be.
func (h *Heartbeat) GraceTime() time.Duration {
	return h.Grace.or(min(defaultGrace, h.Every.or(defaultGrace)))
}

// RunLimit is the longest time from a start to its end.
func (h *Heartbeat) RunLimit() time.Duration { return h.MaxRun.or(h.GraceTime()) }

// AlertSeverity is the severity of a missed or failed run.
func (h *Heartbeat) AlertSeverity() Severity { return cmp.Or(h.Severity, Critical) }

// NextDue returns when the ping that follows one at that time is due, without
// the grace. It is the zero time only for a Heartbeat that Apply would refuse.
func (h *Heartbeat) NextDue(after time.Time) time.Time {
	if h.Every != nil {
		return after.Add(time.Duration(*h.Every))
	}
	line, err := cron.Parse(h.Cron)
	if err != nil {
		return time.Time{}
	}
	return line.Next(after.In(zoneNamed(h.Timezone))).In(after.Location())
}

func (h *Heartbeat) validate(f yamldoc.Field) {
	h.PingURL = ""
	key := onlyOneOf(f, "a heartbeat", "every", "cron")
	switch key {
	case "every":
		atLeastASecond(f.At("every"), h.Every)
		onlyFor(f.At("timezone"), "every", "cron")
	case "cron":
		validateZone(f.At("timezone"), h.Timezone)
		h.validateCron(f.At("cron"))
	}
	atLeastASecond(f.At("grace"), h.Grace)
	atLeastASecond(f.At("maxRun"), h.MaxRun)
	validateName(f.At("source"), h.Source)
	h.PingedBy = normalizeNames(f.At("pingedBy"), h.PingedBy)
	validateCount(f.At("pingedBy"), len(h.PingedBy), maxPingedBy)
	oneOf(f.At("severity"), &h.Severity, severities...)
}

func (h *Heartbeat) validateCron(f yamldoc.Field) {
	if _, err := cron.Parse(h.Cron); err != nil {
		f.Errorf("%s is not a cron line: %v", yamldoc.Quote(h.Cron), err)
	} else if h.NextDue(sampleTime).IsZero() {
		f.Errorf("%s never fires, so no ping would ever be missed", yamldoc.Quote(h.Cron))
	}
}

func (h *Heartbeat) references(f yamldoc.Field) []reference {
	source := reference{from: f.At("source"), to: Ref{KindSource, h.Source}, errorOf: adhocSourceError}
	return append([]reference{source}, listReferences(f.At("pingedBy"), KindSource, h.PingedBy)...)
}
