package records

import (
	"sync"
)

// A Notifier wakes the syncs that are being held, when a commit of this process
// touches something that they watch: a list, or an item's partition.
type Notifier struct {
	mu        sync.Mutex
	listeners map[string]map[chan struct{}]bool
	closed    chan struct{}
	close     sync.Once
}

func newNotifier() *Notifier {
	return &Notifier{listeners: map[string]map[chan struct{}]bool{}, closed: make(chan struct{})}
}

// Listen returns a channel that receives after each commit that touches one of the topics.
func (n *Notifier) Listen(topics []string) (notified <-chan struct{}, stop func()) {
	listener := make(chan struct{}, 1)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, topic := range topics {
		if n.listeners[topic] == nil {
			n.listeners[topic] = map[chan struct{}]bool{}
		}
		n.listeners[topic][listener] = true
	}
	return listener, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, topic := range topics {
			delete(n.listeners[topic], listener)
			if len(n.listeners[topic]) == 0 {
				delete(n.listeners, topic)
			}
		}
	}
}

func (n *Notifier) notify(topics ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, topic := range topics {
		for listener := range n.listeners[topic] {
			select {
			case listener <- struct{}{}:
			default:
			}
		}
	}
}

// Close tells every listener, now and later, to stop waiting.
func (n *Notifier) Close() { n.close.Do(func() { close(n.closed) }) }

// Closed receives once Close has been called.
func (n *Notifier) Closed() <-chan struct{} { return n.closed }
