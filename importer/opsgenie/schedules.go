package opsgenie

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
	subject := account.Subject("Schedule", s.Name)
	if s.off() {
		c.Note(account.LeftOut, subject, "It is disabled in Opsgenie, so it pages nobody.", "If it is needed, enable it and import again.")
		return
	}
	d := account.Draft{
		Foreign: s.foreign(), Team: c.teamName(s.OwnerTeam), Description: s.Description,
		Zone: c.Zone(s.Timezone, subject), Overlap: catalog.OverlapAll,
	}
	reading := rota.Reading{Forwards: c.forwards()}
	for _, r := range s.Rotations {
		if converted, ok := c.rotation(r, d.Zone, subject); ok {
			reading.Rotations = append(reading.Rotations, converted)
		}
	}
	for _, o := range s.overrides {
		if o.EndDate.After(c.At) {
			reading.Overrides = append(reading.Overrides, c.override(o, s, subject)...)
		}
	}
	d.Readings = readings(reading)
	d.Final, d.Unproved = c.final(s.timeline)
	c.AddSchedule(d)
}

// readings adds the other answers to two questions: whether a daily turn passes on a day that is
// restricted away, and whether an override of all rotations also fills the hours between them.
func readings(plain rota.Reading) []rota.Reading {
	skipping := plain
	skipping.Rotations = nil
	var ids []string
	for _, r := range plain.Rotations {
		skipping.Rotations, ids = append(skipping.Rotations, r.SkippingIdleDays()), append(ids, r.ID)
	}
	all := []rota.Reading{plain}
	if slices.ContainsFunc(skipping.Rotations, func(r rota.Rotation) bool { return !r.Pattern.Recurrence.IsZero() }) {
		all = append(all, skipping)
	}
	if !slices.ContainsFunc(plain.Overrides, func(o rota.Override) bool { return len(o.Rotations) == 0 }) {
		return all
	}
	for _, reading := range slices.Clone(all) {
		reading.Overrides = slices.Clone(reading.Overrides)
		for i, o := range reading.Overrides {
			if len(o.Rotations) == 0 {
				reading.Overrides[i].Rotations = ids
			}
		}
		all = append(all, reading)
	}
	return all
}

func (c *converter) rotation(r rotation, zone *time.Location, subject string) (rota.Rotation, bool) {
	const longest = 3650 * 24 * time.Hour
	unit := map[string]time.Duration{"hourly": time.Hour, "daily": 24 * time.Hour, "weekly": 7 * 24 * time.Hour}[r.Type]
	if unit == 0 || time.Duration(r.Length) > longest/unit || r.StartDate.IsZero() {
		c.Note(account.MayPageFewer, subject, "A rotation has no start, or turns of an unknown kind, and is left out.", "Add it by hand.")
		return rota.Rotation{}, false
	}
	converted := rota.Rotation{
		ID: r.Key(), First: r.StartDate, From: r.StartDate, End: r.EndDate, Zone: zone, Pattern: rota.Every(time.Duration(max(1, r.Length)) * unit),
	}
	if converted.Over(c.At) {
		return converted, true
	}
	converted.Pattern.During = c.Hours(r.TimeRestriction.stretches(), subject)
	for _, participant := range r.Participants {
		converted.Turns = append(converted.Turns, c.peopleOf(participant, subject))
	}
	return converted, true
}

// peopleOf returns who has a participant's turn. An empty turn is kept, or later ones would shift.
func (c *converter) peopleOf(participant reference, subject string) []string {
	switch participant.Type {
	case "none":
		return nil
	case "team":
		c.Note(account.Approximated, subject, "A turn belongs to a team. All its members of today are on call in it, each in a rotation of their own.", "Name the people who should have that turn.")
		return c.Members(c.resolve(catalog.KindTeam, participant, subject))
	case "escalation":
		c.Note(account.MayPageFewer, subject, "A turn belongs to an escalation, which a rotation cannot hold. The members of the team that owns it are on call in its place.", "Name the people who should have that turn.")
		if e := c.escalationNamed[c.resolve(catalog.KindEscalation, participant, subject)]; e != nil {
			return c.Members(c.teamName(e.OwnerTeam))
		}
		return nil
	}
	return rota.Turn(c.resolve(catalog.KindUser, participant, subject))
}

func (c *converter) override(o override, s schedule, subject string) []rota.Override {
	converted := rota.Override{From: o.StartDate, To: o.EndDate}
	if o.User.Type != "none" {
		// The rotation's own person is better than nobody.
		if converted.User = c.resolve(catalog.KindUser, o.User, subject); converted.User == "" {
			return nil
		}
	}
	for _, named := range o.Rotations {
		i := slices.IndexFunc(s.Rotations, func(r rotation) bool { return named.ID == "" && r.Name == named.Name })
		if i >= 0 {
			named = s.Rotations[i].reference
		}
		converted.Rotations = append(converted.Rotations, named.Key())
	}
	return []rota.Override{converted}
}

func (c *converter) forwards() (forwards []rota.Override) {
	for _, f := range c.forwardings {
		from, to := c.Name(catalog.KindUser, f.FromUser.foreign()), c.Name(catalog.KindUser, f.ToUser.foreign())
		if from != "" && to != "" {
			forwards = append(forwards, rota.Override{User: to, InsteadOf: from, From: f.StartDate, To: cmp.Or(f.EndDate, c.At.Add(rota.Reach))})
		}
	}
	return forwards
}

func (c *converter) noteForwardings() {
	for _, f := range c.forwardings {
		if f.EndDate.IsZero() || f.EndDate.After(c.At) {
			c.Note(account.MayPageFewer, account.Subject("Forwarding from", f.FromUser.Username+" to "+f.ToUser.Username),
				"It is now an override in each schedule in which the first user has a shift. A stage that names that user or their team still pages them, and not their stand-in.",
				"If such a stage matters, add the stand-in to it for that time.")
		}
	}
}

// final returns the timeline's periods, or else why it proves nothing.
func (c *converter) final(t *timeline) (periods []proof.Period, unproved string) {
	switch {
	case t == nil:
		return nil, "its timeline could not be read"
	case t.Final == nil:
		return nil, "Opsgenie's answer has no final timeline"
	case t.StartDate.After(c.At) || !t.EndDate.IsZero() && t.EndDate.Before(c.At.Add(proof.Length)):
		return nil, "Opsgenie's timeline does not cover the 90 days"
	}
	for _, r := range t.Final.Rotations {
		for _, p := range r.Periods {
			for _, user := range c.recipients(p.Recipient) {
				periods = append(periods, proof.Period{User: user, From: p.StartDate, To: p.EndDate})
			}
		}
	}
	return periods, ""
}

// recipients gives what Rouse has no user for a name that no user can have, so that it is a difference.
func (c *converter) recipients(r reference) []string {
	switch team, user := c.teamName(r), c.Name(catalog.KindUser, r.foreign()); {
	case r.Type == "none" || r == reference{} || r.ID != "" && c.off[r.ID]:
		return nil
	case r.Type == "team" && team != "":
		return c.Members(team)
	case r.Type != "team" && r.Type != "escalation" && user != "":
		return []string{user}
	}
	return []string{account.Subject(cmp.Or(r.Type, "user"), cmp.Or(r.foreign().Name, r.ID))}
}
