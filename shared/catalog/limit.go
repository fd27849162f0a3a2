package catalog

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"rouse/shared/catalog/yamldoc"
)

const maxRuns = 1000

// A Limit is a number of runs in any stretch of time, written as 3/1h.
type Limit struct {
	Runs int
	Per  time.Duration
}

func (l Limit) String() string { return strconv.Itoa(l.Runs) + "/" + Duration(l.Per).String() }

// MarshalText gives the form 3/1h.
func (l Limit) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads the form 3/1h, or 3/h.
func (l *Limit) UnmarshalText(text []byte) error {
	written := string(text)
	count, period, found := strings.Cut(written, "/")
	runs, err := strconv.Atoi(strings.TrimSpace(count))
	if !found || err != nil {
		return fmt.Errorf("%s is not a number of runs in a time; write one such as 3/1h", yamldoc.Quote(written))
	}
	if runs < 1 || runs > maxRuns {
		return fmt.Errorf("%s must allow from 1 to %d runs", yamldoc.Quote(written), maxRuns)
	}
	period = strings.TrimSpace(period)
	if _, isUnit := durationUnits[strings.ToLower(period)]; isUnit {
		period = "1" + period
	}
	per, err := ParseDuration(period)
	if err != nil {
		return fmt.Errorf("%s: %w", yamldoc.Quote(written), err)
	}
	if time.Duration(per) < time.Second {
		return fmt.Errorf("%s must span at least 1s", yamldoc.Quote(written))
	}
	*l = Limit{Runs: runs, Per: time.Duration(per)}
	return nil
}
