package pagerduty

import (
	"cmp"
	"slices"
	"time"

	"rouse/importer/account"
	"rouse/importer/proof"
	"rouse/importer/rota"
	"rouse/shared/catalog"
)

func (c *converter) addSchedule(s schedule) {
	subject := account.Subject("Schedule", s.foreign().Name)
	d := account.Draft{Foreign: s.foreign(), Team: c.teamOf(s.Teams), Description: s.Description, Zone: c.Zone(s.TimeZone, subject)}
	if s.shiftBased {
		d.Overlap = catalog.OverlapAll
		d.Readings = []rota.Reading{c.shiftsOf(s, d.Zone, false, subject), c.shiftsOf(s, d.Zone, true, subject)}
	} else {
		d.Readings = []rota.Reading{c.layersOf(s, d.Zone, subject)}
	}
	switch {
	case s.Final.Entries != nil:
		for _, e := range *s.Final.Entries {
			d.Final = append(d.Final, c.period(e.User, e.Start, e.End))
		}
	case s.Final.Assignments != nil:
		for _, a := range *s.Final.Assignments {
			if a.Member.Type != emptyMember {
				d.Final = append(d.Final, c.period(reference{ID: a.Member.UserID}, a.Start, a.End))
			}
		}
	default:
		d.Unproved = "its final schedule could not be read"
	}
	c.AddSchedule(d)
}

// period gives an unknown user a name that no user can have, so that they are a difference.
func (c *converter) period(user reference, from, to time.Time) proof.Period {
	name := c.Name(catalog.KindUser, user.foreign())
	return proof.Period{User: cmp.Or(name, account.Subject("user", cmp.Or(user.Summary, user.ID))), From: from, To: cmp.Or(to, c.At.Add(proof.Length))}
}

func (c *converter) layersOf(s schedule, zone *time.Location, subject string) (reading rota.Reading) {
	// The top layer comes first, and in Rouse the last wins.
	for _, l := range slices.Backward(s.Layers) {
		r := rota.Rotation{First: cmp.Or(l.VirtualStart, l.Start), From: l.Start, End: l.End, Zone: zone, Pattern: rota.Every(seconds(l.TurnSeconds))}
		if !r.Over(c.At) {
			if len(l.Users) > 1 && (l.TurnSeconds < 60 || r.First.IsZero()) {
				c.Note(account.MayPageFewer, subject, "A layer has no start, or turns of under a minute, and is left out.", "Add it by hand.")
				continue
			}
			r.Pattern.During = c.Hours(l.stretches(), subject)
			for _, listed := range l.Users {
				r.Turns = append(r.Turns, rota.Turn(c.resolve(catalog.KindUser, listed.User, subject)))
			}
		}
		reading.Rotations = append(reading.Rotations, r)
	}
	for _, o := range s.overrides {
		if user := c.resolve(catalog.KindUser, o.User, subject); user != "" {
			reading.Overrides = append(reading.Overrides, rota.Override{User: user, From: o.Start, To: o.End})
		}
	}
	return reading
}

// stretches are widened to whole minutes.
func (l layer) stretches() (stretches []rota.Stretch) {
	for _, r := range l.Restrictions {
		begins := secondOfDay(r.StartTime)
		start, length := begins/60, (begins%60+r.Seconds+59)/60
		if r.Type == "weekly_restriction" {
			stretches = append(stretches, rota.Stretch{Start: (r.StartDay-1)*rota.Day + start, Length: length})
		} else {
			stretches = append(stretches, rota.Daily(start, length)...)
		}
	}
	return stretches
}
