// Package binary tests what is true of the one binary alone, and the command line.
package binary

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
