//go:build linux

package main

import (
	"slices"
	"testing"
	"time"
)

func millisecond(n int) time.Time { return time.UnixMilli(int64(n)) }

func TestARefusingLimiterIsATokenBucket(t *testing.T) {
	for _, tt := range []struct {
		name            string
		burst           int
		arrivals, taken []int
	}{
		{"at the rate", 1, []int{0, 100, 200}, []int{0, 100, 200}},
		{"just too early", 1, []int{0, 99, 100}, []int{0, 100}},
		{"a burst, then the rate", 3, []int{0, 0, 0, 0, 100, 100}, []int{0, 0, 0, 100}},
		{"a refusal takes no token", 1, []int{0, 10, 20, 30, 100}, []int{0, 100}},
		{"a rest saves only the burst", 2, []int{0, 5000, 5000, 5000}, []int{0, 5000, 5000}},
	} {
		l := limiter{mode: refusing, interval: 100 * time.Millisecond, burst: tt.burst}
		var taken []int
		for _, at := range tt.arrivals {
			refused := l.refuses(millisecond(at))
			if !refused {
				taken = append(taken, at)
			}
		}
		if !slices.Equal(taken, tt.taken) || l.refusals() != len(tt.arrivals)-len(tt.taken) {
			t.Errorf("%s: took %v and refused %d, want to take %v", tt.name, taken, l.refusals(), tt.taken)
		}
	}
}

func TestADelayingLimiterGivesTurnsInOrder(t *testing.T) {
	for _, tt := range []struct {
		name            string
		arrivals, turns []int
	}{
		{"at the rate", []int{0, 100, 250}, []int{0, 100, 250}},
		{"all at once", []int{0, 0, 0, 50}, []int{0, 100, 200, 300}},
		{"a rest saves nothing", []int{0, 5000, 5000}, []int{0, 5000, 5100}},
	} {
		l := limiter{mode: delaying, interval: 100 * time.Millisecond, burst: 14}
		var turns []int
		for _, at := range tt.arrivals {
			turns = append(turns, at+int(l.delay(millisecond(at)).Milliseconds()))
		}
		if !slices.Equal(turns, tt.turns) {
			t.Errorf("%s: got turns %v, want %v", tt.name, turns, tt.turns)
		}
	}
}
