package api

import (
	"context"
	"net/http"

	"rouse/shared/engine/intake"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"rouse/shared/access"
)

// A measure reads some metrics as they are now, or refuses the caller. They come
// from the store, since on AWS no process sees all that happens.
type measure func(context.Context, access.Caller) (prometheus.Collector, error)

// metrics needs a token, because labels name definitions and each scrape reads the store.
func (s *server) metrics(own prometheus.Gatherers, measures ...measure) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		registry, err := s.gather(r, measures)
		if err != nil {
			writeProblem(w, s.problem(r.Context(), err))
			return
		}
		promhttp.HandlerFor(append(prometheus.Gatherers{registry}, own...), promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
	}
}

func (s *server) gather(r *http.Request, measures []measure) (*prometheus.Registry, error) {
	caller, err := s.authenticate(r)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	for _, read := range measures {
		collector, err := read(r.Context(), caller)
		if err != nil {
			return nil, err
		}
		if err := registry.Register(collector); err != nil {
			return nil, err
		}
	}
	return registry, nil
}

func measureRefusals(tally *intake.Tally) measure {
	return func(ctx context.Context, caller access.Caller) (prometheus.Collector, error) {
		refusals, err := tally.Refusals(ctx, caller)
		counter := prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "rouse_events_refused_total", Help: "Pings and requests of other monitoring systems that were refused.",
		}, []string{"format", "sender", "reason"})
		for _, r := range refusals {
			counter.WithLabelValues(r.Format, r.SenderName, string(r.Cause)).Add(float64(r.Count))
		}
		return counter, err
	}
}
