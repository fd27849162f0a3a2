// Package scenarios knows Rouse only as a deployment, so its tests hold for both
// runtimes. They share one deployment, and each makes its own names.
package scenarios

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
