//go:build wine

// Package windows runs the Windows agent under Wine, against an engine on Linux.
package windows

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
