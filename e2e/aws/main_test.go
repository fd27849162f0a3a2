//go:build aws

// Package aws tests what is true of the AWS runtime alone, on emulators.
package aws

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
