package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/engine/definitions"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/timeparse"
)

// shownEvents is as much of a loop as anyone would read.
const shownEvents = 300

type simulationPage struct {
	Subject    *subject
	Form       filledForm
	Severities []option
	Refusal    *refusal
	Trial      definitions.Simulation
	Forecast   *definitions.Forecast
	More       int
}

// At is the time of an event on the clock of the trial.
func (p simulationPage) At(event definitions.ForecastEvent) string {
	return p.Trial.Start.Add(event.After).Format("Mon 15:04 MST")
}

// Exactly writes a length of time as definitions do.
func (simulationPage) Exactly(d time.Duration) catalog.Duration { return catalog.Duration(d) }

func (c *console) simulate(v *visit, s *subject) error {
	page := simulationPage{
		Subject: s, Severities: optionsOf(catalog.Severities()...),
		Form: fillForm(url.Values{"for": {"2h"}, "at": {"now"}, "summary": {"Simulated alert"}, "source": {"Simulation"}}),
	}
	status := http.StatusOK
	if v.r.Method == http.MethodPost {
		page.Form = fillForm(v.r.PostForm)
		page.Trial = v.typedTrial(s.Name, page.Form)
		if len(page.Form.errors) > 0 {
			status = http.StatusUnprocessableEntity
		} else if forecast, err := c.engine.Definitions.Simulate(v.ctx, v.caller, page.Trial); err != nil {
			page.Refusal = v.explain(err)
			status = page.Refusal.Status
		} else {
			page.More = max(0, len(forecast.Events)-shownEvents)
			forecast.Events, page.Forecast = forecast.Events[:len(forecast.Events)-page.More], &forecast
		}
	}
	return v.showAs(status, s.Name+": simulation", "escalation-simulation", page)
}

func (v *visit) typedTrial(stage string, form filledForm) definitions.Simulation {
	judge := func(field string, err error) {
		if err != nil {
			form.refuse(field, sentence(err.Error()))
		}
	}
	duration := func(field string) time.Duration {
		d, err := catalog.ParseDuration(cmp.Or(v.field(field), "0"))
		judge(field, err)
		return time.Duration(d)
	}
	trial := definitions.Simulation{Stage: stage, For: duration("for"), AckAfter: duration("ackAfter"), Content: alert.Content{
		Source: v.field("source"), Summary: v.field("summary"), Server: v.field("server"), Check: v.field("check"), Labels: map[string]string{},
	}}
	if trial.For <= 0 || trial.For > definitions.LongestSimulation {
		form.refuse("for", "Give a length of up to "+catalog.Duration(definitions.LongestSimulation).String()+".")
	}
	judge("source", catalog.CheckName(trial.Content.Source))
	var err error
	trial.Start, err = timeparse.Parse(cmp.Or(v.field("at"), "now"), time.Now().UTC().Truncate(time.Second))
	judge("at", err)
	trial.Content.Severity, err = catalog.ParseSeverity(v.field("severity"))
	judge("severity", err)
	for line := range strings.Lines(v.text("labels")) {
		if name, value, ok := strings.Cut(line, "="); ok {
			trial.Content.Labels[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			form.refuse("labels", "Write each label as NAME=VALUE, on a line of its own.")
			break
		}
	}
	return trial
}
