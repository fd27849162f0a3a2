package catalog

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/duration"
)

// A Duration is a length of time, written with units from ms to w.
type Duration time.Duration

const (
	day         = 24 * time.Hour
	maxDuration = 3653 * day // ten years
)

var (
	durationUnits = map[string]time.Duration{
		"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day,
	}
	durationTerm = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([A-Za-z]*) *`)
)

// ParseDuration reads a duration such as 90s, 1h30m or 2d, of at most ten years.
func ParseDuration(s string) (Duration, error) {
	rest := strings.TrimSpace(s)
	if rest == "0" {
		return 0, nil
	}
	var nanoseconds float64
	for first := true; first || rest != ""; first = false {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil || term[2] == "" && term[0] != rest {
			return 0, fmt.Errorf("%s is not a duration; write one such as 90s, 15m, 1h30m or 2d", yamldoc.Quote(s))
		}
		unit, err := durationUnit(s, term[2])
		if err != nil {
			return 0, err
		}
		number, err := strconv.ParseFloat(term[1], 64)
		nanoseconds += number * float64(unit)
		if err != nil || nanoseconds > float64(maxDuration) {
			return 0, fmt.Errorf("%s is longer than ten years", yamldoc.Quote(s))
		}
		rest = rest[len(term[0]):]
	}
	return Duration(math.Round(nanoseconds/float64(time.Millisecond))) * Duration(time.Millisecond), nil
}

func durationUnit(duration, name string) (time.Duration, error) {
	unit, known := durationUnits[strings.ToLower(name)]
	switch {
	case name == "":
		return 0, fmt.Errorf("%s has no unit; write %.20sm or %.20ss", yamldoc.Quote(duration), duration, duration)
	case name == "M":
		return 0, fmt.Errorf("%s could mean minutes or months; write m for minutes, or a number of days", yamldoc.Quote(duration))
	case !known:
		return 0, fmt.Errorf("%s has the unknown unit %s; use ms, s, m, h, d or w", yamldoc.Quote(duration), yamldoc.Quote(name))
	}
	return unit, nil
}

// String gives the short form, such as 15m, 1h30m or 2d.
func (d Duration) String() string { return duration.Exact(time.Duration(d)) }

// MarshalText gives the short form.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is ParseDuration.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

func (d *Duration) or(fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	return time.Duration(*d)
}
