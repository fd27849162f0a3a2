// Package manual tests the manual's links, commands and YAML.
package manual

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
