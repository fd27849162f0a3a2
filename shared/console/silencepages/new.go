package silencepages

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/alertpages"
	"rouse/shared/console/web"
	"rouse/shared/engine/silencing"
	"rouse/shared/timeparse"
)

// A silenceDraft is the form, as it was typed.
type silenceDraft struct {
	web.FilledForm
	// Alert is the one alert or group to silence, in place of matches.
	Alert   *alertpages.View
	Preview *silencing.Preview
	Refusal *web.Refusal
}

func draftOf(req *web.Request) (draft silenceDraft, err error) {
	values := url.Values{"for": {"1h"}}
	maps.Copy(values, req.HTTP.Form)
	draft.FilledForm = web.FillForm(values)
	if draft.Alert, err = namedAlert(req, "alert"); draft.Alert != nil {
		values.Del("match")
	}
	return draft, err
}

// HasLikes reports whether matches can cover the alert's problem and little else.
func (d silenceDraft) HasLikes() bool { return matchesFor(d.Alert.Alert) != "" }

func (d silenceDraft) show(req *web.Request) error {
	status := http.StatusOK
	if d.Refusal != nil {
		status = d.Refusal.Status
	} else if len(d.Errors) > 0 {
		status = http.StatusUnprocessableEntity
	}
	return req.ShowAs(status, "New silence", "silence-new", d)
}

func (d silenceDraft) refuse(req *web.Request, err error) error {
	d.Refusal = req.Explain(err)
	for i, line := range d.Refusal.Lines {
		d.Refusal.Lines[i] = timeparse.Localize(line, req.Zone)
	}
	return d.show(req)
}

// silenceForm silences the alert that the query names, or with like starts from matches that cover it.
func silenceForm(req *web.Request) error {
	if err := req.Caller.NeedSomewhere(catalog.SilenceAdd); err != nil {
		return err
	}
	draft, err := draftOf(req)
	if err != nil {
		return err
	}
	like, err := namedAlert(req, "like")
	if err != nil {
		return err
	}
	if like != nil {
		draft.Values.Set("match", matchesFor(like.Alert))
	}
	if draft.Values.Get("match") == "" && draft.Alert == nil {
		return draft.show(req)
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

// matchesFor returns matches that cover an alert and the later ones of the same problem, or "" if
// it has nothing that tells its problem from the others of its source.
func matchesFor(a *alert.Alert) string {
	if a.Group.Leads || a.Server == "" && a.Key == "" {
		return ""
	}
	var lines []string
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, name+"="+catalog.GlobOf(value))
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

// parse puts what is wrong beside the fields.
func (d silenceDraft) parse(req *web.Request) (silence alert.Silence, lasts time.Duration) {
	silence = alert.Silence{Match: map[string]string{}, Comment: d.Values.Get("comment")}
	for _, line := range web.Filled(strings.Split(d.Values.Get("match"), "\n")) {
		name, glob, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if _, repeated := silence.Match[name]; repeated || !found {
			d.Refuse("match", fmt.Sprintf("The match %.100q is repeated, or not of the form server=db*.", line))
		}
		silence.Match[name] = strings.TrimSpace(glob)
	}
	if d.Alert != nil {
		silence.Alert = d.Alert.ID
	}
	length, err := catalog.ParseDuration(strings.TrimSpace(d.Values.Get("for")))
	if err != nil {
		d.Refuse("for", web.Sentence(err.Error()))
	}
	if from := strings.TrimSpace(d.Values.Get("from")); from != "" {
		if silence.From, err = timeparse.Parse(from, req.Now()); err != nil {
			d.Refuse("from", web.Sentence(err.Error()))
		}
	}
	return silence, time.Duration(length)
}

func previewSilence(req *web.Request, draft silenceDraft) error {
	asked, lasts := draft.parse(req)
	if len(draft.Errors) > 0 {
		return draft.show(req)
	}
	preview, err := req.Engine.Silences.Preview(req.Ctx, req.Caller, asked, lasts)
	if err != nil {
		return draft.refuse(req, err)
	}
	draft.Preview = &preview
	return draft.show(req)
}

func matchesEverything(s alert.Silence) bool {
	for name, glob := range s.Match {
		if glob != "*" || !strings.EqualFold(name, "severity") && !strings.EqualFold(name, "source") {
			return false
		}
	}
	return len(s.Match) > 0
}

func everythingQuestion(lasts time.Duration) web.Question {
	return web.Question{
		Title: "Silence every alert?", Button: "Silence everything", Cancel: silencesPath,
		Lines: []string{fmt.Sprintf("For %s, no alert in the applications that you may silence pages anyone or starts a reaction.", catalog.Duration(lasts))},
	}
}

func addSilence(req *web.Request) error {
	draft, err := draftOf(req)
	if err != nil {
		return err
	}
	if req.Field("preview") != "" {
		return previewSilence(req, draft)
	}
	asked, lasts := draft.parse(req)
	if len(draft.Errors) > 0 {
		return draft.show(req)
	}
	if q := everythingQuestion(lasts); matchesEverything(asked) && !req.Confirmed(q) {
		return req.Ask(q)
	}
	added, err := req.Engine.Silences.Add(req.Ctx, req.Caller, asked, lasts)
	if err != nil {
		return draft.refuse(req, err)
	}
	next := silencesPath
	if !req.May(catalog.SilenceView) {
		next = "/"
	}
	inForce, from := added.InForce(req.Now()), ""
	if !inForce {
		from = " from " + req.Clock(added.From)
	}
	report := fmt.Sprintf("Silenced %s for %s%s. %s", added.Terms(), catalog.Duration(lasts), from, added.Describe(inForce))
	if len(added.Warnings) > 0 {
		return req.Warned(next, "%s Note that %s", report, added.Warnings[0])
	}
	return req.Done(next, "%s", report)
}
