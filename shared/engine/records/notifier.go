package records

import (
	"sync"
)

// A Notifier wakes the syncs that are being held, when a commit of this process
// touches something that they watch: a list, or an item's partition.
type Notifier struct {
	mu        sync.Mutex
	listeners map[string]map[chan struct{}]bool
	// Drained is closed when no sync may be held any longer.
	Drained chan struct{}
	Drain   sync.Once
}

func newNotifier() *Notifier {
	return &Notifier{listeners: map[string]map[chan struct{}]bool{}, Drained: make(chan struct{})}
}

func (b *Notifier) Listen(topics []string) (rung <-chan struct{}, stop func()) {
	listener := make(chan struct{}, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		if b.listeners[topic] == nil {
			b.listeners[topic] = map[chan struct{}]bool{}
		}
		b.listeners[topic][listener] = true
	}
	return listener, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, topic := range topics {
			if delete(b.listeners[topic], listener); len(b.listeners[topic]) == 0 {
				delete(b.listeners, topic)
			}
		}
	}
}

func (b *Notifier) notify(topics ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		for listener := range b.listeners[topic] {
			select {
			case listener <- struct{}{}:
			default:
			}
		}
	}
}
