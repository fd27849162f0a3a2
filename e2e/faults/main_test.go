// Package faults kills the engine and the agent, fills their disks, stops the mail
// server and, with the build tag faults, makes their clocks jump.
package faults

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
