package chainpages

import (
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// recipientTypes are the addresses that name a definition, in the order of the picker.
var recipientTypes = []struct {
	prefix, label string
	kind          catalog.Kind
}{
	{catalog.ScheduleAddress, "On call: ", catalog.KindSchedule},
	{catalog.UserAddress, "Person: ", catalog.KindUser},
	{catalog.TeamAddress, "Team: ", catalog.KindTeam},
	{catalog.ChannelAddress, "Channel: ", catalog.KindChannel},
	{catalog.NextAddress, "Next on call: ", catalog.KindSchedule},
	{catalog.PreviousAddress, "Previously on call: ", catalog.KindSchedule},
}

func recipientOptions(view definitions.View) (options []web.Option) {
	for _, t := range recipientTypes {
		for _, name := range editing.NamesOf(view.OfKind(t.kind)) {
			options = append(options, web.Option{Value: t.prefix + name, Label: t.label + name})
		}
	}
	return options
}

// pickable returns the definition that an address names, and its label in the picker. It reports
// false for a mail address, and for one that depends on the alert.
func pickable(address string) (ref catalog.Ref, label string, ok bool) {
	for _, t := range recipientTypes {
		if name, found := strings.CutPrefix(address, t.prefix); found && catalog.CheckName(name) == nil {
			return catalog.Ref{Kind: t.kind, Name: name}, t.label + name, true
		}
	}
	return ref, "", false
}

func recipientLink(view definitions.View, address string) link {
	if ref, label, ok := pickable(address); ok {
		return linkTo(view, ref, label)
	}
	return link{Text: address}
}

// splitAddresses splits at line ends. It also splits at commas and semicolons, except
// in a line where they could be part of an address or an expression.
func splitAddresses(typed string) (addresses []string) {
	for line := range strings.Lines(typed) {
		plain := !strings.ContainsAny(line, `="$<`)
		for address := range strings.FieldsFuncSeq(line, func(r rune) bool { return plain && (r == ',' || r == ';') }) {
			address = strings.TrimSpace(address)
			if address != "" {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}
