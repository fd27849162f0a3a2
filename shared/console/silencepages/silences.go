// Package silencepages lists, adds and ends silences.
package silencepages

import (
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/alertpages"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/silencing"
	"rouse/shared/fault"
	"rouse/shared/timeparse"
)

const silencesPath = "/silences"

// Routes adds the pages.
func Routes(site *web.Site) {
	site.LivePage("GET /silences", listSilences)
	site.Page("GET /silences/new", silenceForm)
	site.Page("POST /silences/new", addSilence)
	site.Page("POST /silences/{id}/end", endSilence)
}

type silenceRow struct {
	silencing.Listed
	Planned, MayEnd bool
	// Home is the page of its maintenance window, if the caller may open that.
	Home string
}

type silencesPage struct {
	Silences []silenceRow
	MayAdd   bool
	Pager    web.Pager
}

func listSilences(req *web.Request) error {
	silences, err := req.Engine.Silences.List(req.Ctx, req.Caller, req.Paging())
	if err != nil {
		return err
	}
	page := silencesPage{MayAdd: req.May(catalog.SilenceAdd), Pager: req.Pager(silences.Next)}
	for _, s := range silences.Items {
		row := silenceRow{Listed: s, Planned: s.From.After(time.Now()), MayEnd: silencing.MayEnd(req.Caller, s.Silence)}
		// A window reaches one application, or all.
		if s.Window != "" && req.Caller.Has(catalog.KindMaintenanceWindow.Privilege(catalog.VerbView), strings.Join(s.Applications, "")) {
			row.Home = editing.HomeOf(catalog.Ref{Kind: catalog.KindMaintenanceWindow, Name: s.Window})
		}
		page.Silences = append(page.Silences, row)
	}
	return req.Show("Silences", "silences", page)
}

// A silenceDraft is the form, as it was typed.
type silenceDraft struct {
	Match, For, From, Comment string
	// Alert is the one alert or group to silence, in place of a Match.
	Alert   *alertpages.View
	Preview *silencing.Preview
	Refusal *web.Refusal
}

// silenceForm silences the alert that the query names, or with like starts from matches that cover it.
func silenceForm(req *web.Request) (err error) {
	if err := req.Caller.NeedSomewhere(catalog.SilenceAdd); err != nil {
		return err
	}
	draft := silenceDraft{For: "1h"}
	if draft.Alert, err = namedAlert(req, "alert"); err != nil {
		return err
	}
	like, err := namedAlert(req, "like")
	if err != nil {
		return err
	}
	if like != nil {
		draft.Match = matchesFor(like.Alert)
	}
	if like == nil && draft.Alert == nil {
		return req.Show("New silence", "silence-new", draft)
	}
	return previewSilence(req, draft)
}

// namedAlert returns the alert whose id is in a field, or nil if that is empty.
func namedAlert(req *web.Request, field string) (*alertpages.View, error) {
	id := req.Field(field)
	if id == "" {
		return nil, nil
	}
	a, _, err := req.Engine.Alerts.Get(req.Ctx, req.Caller, id, "")
	if err != nil {
		return nil, err
	}
	return new(alertpages.ViewOf(req, a)), nil
}

// matchesFor returns matches that cover an alert and the later ones of the same problem.
func matchesFor(a *alert.Alert) string {
	var lines []string
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, ",", `\,`, "\n", "?", "\r", "?")
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, name+"="+literal.Replace(value))
		}
	}
	add("server", a.Server)
	add("check", a.Check)
	if a.Server == "" {
		add("source", a.Source)
		add("key", a.Key)
	}
	return strings.Join(lines, "\n")
}

func (d silenceDraft) parse() (silence alert.Silence, lasts time.Duration, err error) {
	silence = alert.Silence{Match: map[string]string{}, Comment: d.Comment}
	if d.Alert != nil {
		silence.Alert = d.Alert.ID
	}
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

func previewSilence(req *web.Request, draft silenceDraft) error {
	asked, lasts, err := draft.parse()
	if err != nil {
		return refuseSilence(req, draft, err)
	}
	preview, err := req.Engine.Silences.Preview(req.Ctx, req.Caller, asked, lasts)
	if err != nil {
		return refuseSilence(req, draft, err)
	}
	draft.Preview = &preview
	return req.Show("New silence", "silence-new", draft)
}

func refuseSilence(req *web.Request, draft silenceDraft, err error) error {
	draft.Refusal = req.Explain(err)
	return req.ShowAs(draft.Refusal.Status, "New silence", "silence-new", draft)
}

func addSilence(req *web.Request) (err error) {
	draft := silenceDraft{Match: req.Text("match"), For: req.Field("for"), From: req.Field("from"), Comment: req.Field("comment")}
	if draft.Alert, err = namedAlert(req, "alert"); err != nil {
		return err
	}
	if req.Field("preview") != "" {
		return previewSilence(req, draft)
	}
	asked, lasts, err := draft.parse()
	if err != nil {
		return refuseSilence(req, draft, err)
	}
	added, err := req.Engine.Silences.Add(req.Ctx, req.Caller, asked, lasts)
	if err != nil {
		return refuseSilence(req, draft, err)
	}
	next := silencesPath
	if !req.May(catalog.SilenceView) {
		next = "/"
	}
	effect := added.Describe(added.InForce(time.Now()))
	if len(added.Warnings) > 0 {
		effect += " Note that " + added.Warnings[0]
	}
	return req.Done(next, "Silenced %s for %s. %s", added.Terms(), catalog.Duration(lasts), effect)
}

func endSilence(req *web.Request) error {
	silence, err := req.Engine.Silences.End(req.Ctx, req.Caller, req.HTTP.PathValue("id"))
	if err != nil {
		return req.Failed(silencesPath, err)
	}
	return req.Done(silencesPath, "Ended the silence of %s.", silence.Terms())
}
