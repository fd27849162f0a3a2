//go:build aws

package emulator_test

import (
	"os/exec"
	"testing"

	"rouse/e2e/emulator"
)

// conda-forge's cfn-lint command does not start, but its library works.
const cfnLint = `
import pathlib, sys
from cfnlint.api import ManualArgs, lint_file
found = lint_file(pathlib.Path(sys.argv[1]), ManualArgs(regions=["us-east-1", "eu-west-2"]))
sys.exit("\n".join(map(str, found)) or None)
`

func TestTemplatePassesCfnLint(t *testing.T) {
	t.Parallel()
	lint := exec.Command(emulator.Tool(t, "python/bin/python"), "-c", cfnLint, emulator.Path(t, "template.yaml"))
	// It needs a region, and no service.
	lint.Env = emulator.Kumo(t).Environment("Lint")
	output, err := lint.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestMachinePassesASLValidator(t *testing.T) {
	t.Parallel()
	validate := exec.Command(emulator.Tool(t, "node/node_modules/.bin/asl-validator"), "--json-definition", emulator.ReadTemplate(t, nil).Definition())
	output, err := validate.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
