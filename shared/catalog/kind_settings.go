package catalog

import (
	"strings"
	"time"

	"rouse/shared/catalog/yamldoc"
)

// Settings apply to the whole engine. There is at most one such definition, and its name
// must be `default`.
type Settings struct {
	Header
	// The least time before an alert enters the same stage again. A shorter loop is slowed to
	// it. It is at least `1s`.
	MinResend *Duration `json:"minResend,omitempty" default:"1m"`
	// How long a session lasts without a sync. It is at least `1s`.
	SessionLease *Duration `json:"sessionLease,omitempty" default:"90s"`
	// How long finished records are kept. It is at least `1s`.
	Retention *Duration `json:"retention,omitempty" default:"90d"`
}

// ResendPause is the least time before one alert re-enters one stage.
func (s *Settings) ResendPause() time.Duration { return s.MinResend.or(time.Minute) }

// Lease is how long a session lasts without a sync.
func (s *Settings) Lease() time.Duration { return s.SessionLease.or(90 * time.Second) }

// KeepFor is how long finished records are kept.
func (s *Settings) KeepFor() time.Duration { return s.Retention.or(90 * 24 * time.Hour) }

const settingsName = "default"

func (s *Settings) validate(f yamldoc.Field) {
	if strings.EqualFold(s.Name, settingsName) {
		s.Name = settingsName
	} else {
		f.At("name").Errorf("must be %s, because there is only one Settings", settingsName)
	}
	atLeastASecond(f.At("minResend"), s.MinResend)
	atLeastASecond(f.At("sessionLease"), s.SessionLease)
	atLeastASecond(f.At("retention"), s.Retention)
}
