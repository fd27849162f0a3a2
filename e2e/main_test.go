package e2e

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
