package timeparse_test

import (
	"testing"
	"time"

	"rouse/shared/timeparse"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"Saturday 2am Europe/London", "2026-10-03T02:00:00.5+05:30", "in 2h", "Fri, 2 Oct 2026 at 24:00 utc"} {
		f.Add(seed)
	}
	now := time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, typed string) {
		at, err := timeparse.Parse(typed, now)
		if err != nil {
			if len(err.Error()) > 1500 {
				t.Errorf("too long a message: %v", err)
			}
			return
		}
		if end, err := timeparse.ParseEnd(typed, now, now); err == nil && end.Before(at) {
			t.Errorf("%q is %s as a start, and the earlier %s as an end", typed, at, end)
		}
		// A zone can carry a time just past the years that may be typed.
		at = at.UTC()
		if at.Year() < 1970 || at.Year() > 2999 {
			return
		}
		if again, err := timeparse.Parse(at.Format(time.RFC3339Nano), now); !again.Equal(at) || err != nil {
			t.Errorf("%q is %s, which reads as %s, %v", typed, at, again, err)
		}
	})
}
