package api

import (
	"context"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/fault"
	"rouse/shared/timeparse"
)

// AlertFilter holds the query parameters that select alerts. It is exported only so that it
// can be embedded in an input.
type AlertFilter struct {
	State    string   `query:"state" maxLength:"200" doc:"One state, or several with commas between"`
	Grouped  bool     `query:"grouped" doc:"List each group in place of its members"`
	Members  bool     `query:"members" doc:"With grouped, list the members too"`
	Team     string   `query:"team" maxLength:"200" doc:"The Team that owns them"`
	Source   string   `query:"source" maxLength:"200" doc:"The AlertSource that they came by"`
	Label    []string `query:"label,explode" maxItems:"200" doc:"A label that they have, as NAME=VALUE; may repeat"`
	Severity string   `query:"severity" maxLength:"200" doc:"One severity, or several with commas between"`
	Since    string   `query:"since" maxLength:"200" doc:"Leave out those raised before this time, which is UTC unless it has a zone, or longer ago than a duration such as 2h"`
	Until    string   `query:"until" maxLength:"200" doc:"Leave out those raised at or after this time, which is written as since is"`
	Mine     bool     `query:"mine" doc:"Only those that are assigned to you, that you acknowledged, that paged you, or that a team of yours owns"`
	Search   string   `query:"q" doc:"Words, phrases in double quotes and NAME=VALUE, all of which they have; or an id. It lists members in place of their groups. A page may then be short or empty, and still have a next."`
}

func (h alertRoutes) filter(ctx context.Context, caller access.Caller, in AlertFilter) (filter alertindex.Filter, err error) {
	filter.Grouping = alertindex.GroupsIf(in.Grouped)
	if in.Grouped && in.Members {
		filter.Grouping = alertindex.GroupsAndMembers
	}
	if filter.States, err = parseStates(in.State); err != nil {
		return filter, err
	}
	if filter.Severities, err = catalog.ParseSeverities(in.Severity); err != nil {
		return filter, fault.New(fault.Invalid, "%.200v", err)
	}
	if filter.Labels, err = parseLabels(in.Label); err != nil {
		return filter, err
	}
	if in.Since != "" {
		if filter.Since, err = timeparse.ParseSince(in.Since, time.Now().UTC()); err != nil {
			return filter, fault.New(fault.Invalid, "since %v", err)
		}
	}
	if in.Until != "" {
		if filter.Until, err = timeparse.ParseUntil(in.Until, time.Now().UTC()); err != nil {
			return filter, fault.New(fault.Invalid, "until %v", err)
		}
	}
	return h.alerts.Narrow(ctx, caller, filter, alerts.Owners{Team: in.Team, Source: in.Source, Mine: in.Mine}, in.Search)
}

func parseStates(list string) ([]alert.State, error) {
	if list == "" {
		return alert.States(), nil
	}
	var states []alert.State
	for word := range strings.SplitSeq(list, ",") {
		state := alert.State(strings.ToUpper(strings.TrimSpace(word)))
		if !slices.Contains(alert.States(), state) {
			return nil, fault.New(fault.Invalid, "state %q is not one of %v", word, alert.States())
		}
		states = append(states, state)
	}
	return states, nil
}

func parseLabels(pairs []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return nil, fault.New(fault.Invalid, "label %.100q is not of the form NAME=VALUE", pair)
		}
		if earlier, repeated := labels[name]; repeated && earlier != value {
			return nil, fault.New(fault.Invalid, "label %.100q is given twice, and an alert has only one value for it", name)
		}
		labels[name] = value
	}
	return labels, nil
}
