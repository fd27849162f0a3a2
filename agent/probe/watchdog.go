package probe

import (
	"context"
	"fmt"
	"time"

	"rouse/shared/duration"
)

// A watchdog puts a time limit on system calls that cannot be interrupted, as
// on a dead NFS mount. While one hangs, it starts no other.
type watchdog struct {
	busy chan struct{}
}

func within[Answer any](ctx context.Context, w *watchdog, timeout time.Duration, work func(context.Context) Answer) (none Answer, err error) {
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	if w.busy == nil {
		w.busy = make(chan struct{}, 1)
	}
	busy, answers := w.busy, make(chan Answer, 1)
	select {
	case busy <- struct{}{}:
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	go func() {
		answers <- work(ctx)
		<-busy
	}()
	select {
	case answer := <-answers:
		return answer, context.Cause(ctx) // Work that was cut short proves nothing.
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", duration.Exact(timeout)))
}
