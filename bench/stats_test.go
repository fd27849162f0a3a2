//go:build linux

package main

import (
	"math"
	"testing"
)

func TestPercentile(t *testing.T) {
	var values []float64
	for i := 200; i > 0; i-- {
		values = append(values, float64(i))
	}
	if p50, p99 := percentile(values, 50), percentile(values, 99); p50 != 100 || p99 != 198 {
		t.Errorf("p50, p99 = %v, %v; want 100, 198", p50, p99)
	}
}

func TestSeriesKeepsOneBadRunVisible(t *testing.T) {
	if got, want := newReport(options{}).cell("late_ms", series{2, math.Inf(1), 1}), "2 (1..never)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
