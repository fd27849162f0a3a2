// Package service installs the agent as a service of systemd, launchd or
// Windows, and runs it under the last two.
package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Name is the service's name.
const Name = "rouse-agent"

// ExitTerminated is the exit status after which systemd does not restart the
// agent: EX_CONFIG of sysexits.h.
const ExitTerminated = 78

// Flag is the agent's flag for Run. Neither launchd nor Windows can exempt one
// exit status from restarts, so with it a terminated agent exits with 0.
const Flag = "service"

const (
	restartSeconds = 5
	stopWithin     = 30 * time.Second
	stopPoll       = 100 * time.Millisecond
)

// ErrNotInstalled is the answer to removing a service that is not there.
var ErrNotInstalled = errors.New("the agent is not installed as a service")

// A Spec describes the service. Its paths are absolute.
type Spec struct {
	Program string
	Args    []string
	DataDir string
	Account string // Whom it runs as; empty for a service of the user's own.
}

// validate keeps a value from becoming a line of its own in a unit.
func (s Spec) validate() error {
	for _, word := range append([]string{s.Program, s.DataDir, s.Account}, s.Args...) {
		if strings.ContainsFunc(word, unicode.IsControl) || !utf8.ValidString(word) {
			return fmt.Errorf("%q cannot be part of a service: it holds a control character or is not UTF-8", word)
		}
	}
	return nil
}

func awaitStop(ctx context.Context, stopped func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, stopWithin)
	defer cancel()
	for !stopped() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s has not stopped: %w", Name, ctx.Err())
		case <-time.After(stopPoll):
		}
	}
	return nil
}
