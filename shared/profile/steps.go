package profile

import (
	"fmt"
	"slices"
	"strings"

	"rouse/shared/catalog"
)

// isOwnChannel reports whether the definitions page a user through a channel. A page holds a link
// that acts in the user's name, and people may not send it anywhere else.
func isOwnChannel(name string, user *catalog.User, definitions *catalog.Catalog) bool {
	return slices.Contains(user.Channels, name) || slices.ContainsFunc(definitions.StepsOf(user), func(step catalog.NotifyStep) bool {
		return slices.Contains(step.By, catalog.Way(catalog.ChannelAddress+name))
	})
}

// whyUnusable says why a user's own steps cannot use a way, or returns "".
func whyUnusable(way catalog.Way, user *catalog.User, definitions *catalog.Catalog) string {
	switch name, isChannel := way.Channel(); {
	case isChannel && !isOwnChannel(name, user, definitions):
		return "it is not among the channels of " + user.Ref().String()
	case way == catalog.BySlack && definitions.SlackApp() == nil:
		return "no SlackApp is defined"
	case (way == catalog.BySMS || way == catalog.ByCall) && definitions.PhoneProvider() == nil:
		return "no PhoneProvider is defined"
	}
	return ""
}

// whyNoAddress says what a user lacks for a way, or returns "".
func whyNoAddress(way catalog.Way, user *catalog.User) string {
	switch {
	case (way == catalog.ByEmail || way == catalog.BySlack) && user.Email == "":
		return user.Ref().String() + " has no email"
	case (way == catalog.BySMS || way == catalog.ByCall) && user.Phone == "":
		return user.Name + " has no confirmed phone"
	case way == catalog.ByChannels && len(user.Channels) == 0:
		return user.Ref().String() + " has no channels"
	}
	return ""
}

// stepsInForce returns the person's own steps without the ways that they cannot use, or nil if
// a critical alert would not reach them by the rest.
func (p *Profile) stepsInForce(user *catalog.User, definitions *catalog.Catalog) []catalog.NotifyStep {
	steps, effective := usable(p.Notify, user, definitions), p.withoutSteps(user)
	effective.Notify = steps
	if len(steps) == 0 || len(definitions.Contacts(effective, catalog.Critical)) == 0 {
		return nil
	}
	return steps
}

func usable(steps []catalog.NotifyStep, user *catalog.User, definitions *catalog.Catalog) (left []catalog.NotifyStep) {
	for _, step := range steps {
		step.By = slices.DeleteFunc(slices.Clone(step.By), func(way catalog.Way) bool { return whyUnusable(way, user, definitions) != "" })
		if len(step.By) > 0 {
			left = append(left, step)
		}
	}
	return left
}

// Steps returns those that apply to the person, wherever they come from. It leaves out the call
// of the default steps if there is no PhoneProvider.
func (p *Profile) Steps(user *catalog.User, definitions *catalog.Catalog) []catalog.NotifyStep {
	return usable(definitions.StepsOf(p.Over(user, definitions)), user, definitions)
}

// Warnings says where the person's steps do less than they may expect.
func (p *Profile) Warnings(user *catalog.User, definitions *catalog.Catalog) (warnings []string) {
	effective := p.Over(user, definitions)
	if len(p.Notify) > 0 && p.stepsInForce(user, definitions) == nil {
		warnings = append(warnings, fmt.Sprintf("the steps that %s set no longer reach them, so those of the definitions apply", user.Name))
	}
	own := waysOf(p.Notify)
	for _, way := range waysOf(slices.Concat(p.Notify, p.Steps(user, definitions))) {
		// Of what the definitions leave idle, the person can mend only the lack of a phone.
		theirs := slices.Contains(own, way) || way == catalog.BySMS || way == catalog.ByCall
		if why := p.whyIdle(way, user, definitions); why != "" && theirs {
			warnings = append(warnings, fmt.Sprintf("%s is passed over, because %s", way, why))
		}
	}
	inForce := waysOf(p.Steps(user, definitions))
	if p.Phone != "" && definitions.PhoneProvider() != nil && !slices.Contains(inForce, catalog.BySMS) && !slices.Contains(inForce, catalog.ByCall) {
		warnings = append(warnings, fmt.Sprintf("no step texts or calls %s, so their number is not used", user.Name))
	}
	switch critical := definitions.Contacts(effective, catalog.Critical); {
	case len(critical) == 0:
		return append(warnings, "no alert reaches "+user.Name)
	case critical[0].After > 0:
		warnings = append(warnings, fmt.Sprintf("a critical alert first reaches %s after %s", user.Name, catalog.Duration(critical[0].After)))
	}
	var unreached []string
	for _, severity := range []catalog.Severity{catalog.Error, catalog.Warning, catalog.Info} {
		if len(definitions.Contacts(effective, severity)) == 0 {
			unreached = append(unreached, string(severity))
		}
	}
	if len(unreached) > 0 {
		warnings = append(warnings, fmt.Sprintf("no step reaches %s for these severities: %s", user.Name, strings.Join(unreached, ", ")))
	}
	return warnings
}

// whyIdle says why a way would not reach the person, or returns "".
func (p *Profile) whyIdle(way catalog.Way, user *catalog.User, definitions *catalog.Catalog) string {
	if why := whyUnusable(way, user, definitions); why != "" {
		return why
	}
	return whyNoAddress(way, p.withoutSteps(user))
}

// waysOf returns each way of some steps once.
func waysOf(steps []catalog.NotifyStep) (ways []catalog.Way) {
	for _, step := range steps {
		for _, way := range step.By {
			if !slices.Contains(ways, way) {
				ways = append(ways, way)
			}
		}
	}
	return ways
}

func sameSteps(a, b []catalog.NotifyStep) bool {
	return slices.EqualFunc(a, b, func(a, b catalog.NotifyStep) bool {
		return slices.Equal(a.By, b.By) && a.After == b.After && a.Severity == b.Severity
	})
}

// DescribeSteps writes steps in one line, such as "email, channels; call after 5m from critical".
func DescribeSteps(steps []catalog.NotifyStep) string {
	parts := make([]string, len(steps))
	for i, step := range steps {
		parts[i] = Join(step.By)
		if step.After > 0 {
			parts[i] += " after " + step.After.String()
		}
		if step.Severity != "" {
			parts[i] += " from " + string(step.Severity)
		}
	}
	return strings.Join(parts, "; ")
}

// Join writes fields or ways as a list.
func Join[Word ~string](words []Word) string {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = string(word)
	}
	return strings.Join(names, ", ")
}
