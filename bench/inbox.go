//go:build linux

package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"
)

// numberedAlert returns the alert with the given id. Its summary carries a
// marker by which the inbox recognises its mail.
func numberedAlert(id int, level severity) alert {
	return alert{
		key:      fmt.Sprintf("key-%d", id),
		summary:  fmt.Sprintf("pb%dx disk is nearly full", id),
		severity: level,
	}
}

var markerPattern = regexp.MustCompile(`pb(\d+)x`)

// markedIn returns the ids of the alerts whose marker is in text.
func markedIn(text string) map[int]bool {
	ids := map[int]bool{}
	for _, match := range markerPattern.FindAllStringSubmatch(text, -1) {
		if id, err := strconv.Atoi(match[1]); err == nil {
			ids[id] = true
		}
	}
	return ids
}

// An inbox records which alerts have been mailed, when, and how often.
type inbox struct {
	mu      sync.Mutex
	first   map[int]time.Time
	second  map[int]time.Time
	count   map[int]int
	known   count
	arrived chan struct{} // wakes the one caller of await
}

func newInbox() *inbox {
	return &inbox{
		first:   map[int]time.Time{},
		second:  map[int]time.Time{},
		count:   map[int]int{},
		arrived: make(chan struct{}, 1),
	}
}

// deliver records a message by its subject.
func (b *inbox) deliver(subject string) {
	now := time.Now()
	b.mu.Lock()
	ids := b.known.read(subject, now, func(id int) bool { return b.count[id] > 0 })
	for id := range ids {
		b.count[id]++
		switch b.count[id] {
		case 1:
			b.first[id] = now
		case 2:
			b.second[id] = now
		}
	}
	b.mu.Unlock()
	select {
	case b.arrived <- struct{}{}:
	default:
	}
}

func (b *inbox) counted() count {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.known
}

// await returns when all of ids have been mailed or limit has passed.
func (b *inbox) await(ctx context.Context, ids []int, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for i := range ids {
		for b.tally(ids[i:i+1]).mailed == 0 {
			select {
			case <-b.arrived:
			case <-ctx.Done():
				return
			}
		}
	}
}

// A tally sums up the mail for a set of alerts.
type tally struct {
	mailed     int       // alerts with at least one mail
	duplicates int       // mails beyond each alert's first
	last       time.Time // the latest of the first mails
}

func (b *inbox) tally(ids []int) tally {
	b.mu.Lock()
	defer b.mu.Unlock()
	var t tally
	for _, id := range ids {
		if n := b.count[id]; n > 0 {
			t.mailed++
			t.duplicates += n - 1
			if b.first[id].After(t.last) {
				t.last = b.first[id]
			}
		}
	}
	return t
}

// secondMails returns how many alerts have been mailed more than once.
func (b *inbox) secondMails() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.second)
}

// secondMail returns when an alert's second mail came, if it has.
func (b *inbox) secondMail(id int) (time.Time, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	at, mailed := b.second[id]
	return at, mailed
}
