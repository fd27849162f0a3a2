package delivery

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// A laneKind says how the sends to one service are bounded.
type laneKind struct {
	// width is how many are under way at once, and timeout how long each may take.
	width   int
	timeout time.Duration
	// crowdedTimeout is how long sends wait, if there are very many, for a lane in which nothing gets through.
	// Fewer wait out the timeout, since the service may only be slow.
	crowdedTimeout time.Duration
}

var (
	mailLane    = laneKind{width: 16, timeout: 20 * time.Second, crowdedTimeout: 5 * time.Second}
	channelLane = laneKind{width: 4, timeout: 10 * time.Second, crowdedTimeout: 2 * time.Second}
)

// manyWaiting is well under the number of sends that a runtime has under way at most.
const manyWaiting = 256

var errLaneStuck = errors.New("earlier sends to it have not been answered")

// Lanes keep a service that hangs from tying up the workers of the others. Mail
// has one, and so has each channel.
type lanes struct {
	mu     sync.Mutex
	byName map[string]*lane
}

type lane struct {
	laneKind
	places  chan struct{}
	waiting atomic.Int32

	mu sync.Mutex
	// movedAt is its last answer, or when it was last idle.
	movedAt time.Time
}

// of returns the lane of a channel, or for "" that of mail.
func (l *lanes) of(channel string) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := l.byName[channel]
	if found == nil {
		found = &lane{laneKind: channelLane}
		if channel == "" {
			found.laneKind = mailLane
		}
		found.places = make(chan struct{}, found.width)
		l.byName[channel] = found
	}
	return found
}

// enter takes a place, and says whether it had to wait for it.
func (l *lane) enter(ctx context.Context) (waited bool, err error) {
	l.mu.Lock()
	if len(l.places) == 0 {
		l.movedAt = time.Now()
	}
	l.mu.Unlock()
	select {
	case l.places <- struct{}{}:
		return false, nil
	default:
	}
	timeout := l.timeout
	defer l.waiting.Add(-1)
	waiting := l.waiting.Add(1)
	if waiting > manyWaiting {
		timeout = l.crowdedTimeout
	}
	for left := timeout - l.stillFor(); left > 0; left = timeout - l.stillFor() {
		select {
		case l.places <- struct{}{}:
			return true, nil
		case <-time.After(left):
		case <-ctx.Done():
			return true, ctx.Err()
		}
	}
	return true, errLaneStuck
}

func (l *lane) stillFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.movedAt)
}

func (l *lane) leave(answered bool) {
	if answered {
		l.mu.Lock()
		l.movedAt = time.Now()
		l.mu.Unlock()
	}
	<-l.places
}
