//go:build dist

// Package dist tests the archives and the Debian package of a release.
package dist

import (
	"testing"

	"rouse/e2e/internal/suite"
)

func TestMain(m *testing.M) { suite.Main(m, 6) }
