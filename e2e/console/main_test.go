//go:build peers

// Package console drives the web console in Chromium.
package console

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
