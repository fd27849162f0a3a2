// Package deploy starts Rouse for a test, as the one binary or as an emulated AWS stack.
package deploy

import (
	"errors"
	"os"
	"sync"
	"testing"

	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// A Deployment is a running Rouse, in any runtime.
type Deployment interface {
	URL() string
	AdminToken() string
	// Mails returns all the mail that it has sent, oldest first.
	Mails() ([]mailserver.Mail, error)
}

// The build tag aws changes these two.
var (
	launchShared = launchSharedBinary
	// quickSettings lets a loop come round within a test.
	quickSettings = "kind: Settings\nname: default\nminResend: 1s\n"
)

// stopShared is nil until a test has asked for the shared deployment.
var stopShared func() error

var shared = sync.OnceValues(func() (Deployment, error) {
	started, stop, err := launchShared()
	if err != nil {
		return nil, err
	}
	stopShared = stop
	_, err = program.Run(started.URL(), started.AdminToken(), quickSettings, "apply", "-f", "-")
	return started, err
})

// Shared returns the deployment that a package's tests share, which the
// first call starts. It is the one binary or, with the build tag aws, an emulated stack.
func Shared(t *testing.T) Deployment {
	t.Helper()
	started, err := shared()
	testutil.Must(t, err)
	return started
}

// CloseShared stops the shared deployment, if it was started.
func CloseShared() error {
	if stopShared == nil {
		return nil
	}
	return stopShared()
}

func launchSharedBinary() (started Deployment, stop func() error, err error) {
	dir, err := os.MkdirTemp("", "rouse-shared-")
	if err != nil {
		return nil, nil, err
	}
	b, err := LaunchBinary(dir)
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return b, func() error { return errors.Join(b.Close(), os.RemoveAll(dir)) }, nil
}
