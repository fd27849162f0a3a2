// Package testutil has the waits and assertions that all of e2e uses.
package testutil

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Timeout bounds every wait. It is long because it only ever ends a failing test.
const Timeout = 90 * time.Second

// Eventually waits until done, and reports whether that came in time.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(Timeout); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Await waits until done, and ends the test if that does not come in time.
func Await(t *testing.T, what string, done func() bool) {
	t.Helper()
	if !Eventually(done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// Must ends the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantText fails the test unless the text holds all the parts.
func WantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// Decode reads JSON that must be valid.
func Decode[Answer any](t *testing.T, printed string) (answer Answer) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(printed), &answer))
	return answer
}

// RequireProgram returns the path of a program that the test cannot do without.
func RequireProgram(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	return path
}
