// Package silencepages lists, shows, adds, extends and ends silences.
package silencepages

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/console/alertpages"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/silencing"
	"rouse/shared/fault"
)

const silencesPath = "/silences"

// Routes adds the pages.
func Routes(site *web.Site) {
	site.LivePage("GET /silences", listSilences)
	site.Page("GET /silences/new", silenceForm)
	site.Page("POST /silences/new", addSilence)
	site.LivePage("GET /silences/{id}", func(req *web.Request) error {
		return showSilence(req, http.StatusOK, web.FillForm(url.Values{"by": {"1h"}}))
	})
	site.Page("POST /silences/{id}/extend", extendSilence)
	site.Page("POST /silences/{id}/end", endSilence)
}

type silenceRow struct {
	silencing.Listed
	Planned bool
	// NoEnd and NoExtend say why the caller cannot do that, if they cannot.
	NoEnd, NoExtend string
	// Home is the page of its maintenance window, if the caller may open that.
	Home string
	// Title is that of the one alert or group that it silences, if the caller may view that.
	Title string
}

func rowOf(req *web.Request, s silencing.Listed) silenceRow {
	row := silenceRow{Listed: s, Planned: s.From.After(req.Now())}
	if s.Window != "" {
		row.NoEnd = "It is a maintenance window. Change or delete that instead."
		row.NoExtend = row.NoEnd
		// A window reaches one application, or all.
		if req.Caller.Has(catalog.KindMaintenanceWindow.Privilege(catalog.VerbView), strings.Join(s.Applications, "")) {
			row.Home = editing.HomeOf(catalog.Ref{Kind: catalog.KindMaintenanceWindow, Name: s.Window})
		}
		return row
	}
	const lacks = "You lack the privilege %s for some of what it covers."
	if !silencing.MayEnd(req.Caller, s.Silence) {
		row.NoEnd = fmt.Sprintf(lacks, catalog.SilenceEnd)
	}
	if !silencing.MayExtend(req.Caller, s.Silence) {
		row.NoExtend = fmt.Sprintf(lacks, catalog.SilenceAdd)
	}
	return row
}

func rowsOf(req *web.Request, silences ...silencing.Listed) ([]silenceRow, error) {
	var ids []string
	for _, s := range silences {
		if s.Alert != "" {
			ids = append(ids, s.Alert)
		}
	}
	named, err := req.Engine.Alerts.Read(req.Ctx, req.Caller, ids)
	titles := map[string]string{}
	for _, a := range alertpages.Views(req, named) {
		titles[a.ID] = a.Title()
	}
	rows := make([]silenceRow, len(silences))
	for i, s := range silences {
		rows[i] = rowOf(req, s)
		rows[i].Title = titles[s.Alert]
	}
	return rows, err
}

// Name says what is silenced.
func (r silenceRow) Name() string {
	switch {
	case r.Title == "":
		return r.Terms()
	case r.Group:
		return "the group “" + r.Title + "”"
	}
	return "“" + r.Title + "”"
}

// Path is the silence's own page.
func (r silenceRow) Path() string { return pathOf(r.ID) }

func pathOf(id string) string { return silencesPath + "/" + url.PathEscape(id) }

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
	if page.Silences, err = rowsOf(req, silences.Items...); err != nil {
		return err
	}
	return req.Show("Silences", "silences", page)
}

type silencePage struct {
	silenceRow
	Form   web.FilledForm
	Alerts []alertpages.View
	Pager  web.Pager
}

func showSilence(req *web.Request, status int, form web.FilledForm) error {
	id := req.HTTP.PathValue("id")
	silence, err := req.Engine.Silences.Get(req.Ctx, req.Caller, id)
	if fault.Is(err, fault.NotFound) && status == http.StatusOK {
		// A page that is left open must say that its silence is over, and not that it cannot refresh.
		return req.Show("Silence", "silence-over", nil)
	}
	if err != nil {
		return err
	}
	held, err := req.Engine.Silences.Held(req.Ctx, req.Caller, silence, req.Paging())
	if err != nil {
		return err
	}
	rows, err := rowsOf(req, silence)
	if err != nil {
		return err
	}
	page := silencePage{silenceRow: rows[0], Form: form, Alerts: alertpages.Views(req, held.Items)}
	if status == http.StatusOK {
		page.Pager = req.Pager(held.Next)
	}
	return req.ShowAs(status, "Silence", "silence", page)
}

func extendSilence(req *web.Request) error {
	id, form := req.HTTP.PathValue("id"), web.FillForm(req.HTTP.PostForm)
	by, err := catalog.ParseDuration(req.Field("by"))
	if err != nil {
		form.Refuse("by", web.Sentence(err.Error()))
		return showSilence(req, http.StatusUnprocessableEntity, form)
	}
	longer, err := req.Engine.Silences.Extend(req.Ctx, req.Caller, id, time.Duration(by))
	if fault.Is(err, fault.NotFound) {
		return req.Failed(silencesPath, err)
	}
	if err != nil {
		refusal := req.Explain(err)
		form.Refuse("by", strings.Join(refusal.Lines, " "))
		return showSilence(req, refusal.Status, form)
	}
	return req.Done(pathOf(id), "Extended the silence by %s. It now ends on %s.", by, req.Clock(longer.To))
}

func endSilence(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	// If it cannot be read, End says what is wrong.
	if silence, err := req.Engine.Silences.Get(req.Ctx, req.Caller, id); err == nil && silence.Holds > 0 && silencing.MayEnd(req.Caller, silence.Silence) {
		q := web.Question{
			Title: "End the silence of " + silence.Terms() + "?", Button: "End the silence", Cancel: pathOf(id),
			Lines: []string{"It holds " + silence.Held() + ". Whatever nothing else holds will page, or start its reaction, now."},
		}
		if !req.Confirmed(q) {
			return req.Ask(q)
		}
	}
	silence, err := req.Engine.Silences.End(req.Ctx, req.Caller, id)
	if err != nil {
		return req.Failed(silencesPath, err)
	}
	return req.Done(silencesPath, "Ended the silence of %s.", silence.Terms())
}
