package standalone

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"rouse/infra/safehttp"
)

const (
	purgeEvery   = time.Hour
	keptReadings = 24
	pingEvery    = time.Minute
)

func (s *Server) purgePeriodically(ctx context.Context) {
	s.repeat(ctx, purgeEvery, "could not delete expired records", func() error { return s.purge(ctx, time.Now()) })
}

// purge keeps the clock's readings in a file, since a wrong clock outlasts a restart.
func (s *Server) purge(ctx context.Context, now time.Time) error {
	var clock purgeClock
	// With no readings, as in a new folder, the clock is taken as it is.
	if saved, err := os.ReadFile(s.dir.Path(clockFile)); err == nil {
		_ = json.Unmarshal(saved, &clock.readings)
	}
	_, purgeErr := s.store.Purge(ctx, clock.read(now))
	readings, err := json.Marshal(clock.readings)
	if err == nil {
		err = s.dir.WriteFile(clockFile, readings)
	}
	return errors.Join(purgeErr, err)
}

// A purgeClock follows a jump forward only once it has lasted a day, since records
// that a wrong clock deletes do not come back when it is corrected.
type purgeClock struct{ readings []time.Time }

// read is called once each purgeEvery.
func (c *purgeClock) read(now time.Time) time.Time {
	for i := range c.readings {
		c.readings[i] = c.readings[i].Add(purgeEvery)
	}
	c.readings = append(c.readings[max(0, len(c.readings)-keptReadings):], now.Round(0))
	return slices.MinFunc(c.readings, time.Time.Compare)
}

func (s *Server) pingPeriodically(ctx context.Context) {
	if s.config.PingURL == "" {
		return
	}
	s.repeat(ctx, pingEvery, "the outside URL was not pinged", func() error {
		if err := s.engine.Health.Check(ctx); err != nil {
			return err
		}
		return safehttp.Ping(ctx, s.config.PingURL)
	})
}

// repeat runs a job now and then once in each period, until ctx ends.
func (s *Server) repeat(ctx context.Context, every time.Duration, failure string, job func() error) {
	for ticks := time.Tick(every); ; {
		err := job()
		if err != nil && ctx.Err() == nil {
			s.config.Log.Warn(failure, "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
