package policytest

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"rouse/infra/simulator"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
)

// The words that stand for addresses.
const (
	anyone   = "anyone"
	fallback = "fallback"
)

// An expectation says what must or must not happen. Unless it gives a time, it covers the
// whole Test. Times count from the start.
type expectation struct {
	// Each of these must get a notification: a mail address, `user:NAME`, `channel:NAME`,
	// `fallback` or `anyone`. `team:NAME` stands for each of its members.
	Told []string `json:"told" exclusive:"true"`
	// None of these may get a notification. They are written as in `told`.
	NotTold []string `json:"notTold" exclusive:"true"`
	// An entry of the timeline must hold this text, in any letter case.
	Timeline string `json:"timeline" exclusive:"true"`
	// The alerts must belong to this team, at the time `at` or else at the end.
	Team string `json:"team" exclusive:"true" names:"Team"`
	// The alerts must be in this state, at the time `at` or else at the end.
	State alert.State `json:"state" exclusive:"true" is:"alertState"`
	// An activity must make this request: a method and a whole URL, `lambda FUNCTION` or
	// `automation DOCUMENT`.
	Request string `json:"request" exclusive:"true"`
	// No `http`, `lambda` or `automation` activity may make a request.
	NoRequest bool `json:"noRequest" exclusive:"true"`
	// Exactly these users must be on call in the `schedule`, at every time that the expectation
	// covers. Write `nobody` for a gap.
	OnCall []string `json:"onCall" exclusive:"true"`
	// The schedule that `onCall` is about.
	Schedule string `json:"schedule" names:"Schedule"`
	// With `request`, each of these must be one of its headers or parameters, as `Name: value`, or
	// a part of its JSON, which has no spaces between its values.
	With []string `json:"with"`
	// With `team` or `state`, only the alerts of this source count.
	Source string `json:"source" names:"AlertSource"`
	// With `team` or `state`, only the alerts with this summary count.
	Summary string `json:"summary"`
	// With `team` or `state`, only the alerts with this deduplication key count.
	Key string `json:"key"`
	// With `told` or `notTold`, only the pages of this stage count.
	Stage string `json:"stage" names:"AlertEscalation"`
	// With `told` or `notTold`, only the pages that go this way count.
	Via catalog.Way `json:"via" is:"via"`
	// Exactly how often it must happen. By default, once or more is enough. It goes with `told`,
	// `timeline` and `request`.
	Times int `json:"times"`
	// Only what happens at exactly this time counts.
	At *catalog.Duration `json:"at"`
	// Only what happens at or after this time counts.
	From *catalog.Duration `json:"from"`
	// Only what happens after this time counts.
	After *catalog.Duration `json:"after"`
	// Only what happens at or before this time counts.
	By *catalog.Duration `json:"by"`
	// Only what happens before this time counts.
	Before *catalog.Duration `json:"before"`

	location string
	window   window
}

// A window is a span of a simulation, both ends included.
type window struct {
	first, last simulator.Offset
	words       string
}

func (w window) holds(o simulator.Offset) bool { return w.first <= o && o <= w.last }

// idleKeys are those that mean nothing to each kind of expectation.
var idleKeys = map[string]string{
	"told":      "source summary key with",
	"notTold":   "source summary key times with",
	"timeline":  "source summary key stage via with",
	"team":      "stage via times from after by before with",
	"state":     "stage via times from after by before with",
	"request":   "source summary key stage via",
	"noRequest": "source summary key stage via times with",
	"onCall":    "source summary key stage via times with",
}

func (r *reader) expectation(t *Test, e *expectation, f yamldoc.Field) {
	e.location, e.window = f.Place().Location(), t.window(e, f)
	kind := onlyOne(f, "told", "notTold", "timeline", "team", "state", "request", "noRequest", "onCall")
	if kind != "onCall" && f.At("schedule").Given() {
		f.At("schedule").Errorf("has no effect without onCall")
	}
	for key := range strings.FieldsSeq(idleKeys[kind]) {
		if f.At(key).Given() {
			f.At(key).Errorf("has no effect with %s", kind)
		}
	}
	switch {
	case kind == "":
		f.At("told").Errorf("is missing; an expectation needs one of told, notTold, timeline, team, state, request, noRequest and onCall")
	case kind == "noRequest" && !e.NoRequest:
		f.At(kind).Errorf("can only be true; to expect a request, name it in request")
	case len(e.Told)+len(e.NotTold)+len(e.OnCall) == 0 && !e.NoRequest && strings.TrimSpace(e.Timeline+e.Team+string(e.State)+e.Request) == "":
		f.At(kind).Errorf("is empty, so it expects nothing")
	case f.At("times").Given() && e.Times < 1:
		f.At("times").Errorf("must be at least 1; for none, use notTold")
	case kind == "onCall":
		r.onCall(t, e, f)
	case kind == "team" || kind == "state":
		e.At = cmp.Or(e.At, t.For)
		t.scenario.Inspect = append(t.scenario.Inspect, length(e.At))
	}
	r.defined(f.At("stage"), catalog.KindEscalation, e.Stage)
	r.defined(f.At("team"), catalog.KindTeam, e.Team)
	r.defined(f.At("source"), catalog.KindSource, e.Source)
	e.State, e.Via = oneOf(f.At("state"), e.State, States...), oneOf(f.At("via"), e.Via, Ways...)
	e.Request = requestLine(f.At("request"), e.Request)
	for i := range e.Told {
		e.Told[i] = r.address(f.At("told").Value(i), e.Told[i])
	}
	for i := range e.NotTold {
		at := f.At("notTold").Value(i)
		e.NotTold[i] = r.address(at, e.NotTold[i])
		if via := fixedWay(e.NotTold[i]); e.Via != "" && via != "" && e.Via != via {
			at.Errorf("%.80q is never told via %s, so the expectation would always hold; name the person, as user:NAME", e.NotTold[i], e.Via)
		}
		// Nobody with a misspelt address is ever told, so the expectation would always hold.
		if hint := r.book().misspelling(e.NotTold[i]); hint != "" {
			at.Errorf("%.80q is in no definition, so it could never be told%s", e.NotTold[i], hint)
		}
	}
	e.Told, e.NotTold = r.withMembers(e.Told), r.withMembers(e.NotTold)
}

