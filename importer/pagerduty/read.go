package pagerduty

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/importer/account"
	"rouse/importer/proof"
	"rouse/importer/raw"
)

// API is how PagerDuty is asked.
var API = raw.API{URL: "https://api.pagerduty.com", Scheme: "Token token=", Accept: "application/vnd.pagerduty+json;version=2"}

const (
	pageSize = 100
	// mostListed is as far as PagerDuty's pages go.
	mostListed = 10_000
	// quarters is how many times 90 days of overrides are read.
	quarters = 4
)

// notInPlan answers a request for a feature that the account lacks.
var notInPlan = []int{http.StatusPaymentRequired, http.StatusNotFound}

// A configuration is all that has been read of an account.
type configuration struct {
	users          []user
	teams          []team
	schedules      []schedule
	policies       []policy
	services       []service
	windows        []window
	orchestrations []reference
}

// Import reads an account and converts it. The requests that failed are in the Reader.
func Import(ctx context.Context, r *raw.Reader) (*account.Account, error) {
	c := read(ctx, r)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return convert(c, r.At), nil
}

// list reads a path whose last word is also the field of the answer.
func list[T raw.Item](ctx context.Context, r *raw.Reader, path string, query url.Values, absent ...int) []T {
	request := raw.Request{Path: path, Query: url.Values{"limit": {strconv.Itoa(pageSize)}}, Absent: absent}
	maps.Copy(request.Query, query)
	field := strings.TrimPrefix(path[strings.LastIndex(path, "/")+1:], "event_")
	return raw.List[T](ctx, r, request, nextPage, field)
}

func nextPage(page raw.Envelope, read int) (url.Values, error) {
	var more bool
	if page["more"] == nil {
		return nil, nil
	}
	if err := json.Unmarshal(page["more"], &more); err != nil || !more {
		return nil, err
	}
	if read >= mostListed {
		return nil, errors.New("PagerDuty lists only the first 10,000")
	}
	return url.Values{"offset": {strconv.Itoa(read)}}, nil
}

func read(ctx context.Context, r *raw.Reader) (c configuration) {
	c.users = list[user](ctx, r, "/users", url.Values{"include[]": {"contact_methods", "notification_rules"}})
	r.Require()
	// Neither list has the other's schedules. Should one ever, the newer shape counts.
	for _, s := range list[schedule](ctx, r, "/v3/schedules", nil, notInPlan...) {
		s.shiftBased = true
		c.schedules = append(c.schedules, s)
	}
	for _, s := range list[schedule](ctx, r, "/schedules", nil) {
		if !slices.ContainsFunc(c.schedules, func(other schedule) bool { return other.Key() == s.Key() }) {
			c.schedules = append(c.schedules, s)
		}
	}
	raw.Each(r, "schedules", c.schedules, func(s *schedule) { s.read(ctx, r) })
	c.teams = list[team](ctx, r, "/teams", nil, notInPlan...)
	raw.Each(r, "teams", c.teams, func(t *team) {
		t.members = list[teamMember](ctx, r, "/teams/"+url.PathEscape(t.ID)+"/members", nil, notInPlan...)
	})
	c.policies = list[policy](ctx, r, "/escalation_policies", url.Values{"include[]": {"escalation_rule_assignment_strategies"}})
	c.services = list[service](ctx, r, "/services", url.Values{"include[]": {"integrations"}})
	c.orchestrations = list[reference](ctx, r, "/event_orchestrations", nil, notInPlan...)
	raw.Each(r, "services", c.services, func(s *service) {
		request := raw.Request{Path: "/event_orchestrations/services/" + url.PathEscape(s.ID), Absent: notInPlan}
		s.orchestration, _ = raw.Get[orchestration](ctx, r, request, "orchestration_path")
	})
	c.windows = list[window](ctx, r, "/maintenance_windows", url.Values{"filter": {"open"}}, notInPlan...)
	raw.Each(r, "users", c.users, func(u *user) { u.read(ctx, r) })
	return c
}

// read asks for what the list of users gave only references to.
func (u *user) read(ctx context.Context, r *raw.Reader) {
	path := "/users/" + url.PathEscape(u.ID)
	if u.Contacts == nil || slices.ContainsFunc(u.Contacts, func(c contact) bool { return strings.HasSuffix(c.Type, "_reference") }) {
		u.Contacts = list[contact](ctx, r, path+"/contact_methods", nil)
	}
	if u.Rules == nil || slices.ContainsFunc(u.Rules, func(n notificationRule) bool { return n.Contact.ID+n.Contact.Type == "" }) {
		// Without this, only the rules for high urgency are listed.
		u.Rules = list[notificationRule](ctx, r, path+"/notification_rules", url.Values{"urgency": {"all"}})
	}
}

func between(from time.Time, length time.Duration) url.Values {
	return url.Values{"since": {from.UTC().Format(time.RFC3339)}, "until": {from.Add(length).UTC().Format(time.RFC3339)}}
}

func (s *schedule) read(ctx context.Context, r *raw.Reader) {
	request := raw.Request{Path: "/schedules/" + url.PathEscape(s.ID), Query: between(r.At, proof.Length)}
	if s.shiftBased {
		request.Path = "/v3" + request.Path
		request.Query.Set("include[]", "final_schedule")
	} else {
		if s.TimeZone == "" {
			bare, _ := raw.Get[schedule](ctx, r, raw.Request{Path: request.Path}, "schedule")
			s.TimeZone = bare.TimeZone
		}
		// The times of restrictions have no offset, and come in the zone that is asked for.
		request.Query.Set("time_zone", cmp.Or(s.TimeZone, "UTC"))
	}
	whole, ok := raw.Get[schedule](ctx, r, request, "schedule")
	if !ok {
		s.Final = whole.Final
		return
	}
	whole.ID, whole.Summary, whole.shiftBased = s.ID, s.foreign().Name, s.shiftBased
	whole.TimeZone = cmp.Or(s.TimeZone, whole.TimeZone)
	*s = whole
	for quarter := range time.Duration(quarters) {
		query := between(r.At.Add(quarter*proof.Length), proof.Length)
		if !s.shiftBased {
			query.Set("overflow", "true") // Each is given whole, in every quarter that it touches.
			for _, o := range list[entry](ctx, r, request.Path+"/overrides", query) {
				if !slices.ContainsFunc(s.overrides, func(had entry) bool { return had.ID == o.ID && had.Start.Equal(o.Start) }) {
					s.overrides = append(s.overrides, o)
				}
			}
			continue
		}
		s.shiftOverrides = joinShifts(s.shiftOverrides, list[shift](ctx, r, request.Path+"/overrides", query))
		s.customShifts = joinShifts(s.customShifts, list[shift](ctx, r, request.Path+"/custom_shifts", query, notInPlan...))
	}
}

// joinShifts makes one of a shift that two quarters each have a part of.
func joinShifts(all, more []shift) []shift {
	for _, s := range more {
		if i := slices.IndexFunc(all, func(had shift) bool { return had.ID == s.ID && s.ID != "" }); i < 0 {
			all = append(all, s)
		} else if s.End.After(all[i].End) {
			all[i].End = s.End
		}
	}
	return all
}
