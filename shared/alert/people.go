package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/text"
	"rouse/shared/times"
)

// A contact is a target, and how long after its stage it is paged.
type contact struct {
	Target
	after time.Duration
	// quiet is as in a Recipient.
	quiet string
}

// User returns a user with what they have set themselves, or nil.
func (w World) User(name string) *catalog.User {
	name = w.Catalog.Current(catalog.Ref{Kind: catalog.KindUser, Name: name}).Name
	user := w.Catalog.User(name)
	if user == nil || w.Profile == nil {
		return user
	}
	return w.Profile(name)
}

// Targets returns whom a stage would page at a time, at once or by their later steps, and why any
// of its addresses leads to nobody.
func (a *Alert) Targets(stage *catalog.Escalation, world World, at time.Time) (targets []Target, gaps []error) {
	contacts, gaps := a.contacts(stage, world, at)
	return targetsIn(contacts), gaps
}

// ContactMethods returns every target of a user's steps at the alert's severity.
func (a *Alert) ContactMethods(user string, world World) []Target {
	return targetsIn(a.contactsOf(user, world))
}

func targetsIn(contacts []contact) (targets []Target) {
	for _, c := range contacts {
		if !slices.ContainsFunc(targets, func(t Target) bool { return strings.EqualFold(t.Address, c.Address) }) {
			targets = append(targets, c.Target)
		}
	}
	return targets
}

func (a *Alert) contacts(stage *catalog.Escalation, world World, at time.Time) (contacts []contact, gaps []error) {
	addresses, gaps := stage.Recipients(a.Variables(at))
	for _, address := range addresses {
		found, gap := a.resolve(address, world, at)
		if gap != nil {
			gaps = append(gaps, gap)
		}
		for _, c := range found {
			if !slices.ContainsFunc(contacts, func(other contact) bool { return other.after == c.after && strings.EqualFold(other.Address, c.Address) }) {
				contacts = append(contacts, c)
			}
		}
	}
	return contacts, gaps
}

func (a *Alert) resolve(address string, world World, at time.Time) (contacts []contact, gap error) {
	address = world.Catalog.CurrentAddress(address)
	ref, named := catalog.SplitAddress(address)
	switch {
	case !named:
		return []contact{{Target: Target{Address: address}}}, nil
	case world.Catalog.Get(ref) == nil:
		return nil, fmt.Errorf("%s does not exist", ref)
	case ref.Kind == catalog.KindChannel:
		return []contact{{Target: Target{Address: ChannelPrefix + ref.Name}}}, nil
	}
	users, gap := usersAt(address, world, at)
	if missed := a.newlyOnCall(address, world, at); len(missed) > 0 {
		users, gap = missed, nil
	}
	for _, name := range users {
		found := a.contactsOf(name, world)
		contacts = append(contacts, found...)
		if len(found) == 0 {
			gap = fmt.Errorf("%s has no way to be reached at severity %s", catalog.Ref{Kind: catalog.KindUser, Name: name}, a.Severity)
		}
	}
	return contacts, gap
}

// newlyOnCall returns whom next: or previous: pages if the schedule has changed hands since it paged
// for the alert. Both pass over whoever is on call, who in that case has yet to hear of it.
func (a *Alert) newlyOnCall(address string, world World, at time.Time) []string {
	ref, _ := catalog.SplitAddress(address)
	if ref.Kind != catalog.KindSchedule || strings.HasPrefix(address, catalog.ScheduleAddress) || a.PagedAt.IsZero() {
		return nil
	}
	wasPaged := func(user string) bool {
		return a.stepsOf(user) != nil || slices.ContainsFunc(a.Recipients, func(r Recipient) bool { return r.User == user && a.wasPaged(&r) })
	}
	schedule, overrides := world.Catalog.Schedule(ref.Name), world.Overrides(ref.Name)
	if !slices.ContainsFunc(oncall.At(schedule, overrides, times.Later(a.PagedAt, a.ReopenedAt)), wasPaged) {
		return nil
	}
	return slices.DeleteFunc(oncall.At(schedule, overrides, at), wasPaged)
}

// usersAt returns those for whom the address of an existing user, team or schedule stands.
func usersAt(address string, world World, at time.Time) (users []string, gap error) {
	ref, _ := catalog.SplitAddress(address)
	lacks := ""
	switch prefix := strings.TrimSuffix(address, ref.Name); prefix {
	case catalog.TeamAddress:
		users, lacks = world.Catalog.Team(ref.Name).Members, "no members"
	case catalog.ScheduleAddress:
		users, lacks = oncall.At(world.Catalog.Schedule(ref.Name), world.Overrides(ref.Name), at), "nobody on call"
	case catalog.NextAddress:
		users, lacks = oncall.Next(world.Catalog.Schedule(ref.Name), world.Overrides(ref.Name), at), "no next person"
	case catalog.PreviousAddress:
		users, lacks = oncall.Previous(world.Catalog.Schedule(ref.Name), world.Overrides(ref.Name), at), "no previous person"
	default:
		users = []string{ref.Name}
	}
	if len(users) == 0 {
		return nil, fmt.Errorf("%s has %s", ref, lacks)
	}
	return users, nil
}

func (a *Alert) contactsOf(name string, world World) (contacts []contact) {
	user := world.User(name)
	for _, way := range world.Catalog.Contacts(user, a.Severity) {
		contacts = append(contacts, contact{TargetOf(name, way), way.After, quietAddress(user, way)})
	}
	return contacts
}

// listContacts is for the timeline.
func listContacts(contacts []contact) string {
	names := make([]string, len(contacts))
	for i, c := range contacts {
		names[i] = c.String()
		if c.after > 0 {
			names[i] += " after " + catalog.Duration(c.after).String()
		}
	}
	return text.Cut(strings.Join(names, ", "), text.MaxOutputBytes)
}
