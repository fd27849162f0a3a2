//go:build linux

// Package limits tests that oversized input and slow clients do not stop paging,
// and that no secret reaches a log.
package limits

import (
	"testing"

	"rouse/e2e/internal/suite"
)

// These tests keep the processor busy, so few run at once.
func TestMain(m *testing.M) { suite.Main(m, 3) }
