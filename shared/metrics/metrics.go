// Package metrics shows the engine's state in Prometheus's format. The values come from
// the store, since on AWS no process sees all that happens.
package metrics

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"rouse/shared/access"
	"rouse/shared/engine/health"
	"rouse/shared/engine/intake"
)

// An Exporter is an api.Metrics.
type Exporter struct {
	meter *health.Meter
	tally *intake.Tally
	own   prometheus.Gatherers
}

// New returns an exporter. A runtime may add metrics of its own.
func New(health *health.Service, intake *intake.Service, own ...prometheus.Gatherer) *Exporter {
	return &Exporter{meter: health.NewMeter(), tally: intake.Tally, own: own}
}

// Scrape implements api.Metrics.
func (e *Exporter) Scrape(ctx context.Context, caller access.Caller) (http.Handler, error) {
	refusals, err := e.refusals(ctx, caller)
	if err != nil {
		return nil, err
	}
	reading, err := e.meter.Read(ctx, caller)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	err = errors.Join(registry.Register(refusals), registry.Register(stateGauges(reading)))
	if err != nil {
		return nil, err
	}
	return promhttp.HandlerFor(append(prometheus.Gatherers{registry}, e.own...), promhttp.HandlerOpts{DisableCompression: true}), nil
}

func (e *Exporter) refusals(ctx context.Context, caller access.Caller) (prometheus.Collector, error) {
	refusals, err := e.tally.Refusals(ctx, caller)
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "rouse_events_refused_total", Help: "Pings and requests of other monitoring systems that were refused.",
	}, []string{"format", "sender", "reason"})
	for _, r := range refusals {
		counter.WithLabelValues(r.Format, r.SenderName, string(r.Cause)).Add(float64(r.Count))
	}
	return counter, err
}
