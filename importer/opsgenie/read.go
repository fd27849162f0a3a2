package opsgenie

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"rouse/importer/account"
	"rouse/importer/raw"
)

// API is how Opsgenie is asked.
var API = raw.API{URL: "https://api.opsgenie.com", Scheme: "GenieKey ", Accept: "application/json"}

var (
	// notInPlan answers a request for a feature that the account lacks.
	notInPlan = []int{http.StatusPaymentRequired, http.StatusNotFound}
	// Most types of integration have no actions, and refuse in one of these ways.
	noActions = append([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, notInPlan...)
)

// A configuration is all that has been read of an account.
type configuration struct {
	users        []user
	teams        []team
	escalations  []escalation
	schedules    []schedule
	forwardings  []forwarding
	heartbeats   []heartbeat
	integrations []integration
	policies     []policy
	maintenances []maintenance
}

// Import reads an account and converts it. The requests that failed are in the Reader.
func Import(ctx context.Context, r *raw.Reader) (*account.Account, error) {
	c := read(ctx, r)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return convert(c, r.At), nil
}

func at(path, id, rest string) raw.Request {
	return raw.Request{Path: path + "/" + url.PathEscape(id) + rest}
}

func list[T raw.Item](ctx context.Context, r *raw.Reader, request raw.Request) []T {
	return raw.List[T](ctx, r, request, nextPage, "data")
}

// nextPage takes only the query from paging.next.
func nextPage(page raw.Envelope, _ int) (url.Values, error) {
	var paging struct {
		Next string `json:"next"`
	}
	if page["paging"] == nil {
		return nil, nil
	}
	if err := json.Unmarshal(page["paging"], &paging); err != nil || paging.Next == "" {
		return nil, err
	}
	next, err := url.Parse(paging.Next)
	if err != nil {
		return nil, errors.New("paging.next is not a URL")
	}
	query := next.Query()
	query.Del("apiKey")
	return query, nil
}

func read(ctx context.Context, r *raw.Reader) (c configuration) {
	c.users = list[user](ctx, r, raw.Request{Path: "/v2/users", Query: url.Values{"limit": {"100"}}})
	r.Require()
	// Schedules come early, so that little can change between the time of the fetch and their timelines.
	c.schedules = list[schedule](ctx, r, raw.Request{Path: "/v2/schedules", Query: url.Values{"expand": {"rotation"}}})
	raw.Each(r, "schedules", c.schedules, func(s *schedule) { s.read(ctx, r) })
	c.forwardings = list[forwarding](ctx, r, raw.Request{Path: "/v2/forwarding-rules", Absent: notInPlan})
	c.teams = list[team](ctx, r, raw.Request{Path: "/v2/teams"})
	raw.Each(r, "teams", c.teams, func(t *team) { t.read(ctx, r) })
	c.escalations = list[escalation](ctx, r, raw.Request{Path: "/v2/escalations"})
	c.heartbeats = raw.List[heartbeat](ctx, r, raw.Request{Path: "/v2/heartbeats", Absent: notInPlan}, nextPage, "data", "heartbeats")
	c.integrations = list[integration](ctx, r, raw.Request{Path: "/v2/integrations"})
	raw.Each(r, "integrations", c.integrations, func(i *integration) { i.read(ctx, r) })
	c.policies = readPolicies(ctx, r, "alert", nil)
	c.maintenances = list[maintenance](ctx, r, raw.Request{Path: "/v1/maintenance", Absent: notInPlan})
	raw.Each(r, "maintenance", c.maintenances, func(m *maintenance) {
		if m.over() || m.Rules != nil {
			return
		}
		if whole, ok := raw.Get[maintenance](ctx, r, at("/v1/maintenance", m.ID, ""), "data"); ok {
			m.Rules = whole.Rules
		}
	})
	raw.Each(r, "users", c.users, func(u *user) { u.read(ctx, r) })
	return c
}

func (u *user) read(ctx context.Context, r *raw.Reader) {
	u.contacts = list[contact](ctx, r, at("/v2/users", u.ID, "/contacts"))
	rules := at("/v2/users", u.ID, "/notification-rules")
	if u.isStakeholder() || u.Blocked {
		rules.Absent = noActions
	}
	for _, rule := range list[notificationRule](ctx, r, rules) {
		if rule.ActionType != "create-alert" || rule.off() {
			continue
		}
		if whole, ok := raw.Get[notificationRule](ctx, r, at(rules.Path, rule.ID, ""), "data"); ok {
			whole.ID, whole.Order = rule.ID, cmp.Or(whole.Order, rule.Order)
			rule = whole
		}
		if len(rule.Steps) == 0 {
			rule.Steps = list[step](ctx, r, at(rules.Path, rule.ID, "/steps"))
		}
		u.rules = append(u.rules, rule)
	}
	slices.SortStableFunc(u.rules, func(a, b notificationRule) int { return cmp.Compare(a.Order, b.Order) })
}

func (t *team) read(ctx context.Context, r *raw.Reader) {
	if whole, ok := raw.Get[team](ctx, r, at("/v2/teams", t.ID, ""), "data"); ok {
		t.Members = whole.Members
	}
	t.rules = list[routingRule](ctx, r, at("/v2/teams", t.ID, "/routing-rules"))
	slices.SortStableFunc(t.rules, func(a, b routingRule) int {
		switch {
		case a.IsDefault == b.IsDefault:
			return cmp.Compare(a.Order, b.Order)
		case a.IsDefault:
			return 1
		}
		return -1
	})
	t.alertPolicies = readPolicies(ctx, r, "alert", url.Values{"teamId": {t.ID}})
	t.notificationPolicies = readPolicies(ctx, r, "notification", url.Values{"teamId": {t.ID}})
}

// readPolicies saves those that are switched off too, and leaves them out.
func readPolicies(ctx context.Context, r *raw.Reader, kind string, team url.Values) (policies []policy) {
	for _, listed := range list[policy](ctx, r, raw.Request{Path: "/v2/policies/" + kind, Query: team, Absent: notInPlan}) {
		request := at("/v2/policies", listed.ID, "")
		request.Query = team
		if p, ok := raw.Get[policy](ctx, r, request, "data"); ok && !listed.off() {
			p.reference, p.Order = listed.reference, listed.Order
			policies = append(policies, p)
		}
	}
	slices.SortStableFunc(policies, func(a, b policy) int { return cmp.Compare(a.Order, b.Order) })
	return policies
}

func (s *schedule) read(ctx context.Context, r *raw.Reader) {
	if len(s.Rotations) == 0 {
		whole, _ := raw.Get[schedule](ctx, r, at("/v2/schedules", s.ID, ""), "data")
		s.Rotations = whole.Rotations
	}
	s.overrides = list[override](ctx, r, at("/v2/schedules", s.ID, "/overrides"))
	// A timeline may begin at the start of the week, so 14 weeks are sure to hold 90 days.
	request := at("/v2/schedules", s.ID, "/timeline")
	request.Query = url.Values{
		"date": {r.At.UTC().Format(time.RFC3339)}, "interval": {"14"}, "intervalUnit": {"weeks"}, "expand": {"base,override,forwarding"},
	}
	if s.off() {
		request.Absent = noActions
	}
	if t, ok := raw.Get[timeline](ctx, r, request, "data"); ok {
		s.timeline = &t
	}
}

func (i *integration) read(ctx context.Context, r *raw.Reader) {
	details := at("/v2/integrations", i.ID, "")
	if whole, ok := raw.Get[integration](ctx, r, details, "data"); ok {
		whole.reference, whole.TeamID, whole.Enabled = i.reference, cmp.Or(whole.TeamID, i.TeamID), cmp.Or(whole.Enabled, i.Enabled)
		*i = whole
	}
	i.actions, _ = raw.Get[actions](ctx, r, raw.Request{Path: details.Path + "/actions", Absent: noActions}, "data")
}
