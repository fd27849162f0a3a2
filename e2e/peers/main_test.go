//go:build peers

// Package peers tests Rouse against programs that others wrote.
package peers

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
