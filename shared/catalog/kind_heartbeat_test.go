package catalog_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
)

func heartbeat(fields string) string {
	return documents("kind: Heartbeat\nname: Backup\nsource: Ops\n"+fields, source)
}

func TestMistakesInHeartbeats(t *testing.T) {
	expectOneErrorEach(t, []mistake{
		{"never due", heartbeat(""), "a heartbeat needs one of every and cron"},
		{"both", heartbeat("every: 1d\ncron: '@daily'"), "cron cannot be given with every"},
		{"too often", heartbeat("every: 1ms"), "every must be at least 1s"},
		{"no grace", heartbeat("every: 1d\ngrace: 0"), "grace must be at least 1s"},
		{"no time to run", heartbeat("every: 1d\nmaxRun: 0"), "maxRun must be at least 1s"},
		{"stray zone", heartbeat("every: 1d\ntimezone: UTC"), "timezone has no effect with every"},
		{"bad zone", heartbeat("cron: '@daily'\ntimezone: Mars"), "is not a time zone"},
		{"six fields", heartbeat("cron: 0 0 2 * * *"), "write five fields"},
		{"reboot", heartbeat("cron: '@reboot'"), "write five fields"},
		{"interval", heartbeat("cron: '@every 1h'"), "write five fields"},
		{"zone in the line", heartbeat("cron: TZ=UTC 2 * * *"), "is not a cron line"},
		{"hour 24", heartbeat("cron: 0 24 * * *"), `a.yaml:4:7: Heartbeat Backup: cron "0 24 * * *" is not a cron line`},
		{"empty field", heartbeat("cron: ', 2 * * *'"), "never fires"},
		{"30 February", heartbeat("cron: 0 0 30 2 *"), "never fires"},
		{"unquoted star", heartbeat("cron: */5 * * * *"), "quotes"},
		{"unquoted shorthand", heartbeat("cron: @daily"), "quotes"},
		{"no source", "kind: Heartbeat\nname: Backup\nevery: 1d", "source is missing"},
		{"source of checks", heartbeat("every: 1d") + "type: check", "only an adhoc source is raised by name"},
	})
}

func TestHeartbeatDefaults(t *testing.T) {
	for fields, want := range map[string][2]time.Duration{
		"every: 1d":             {5 * time.Minute, 5 * time.Minute},
		"every: 10s":            {10 * time.Second, 10 * time.Second},
		"cron: '* * * * *'":     {5 * time.Minute, 5 * time.Minute},
		"every: 1m\ngrace: 1h":  {time.Hour, time.Hour},
		"every: 1d\nmaxRun: 3h": {5 * time.Minute, 3 * time.Hour},
	} {
		h := load(t, heartbeat(fields)).Heartbeat("Backup")
		if got := [2]time.Duration{h.GraceTime(), h.RunLimit()}; got != want || h.AlertSeverity() != catalog.Critical {
			t.Errorf("%q gives %v, %s", fields, got, h.AlertSeverity())
		}
	}
}

func TestPingURLIsIgnored(t *testing.T) {
	expectSame(t, load(t, heartbeat("every: 1d")), load(t, heartbeat("every: 1d\npingUrl: https://a.example/ping/x")))
}

func TestNextDue(t *testing.T) {
	// London's clocks skip 01:00 to 02:00 on 29 March 2026, and repeat it on 25 October.
	const london = "\ntimezone: Europe/London"
	for name, c := range map[string]struct{ fields, timesInUTC string }{
		"interval":           {"every: 1d", "2026-10-24 12:34, 2026-10-25 12:34"},
		"UTC by default":     {"cron: '@Daily'", "2026-07-01 00:00, 2026-07-02 00:00"},
		"wall time":          {"cron: 0 3 * * *" + london, "2026-10-23 12:00, 2026-10-24 02:00, 2026-10-25 03:00"},
		"skipped, fixed":     {"cron: 30 1 * * *" + london, "2026-03-28 01:30, 2026-03-29 01:00, 2026-03-30 00:30"},
		"repeated, fixed":    {"cron: 30 1 * * *" + london, "2026-10-24 00:30, 2026-10-25 00:30, 2026-10-26 01:30"},
		"in the repeat":      {"cron: 30 1 * * *" + london, "2026-10-25 01:10, 2026-10-26 01:30"},
		"skipped, starred":   {"cron: 30 * * * *" + london, "2026-03-29 00:30, 2026-03-29 01:30, 2026-03-29 02:30"},
		"skipped hour":       {"cron: '*/30 1 * * *'" + london, "2026-03-28 01:30, 2026-03-30 00:00"},
		"repeated, starred":  {"cron: '@hourly'" + london, "2026-10-25 00:00, 2026-10-25 01:00, 2026-10-25 02:00"},
		"day or weekday":     {"cron: 0 0 1 * MON", "2026-09-27 00:00, 2026-09-28 00:00, 2026-10-01 00:00, 2026-10-05 00:00"},
		"starred day":        {"cron: 0 0 */2 * 1", "2026-10-05 00:00, 2026-10-19 00:00"},
		"Sunday as 7":        {"cron: 0 0 * * 7", "2026-10-01 00:00, 2026-10-04 00:00"},
		"leap day":           {"cron: 0 0 29 2 *", "2096-02-29 00:00, 2104-02-29 00:00"},
		"end of a leap year": {"cron: 0 */12 * * *" + london, "2040-12-30 12:00, 2040-12-31 00:00, 2040-12-31 12:00, 2041-01-01 00:00"},
	} {
		const layout = "2006-01-02 15:04"
		h, want := load(t, heartbeat(c.fields)).Heartbeat("Backup"), strings.Split(c.timesInUTC, ", ")
		at, err := time.Parse(layout, want[0])
		var got []string
		for range want {
			got, at = append(got, at.Format(layout)), h.NextDue(at)
		}
		if !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