// fixedWay returns the only way in which a mailbox or a channel is told, or "" for anyone else.
func fixedWay(address string) catalog.Way {
	switch ref, named := catalog.SplitAddress(address); {
	case ref.Kind == catalog.KindChannel:
		return catalog.ByChannels
	case !named && strings.Contains(address, "@"):
		return catalog.ByEmail
	}
	return ""
}

// withMembers puts the members of each team in its place.
func (r *reader) withMembers(addresses []string) (expanded []string) {
	for _, address := range addresses {
		ref, _ := catalog.SplitAddress(address)
		team, isTeam := r.definitions.Get(ref).(*catalog.Team)
		if !isTeam {
			expanded = append(expanded, address)
			continue
		}
		for _, member := range team.Members {
			expanded = append(expanded, catalog.UserAddress+member)
		}
	}
	return expanded
}

// onlyOne returns the first of the keys that was given, and refuses any other.
func onlyOne(f yamldoc.Field, keys ...string) (first string) {
	for _, key := range keys {
		switch {
		case !f.At(key).Given():
		case first == "":
			first = key
		default:
			f.At(key).Errorf("cannot be given with %s", first)
		}
	}
	return first
}

func (t *Test) window(e *expectation, f yamldoc.Field) window {
	const never = math.MaxInt64
	w := window{last: never}
	onlyOne(f, "at", "from", "after")
	onlyOne(f, "at", "by", "before")
	for _, bound := range []struct {
		key         string
		value       *catalog.Duration
		opens, ends bool
		shift       time.Duration
	}{
		{"at", e.At, true, true, 0},
		{"from", e.From, true, false, 0},
		{"after", e.After, true, false, time.Nanosecond},
		{"by", e.By, false, true, 0},
		{"before", e.Before, false, true, -time.Nanosecond},
	} {
		if bound.value == nil {
			continue
		}
		if bound.opens {
			w.first = simulator.Offset(length(bound.value) + bound.shift)
		}
		if bound.ends {
			w.last = simulator.Offset(length(bound.value) + bound.shift)
		}
		w.words += " " + bound.key + " " + bound.value.String()
		t.withinLength(f.At(bound.key), bound.value)
		if w.first > w.last || t.scenario.For > 0 && w.first > simulator.Offset(t.scenario.For) {
			f.At(bound.key).Errorf("%s leaves no time in which anything could happen", bound.value)
		}
	}
	return w
}

func (r *reader) address(f yamldoc.Field, written string) string {
	if ref, named := catalog.SplitAddress(written); named {
		if ref.Kind == catalog.KindSchedule {
			f.Errorf("%.80q is not who is told; name the person, as user:NAME", written)
		}
		r.defined(f, ref.Kind, ref.Name)
		if team, isTeam := r.definitions.Get(ref).(*catalog.Team); isTeam && len(team.Members) == 0 {
			f.Errorf("%.80q has no members, so it expects nothing", written)
		}
		return strings.ToLower(string(ref.Kind)) + ":" + ref.Name
	}
	switch word := strings.ToLower(strings.TrimSpace(written)); word {
	case anyone:
		return anyone
	case fallback:
		return simulator.Fallback
	}
	if way, _, prefixed := strings.Cut(strings.ToLower(strings.TrimSpace(written)), ":"); prefixed && slices.Contains(Ways, catalog.Way(way)) {
		f.Errorf("%.80q is not who is told; name the person, as user:NAME, and add via: %s", written, way)
	}
	bare, err := catalog.ParseAddress(written)
	if hint := spelling.Hint(written, []string{anyone, fallback}); err != nil && hint != "" {
		f.Errorf("%.80q is not a mail address%s", written, hint)
	} else if err != nil {
		f.Errorf("%v, or user:NAME, team:NAME, channel:NAME, anyone or fallback", err)
	}
	return bare
}
