package channels

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rouse/shared/notify"
)

// sendToEach sends to every target that is not done. It sends to all at once, so that
// one that hangs takes no time from the others.
func sendToEach(targets, done []string, send func(target string) error) error {
	failures := make([]error, len(targets))
	var sends sync.WaitGroup
	for i, target := range targets {
		if !slices.Contains(done, shortHash(target)) && slices.Index(targets, target) == i {
			sends.Go(func() { failures[i] = send(target) })
		}
	}
	sends.Wait()
	if len(targets) == 1 {
		return failures[0]
	}
	var reached []string
	var failed bool
	for i, target := range targets {
		switch {
		case failures[i] != nil && !errors.Is(failures[i], errDryRun):
			failed = true
		case slices.Index(targets, target) == i:
			reached = append(reached, shortHash(target))
		}
	}
	if !failed {
		return nil
	}
	err := combine(failures, len(reached) > 0)
	if len(reached) == 0 {
		return err
	}
	return &notify.PartialError{Done: reached, Err: err}
}

// combine returns the one error that says when to try again: the longest wait that a
// target asks for, or else a failure that may pass, and a refusal only if all refused.
func combine(failures []error, someReached bool) error {
	var throttled *notify.ThrottledError
	var temporary, refused error
	for _, err := range failures {
		slower, isThrottled := errors.AsType[*notify.ThrottledError](err)
		_, isRefused := errors.AsType[*notify.RefusedError](err)
		switch {
		case isThrottled:
			if throttled == nil || slower.RetryAfter > throttled.RetryAfter {
				throttled = slower
			}
		case isRefused:
			refused = cmp.Or(refused, err)
		case !errors.Is(err, errDryRun):
			temporary = cmp.Or(temporary, err)
		}
	}
	switch {
	case throttled != nil:
		return &notify.ThrottledError{Reply: describeFailures(failures, throttled), RetryAfter: throttled.RetryAfter}
	case temporary == nil:
		return refusal("%s", describeFailures(failures, refused))
	case someReached && !errors.Is(temporary, context.Canceled):
		// The service works for others, so this is no outage of the channel.
		return &notify.DeferredError{Reply: describeFailures(failures, temporary)}
	}
	return fmt.Errorf("%s: %w%s", targetsWith(failures, temporary), temporary, otherFailures(failures, temporary))
}

// describeFailures gives each answer with the targets that gave it. The one that decides
// comes first, since a long reply is cut.
func describeFailures(failures []error, deciding error) string {
	return targetsWith(failures, deciding) + ": " + deciding.Error() + otherFailures(failures, deciding)
}

func otherFailures(failures []error, deciding error) string {
	var others strings.Builder
	said := []string{deciding.Error()}
	for _, err := range failures {
		if err != nil && !errors.Is(err, errDryRun) && !slices.Contains(said, err.Error()) {
			said = append(said, err.Error())
			fmt.Fprintf(&others, "; %s: %v", targetsWith(failures, err), err)
		}
	}
	return others.String()
}

// targetsWith names the targets that failed in the same words, as in "target 2, 3 of 4".
func targetsWith(failures []error, same error) string {
	var places []string
	for i, err := range failures {
		if err != nil && err.Error() == same.Error() {
			places = append(places, fmt.Sprint(i+1))
		}
	}
	return fmt.Sprintf("target %s of %d", strings.Join(places, ", "), len(failures))
}

func shortHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:8])
}
