package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
	"rouse/shared/timeparse"
)

// shownEvents is as much of a loop as anyone would read.
const shownEvents = 300

type simulationPage struct {
	Subject    *subject
	Form       filledForm
	Severities []option
	Refusal    *refusal
	Simulation definitions.Simulation
	Forecast   *definitions.Forecast
	More       int
}

// At is the time of an event on the clock of the simulation.
func (p simulationPage) At(event definitions.ForecastEvent) string {
	return p.Simulation.Start.Add(event.After).Format("Mon 15:04 MST")
}

// Exactly writes a length of time as definitions do.
func (simulationPage) Exactly(d time.Duration) catalog.Duration { return catalog.Duration(d) }

func (c *console) simulate(req *request, s *subject) error {
	page := simulationPage{
		Subject: s, Severities: optionsOf(catalog.Severities()...),
		Form: fillForm(url.Values{"for": {"2h"}, "at": {"now"}, "summary": {"Simulated alert"}, "source": {"Simulation"}}),
	}
	status := http.StatusOK
	if req.r.Method == http.MethodPost {
		page.Form = fillForm(req.r.PostForm)
		page.Simulation = req.typedSimulation(s.Name, page.Form)
		if len(page.Form.errors) > 0 {
			status = http.StatusUnprocessableEntity
		} else if forecast, err := c.engine.Definitions.Simulate(req.ctx, req.caller, page.Simulation); err != nil {
			page.Refusal = req.explain(err)
			status = page.Refusal.Status
		} else {
			page.More = max(0, len(forecast.Events)-shownEvents)
			forecast.Events, page.Forecast = forecast.Events[:len(forecast.Events)-page.More], &forecast
		}
	}
	return req.showAs(status, s.Name+": simulation", "escalation-simulation", page)
}

func (req *request) typedSimulation(stage string, form filledForm) definitions.Simulation {
	report := func(field string, err error) {
		if err != nil {
			form.refuse(field, sentence(err.Error()))
		}
	}
	duration := func(field string) time.Duration {
		d, err := catalog.ParseDuration(cmp.Or(req.field(field), "0"))
		report(field, err)
		return time.Duration(d)
	}
	simulation := definitions.Simulation{Stage: stage, For: duration("for"), AckAfter: duration("ackAfter"), Content: alert.Content{
		Source: req.field("source"), Summary: req.field("summary"), Server: req.field("server"), Check: req.field("check"), Labels: map[string]string{},
	}}
	if simulation.For <= 0 || simulation.For > definitions.LongestSimulation {
		form.refuse("for", "Give a length of up to "+catalog.Duration(definitions.LongestSimulation).String()+".")
	}
	report("source", catalog.CheckName(simulation.Content.Source))
	var err error
	simulation.Start, err = timeparse.Parse(cmp.Or(req.field("at"), "now"), time.Now().UTC().Truncate(time.Second))
	report("at", err)
	simulation.Content.Severity, err = catalog.ParseSeverity(req.field("severity"))
	report("severity", err)
	for line := range strings.Lines(req.text("labels")) {
		if name, value, ok := strings.Cut(line, "="); ok {
			simulation.Content.Labels[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			form.refuse("labels", "Write each label as NAME=VALUE, on a line of its own.")
			break
		}
	}
	return simulation
}
