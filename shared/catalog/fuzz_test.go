package catalog

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"rouse/shared/catalog/hours"
)

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"1h30m", "0.5 d", "15", "521w6d", "0.0004ms"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		d, err := ParseDuration(written)
		if err != nil {
			return
		}
		if again, err := ParseDuration(d.String()); again != d || err != nil || d < 0 || time.Duration(d) > maxDuration {
			t.Errorf("%q is %s, which reads as %s, %v", written, d, again, err)
		}
	})
}

func FuzzLimit(f *testing.F) {
	f.Add("3/1h")
	f.Add(" 1000 / W")
	f.Fuzz(func(t *testing.T, written string) {
		var limit, again Limit
		if limit.UnmarshalText([]byte(written)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(limit.String())); again != limit || err != nil || limit.Runs < 1 || limit.Per < time.Second {
			t.Errorf("%q is %s, which reads as %s, %v", written, limit, again, err)
		}
	})
}

func FuzzRecipient(f *testing.F) {
	for _, seed := range []string{"Duty <duty@Example.com>", "USER: duty", `"a b"@c`, "=?utf-8?q?x?= <ö@[::1]>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		address, err := parseRecipient(written)
		if err != nil {
			return
		}
		if again, err := parseRecipient(address); again != address || err != nil {
			t.Errorf("%q is %q, which reads as %q, %v", written, address, again, err)
		}
		if strings.ContainsFunc(address, func(r rune) bool { return unicode.IsControl(r) || unicode.IsSpace(r) }) {
			t.Errorf("%q could break out of a header", address)
		}
	})
}

func FuzzLocalTime(f *testing.F) {
	f.Add("2026-10-01t8:30:00.5")
	f.Fuzz(func(t *testing.T, written string) {
		local, err := hours.ParseLocal(written)
		if err != nil {
			return
		}
		if again, err := hours.ParseLocal(local.String()); again != local || err != nil {
			t.Errorf("%q is %s, which reads as %s, %v", written, local, again, err)
		}
	})
}
