package standalone

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"rouse/shared/notify"
)

func TestResultOfASend(t *testing.T) {
	live := t.Context()
	cancelled, cancel := context.WithCancel(live)
	cancel()
	timedOut, cancel := context.WithTimeout(live, 0)
	defer cancel()
	for _, c := range []struct {
		ctx  context.Context
		err  error
		want string
	}{
		{live, nil, "sent"},
		{cancelled, nil, "sent"},
		{live, &notify.RefusedError{}, "refused"},
		{live, &notify.DeferredError{}, "deferred"},
		{live, fmt.Errorf("posting: %w", &notify.ThrottledError{}), "throttled"},
		{live, errors.New("connection refused"), "failed"},
		{timedOut, context.DeadlineExceeded, "failed"},
		{cancelled, errors.New("use of closed network connection"), "withdrawn"},
	} {
		if got := resultLabel(c.ctx, c.err); got != c.want {
			t.Errorf("%#v, with the context at %v, is %q, want %q", c.err, c.ctx.Err(), got, c.want)
		}
	}
}
