package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/dispatch"
	"rouse/shared/oncall"
)

// ChannelPrefix starts the address of a recipient that is a channel.
const ChannelPrefix = "channel:"

// A Target is a mailbox or a channel, and the user whom it reaches, if any.
type Target struct {
	Address string `json:"address"`
	User    string `json:"user,omitzero"`
}

// Targets returns whom a stage would page at a time, and why any of its addresses
// leads to nobody.
func (a *Alert) Targets(stage *catalog.Escalation, world World, at time.Time) (targets []Target, gaps []error) {
	addresses, gaps := stage.Recipients(a.Variables(at))
	for _, address := range addresses {
		found, gap := a.resolve(address, world, at)
		if gap != nil {
			gaps = append(gaps, gap)
		}
		for _, target := range found {
			if !slices.ContainsFunc(targets, func(t Target) bool { return strings.EqualFold(t.Address, target.Address) }) {
				targets = append(targets, target)
			}
		}
	}
	return targets, gaps
}

func (a *Alert) resolve(address string, world World, at time.Time) (targets []Target, gap error) {
	ref, named := catalog.SplitAddress(address)
	switch {
	case !named:
		return []Target{{Address: address}}, nil
	case world.Catalog.Get(ref) == nil:
		return nil, fmt.Errorf("%s does not exist", ref)
	case ref.Kind == catalog.KindChannel:
		return []Target{{Address: ChannelPrefix + ref.Name}}, nil
	}
	users := []string{ref.Name}
	if ref.Kind == catalog.KindSchedule {
		users = oncall.At(world.Catalog.Schedule(ref.Name), world.Overrides(ref.Name), at)
		if len(users) == 0 {
			return nil, fmt.Errorf("%s has nobody on call", ref)
		}
	}
	for _, name := range users {
		methods := a.ContactMethods(world.Catalog.User(name))
		targets = append(targets, methods...)
		if len(methods) == 0 {
			gap = fmt.Errorf("%s has no way to be reached at severity %s", catalog.Ref{Kind: catalog.KindUser, Name: name}, a.Severity)
		}
	}
	return targets, gap
}

// ContactMethods returns the user's mail address and, above severity warning, their channels.
func (a *Alert) ContactMethods(user *catalog.User) (methods []Target) {
	if user == nil {
		return nil
	}
	if user.Email != "" {
		methods = append(methods, Target{Address: user.Email, User: user.Name})
	}
	if a.Severity.Above(catalog.Warning) {
		for _, channel := range user.Channels {
			methods = append(methods, Target{Address: ChannelPrefix + channel, User: user.Name})
		}
	}
	return methods
}

func (t Target) String() string {
	if t.User == "" {
		return t.Address
	}
	return t.User + " (" + t.Address + ")"
}

// Channel returns the name of the channel, if the target is one.
func (t Target) Channel() (string, bool) { return strings.CutPrefix(t.Address, ChannelPrefix) }

// Service names the service that reaches the target.
func (t Target) Service() string {
	if _, isChannel := t.Channel(); isChannel {
		return t.Address
	}
	return dispatch.Mail
}

// List writes targets for people to read.
func List(targets []Target) string {
	names := make([]string, len(targets))
	for i, target := range targets {
		names[i] = target.String()
	}
	return strings.Join(names, ", ")
}
