package policytest

import (
	"math"
	"strings"
	"time"

	"rouse/infra/simulator"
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
	// `fallback` or `anyone`.
	Told []string `json:"told" exclusive:"true"`
	// None of these may get a notification. They are written as in `told`.
	NotTold []string `json:"notTold" exclusive:"true"`
	// An entry of the timeline must hold this text, in any letter case.
	Timeline string `json:"timeline" exclusive:"true"`
	// Counts only the pages of this stage. It cannot be given with `timeline`.
	Stage string `json:"stage" names:"AlertEscalation"`
	// Exactly how often it must happen. By default, once or more is enough. It cannot be given
	// with `notTold`.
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

func (r *reader) expectation(t *Test, e *expectation, f yamldoc.Field) {
	e.location, e.window = f.Place().Location(), t.window(e, f)
	switch kind := onlyOne(f, "told", "notTold", "timeline"); {
	case kind == "":
		f.At("told").Errorf("is missing; an expectation needs one of told, notTold and timeline")
	case len(e.Told)+len(e.NotTold) == 0 && strings.TrimSpace(e.Timeline) == "":
		f.At(kind).Errorf("is empty, so it expects nothing")
	case kind == "notTold" && f.At("times").Given():
		f.At("times").Errorf("has no effect with notTold")
	case kind == "timeline" && f.At("stage").Given():
		f.At("stage").Errorf("has no effect with timeline")
	case f.At("times").Given() && e.Times < 1:
		f.At("times").Errorf("must be at least 1; for none, use notTold")
	}
	r.defined(f.At("stage"), catalog.KindEscalation, e.Stage)
	for i := range e.Told {
		e.Told[i] = r.address(f.At("told").Value(i), e.Told[i])
	}
	for i := range e.NotTold {
		at := f.At("notTold").Value(i)
		e.NotTold[i] = r.address(at, e.NotTold[i])
		// Nobody with a misspelt address is ever told, so the expectation would always hold.
		if hint := r.book().misspelling(e.NotTold[i]); hint != "" {
			at.Errorf("%.80q is in no definition, so it could never be told%s", e.NotTold[i], hint)
		}
	}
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
		return strings.ToLower(string(ref.Kind)) + ":" + ref.Name
	}
	switch word := strings.ToLower(strings.TrimSpace(written)); word {
	case anyone:
		return anyone
	case fallback:
		return simulator.Fallback
	}
	bare, err := catalog.ParseAddress(written)
	if hint := spelling.Hint(written, []string{anyone, fallback}); err != nil && hint != "" {
		f.Errorf("%.80q is not a mail address%s", written, hint)
	} else if err != nil {
		f.Errorf("%v, or user:NAME, channel:NAME, anyone or fallback", err)
	}
	return bare
}
