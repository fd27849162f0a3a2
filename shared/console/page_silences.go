package console

import (
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/timeparse"
)

const silencesPath = "/silences"

func (c *console) silenceRoutes() {
	c.page("GET /silences", c.listSilences)
	c.page("GET /silences/new", c.silenceForm)
	c.page("POST /silences/new", c.addSilence)
	c.page("POST /silences/{id}/end", c.endSilence)
}

type silenceRow struct {
	alert.Silence
	Planned, MayEnd bool
}

type silencesPage struct {
	Silences []silenceRow
	MayAdd   bool
	Pager    pager
}

func (c *console) listSilences(req *request) error {
	silences, err := c.engine.Silences.List(req.ctx, req.caller, req.paging())
	if err != nil {
		return err
	}
	page := silencesPage{MayAdd: req.may(catalog.SilenceAdd), Pager: req.pager(silences.Next)}
	barred := func(application string) bool { return !req.caller.Has(catalog.SilenceEnd, application) }
	for _, s := range silences.Items {
		mayEnd := !barred(access.Everywhere) || len(s.Applications) > 0 && !slices.ContainsFunc(s.Applications, barred)
		page.Silences = append(page.Silences, silenceRow{s, s.From.After(time.Now()), mayEnd})
	}
	return req.show("Silences", "silences", page)
}

// A silenceDraft is the form, as it was typed.
type silenceDraft struct {
	Match, For, From, Comment string
	Refusal                   *refusal
}

func (c *console) silenceForm(req *request) error {
	if err := req.caller.NeedSomewhere(catalog.SilenceAdd); err != nil {
		return err
	}
	draft := silenceDraft{For: "1h"}
	if id := req.field("alert"); id != "" {
		a, _, err := c.engine.Alerts.Get(req.ctx, req.caller, id, "")
		if err != nil {
			return err
		}
		draft.Match = matchesFor(a)
	}
	return req.show("New silence", "silence-new", draft)
}

// matchesFor returns the narrowest matches that cover an alert.
func matchesFor(a *alert.Alert) string {
	var lines []string
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?", "\r", "?")
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, name+"="+literal.Replace(value))
		}
	}
	add("server", a.Server)
	add("check", a.Check)
	if a.Server == "" {
		add("source", a.Source)
		for _, label := range labelsOf(a) {
			name, value, _ := strings.Cut(label, "=")
			add("labels."+name, value)
		}
	}
	return strings.Join(lines, "\n")
}

func (d silenceDraft) parse() (silence alert.Silence, lasts time.Duration, err error) {
	silence = alert.Silence{Match: map[string]string{}, Comment: d.Comment}
	for line := range strings.Lines(d.Match) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		name, glob, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if _, repeated := silence.Match[name]; repeated || !found {
			return silence, 0, fault.New(fault.Invalid, "the match %.100q is repeated, or not of the form server=db*", line)
		}
		silence.Match[name] = strings.TrimSpace(glob)
	}
	length, err := catalog.ParseDuration(d.For)
	if err != nil {
		return silence, 0, fault.New(fault.Invalid, "for: %v", err)
	}
	if d.From != "" {
		if silence.From, err = timeparse.Parse(d.From, time.Now().UTC()); err != nil {
			return silence, 0, fault.New(fault.Invalid, "from: %v", err)
		}
	}
	return silence, time.Duration(length), nil
}

func (c *console) addSilence(req *request) error {
	draft := silenceDraft{Match: req.text("match"), For: req.field("for"), From: req.field("from"), Comment: req.field("comment")}
	silence, lasts, err := draft.parse()
	if err == nil {
		silence, err = c.engine.Silences.Add(req.ctx, req.caller, silence, lasts)
	}
	if err != nil {
		draft.Refusal = req.explain(err)
		return req.showAs(draft.Refusal.Status, "New silence", "silence-new", draft)
	}
	next := silencesPath
	if !req.may(catalog.SilenceView) {
		next = "/"
	}
	return req.done(next, "Silenced %s for %s.", silence.Terms(), catalog.Duration(lasts))
}

func (c *console) endSilence(req *request) error {
	silence, err := c.engine.Silences.End(req.ctx, req.caller, req.r.PathValue("id"))
	if err != nil {
		return req.failed(silencesPath, err)
	}
	return req.done(silencesPath, "Ended the silence of %s.", silence.Terms())
}
