package chainpages

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/timeparse"
)

// shownEvents is as much of a loop as anyone would read.
const shownEvents = 300

type simulationPage struct {
	Subject    *editing.Subject
	Form       web.FilledForm
	Severities []web.Option
	Refusal    *web.Refusal
	Simulation definitions.Simulation
	Forecast   *definitions.Forecast
	More       int
}

// At is the time of an event on the clock of the simulation.
func (p simulationPage) At(event definitions.ForecastEvent) time.Time {
	return p.Simulation.Start.Add(event.After)
}

// Exactly writes a length of time as definitions do.
func (simulationPage) Exactly(d time.Duration) catalog.Duration { return catalog.Duration(d) }

func simulate(req *web.Request, s *editing.Subject) error {
	page := simulationPage{
		Subject: s, Severities: web.OptionsOf(catalog.Severities()...),
		Form: web.FillForm(url.Values{"for": {"2h"}, "at": {"now"}, "summary": {"Simulated alert"}, "source": {"Simulation"}}),
	}
	status := http.StatusOK
	if req.HTTP.Method == http.MethodPost {
		page.Form = web.FillForm(req.HTTP.PostForm)
		page.Simulation = typedSimulation(req, s.Name, page.Form)
		if len(page.Form.Errors) > 0 {
			status = http.StatusUnprocessableEntity
		} else if forecast, err := req.Engine.Definitions.Simulate(req.Ctx, req.Caller, page.Simulation); err != nil {
			page.Refusal = req.Explain(err)
			status = page.Refusal.Status
		} else {
			page.More = max(0, len(forecast.Events)-shownEvents)
			forecast.Events, page.Forecast = forecast.Events[:len(forecast.Events)-page.More], &forecast
		}
	}
	return req.ShowAs(status, s.Name+": simulation", "escalation-simulation", page)
}

func typedSimulation(req *web.Request, stage string, form web.FilledForm) definitions.Simulation {
	report := func(field string, err error) {
		if err != nil {
			form.Refuse(field, web.Sentence(err.Error()))
		}
	}
	duration := func(field string) time.Duration {
		d, err := catalog.ParseDuration(cmp.Or(req.Field(field), "0"))
		report(field, err)
		return time.Duration(d)
	}
	simulation := definitions.Simulation{Stage: stage, For: duration("for"), AckAfter: duration("ackAfter"), Content: alert.Content{
		Source: req.Field("source"), Summary: req.Field("summary"), Server: req.Field("server"), Check: req.Field("check"), Labels: map[string]string{},
	}}
	if simulation.For <= 0 || simulation.For > definitions.LongestSimulation {
		form.Refuse("for", "Give a length of up to "+catalog.Duration(definitions.LongestSimulation).String()+".")
	}
	report("source", catalog.CheckName(simulation.Content.Source))
	var err error
	simulation.Start, err = timeparse.Parse(cmp.Or(req.Field("at"), "now"), req.Now().Truncate(time.Second))
	report("at", err)
	simulation.Content.Severity, err = catalog.ParseSeverity(req.Field("severity"))
	report("severity", err)
	for line := range strings.Lines(req.Text("labels")) {
		if name, value, ok := strings.Cut(line, "="); ok {
			simulation.Content.Labels[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			form.Refuse("labels", "Write each label as NAME=VALUE, on a line of its own.")
			break
		}
	}
	return simulation
}
