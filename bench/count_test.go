//go:build linux

package main

import "testing"

func TestSubjectsAreCounted(t *testing.T) {
	for _, tt := range []struct {
		name           string
		subjects       []string
		alerts, singly int
	}{
		{"single pages", []string{"[CRITICAL] pb0x", "[CRITICAL] pb1x"}, 2, 2},
		{"a second copy", []string{"pb0x", "pb0x"}, 1, 1},
		{"a digest quotes its worst", []string{"pb0x", "[CRITICAL] Digest of 4990 alerts: pb1x disk is nearly full"}, 4991, 1},
		{"digests add up", []string{"[INFO] Digest of 20 alerts: pb0x", "[ERROR] Digest of 9 alerts (4 error, 5 info): pb1x"}, 29, 0},
		{"a group states its total", []string{"3 alerts are firing", "5000 alerts are firing"}, 5000, 0},
		{"other mail", []string{"Mail is down"}, 0, 0},
	} {
		b := newInbox()
		for _, subject := range tt.subjects {
			b.deliver(subject)
		}
		got, singly := b.counted(), b.tally(sequence(2)).mailed
		if got.alerts != tt.alerts || got.messages != len(tt.subjects) || singly != tt.singly {
			t.Errorf("%s: got %+v with %d singly, want %d alerts with %d singly", tt.name, got, singly, tt.alerts, tt.singly)
		}
	}
}
