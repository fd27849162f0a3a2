package catalog

import (
	"strings"
	"time"

	"rouse/shared/catalog/yamldoc"
)

// Settings apply to the whole engine. The only one is named "default".
type Settings struct {
	Header
	MinResend    *Duration `json:"minResend,omitempty"`
	SessionLease *Duration `json:"sessionLease,omitempty"`
	Retention    *Duration `json:"retention,omitempty"`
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
