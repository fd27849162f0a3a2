package manual

import (
	"os"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v4"

	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"

	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

var (
	// foreignYAML is how the settings of Alertmanager, Grafana and Prometheus begin.
	foreignYAML = regexp.MustCompile(`^(#.*\n)*(route|receivers|apiVersion|scrape_configs|groups):`)
	// definitionKey finds definitions in a block that is not marked as YAML.
	definitionKey = regexp.MustCompile(`(?m)^[\s{]*kind: `)
	// quotedDefinition is one that a command line holds.
	quotedDefinition = regexp.MustCompile(`'(\{kind: .*\})'`)
)

// exampleCatalog has the names that the manual's samples use without defining them.
func exampleCatalog(t *testing.T) *catalog.Catalog {
	t.Helper()
	var files []catalog.File
	for _, name := range []string{"three-stage", "self-healing", "on-call", "failover", "expressions"} {
		content, err := os.ReadFile("../../examples/" + name + ".yaml")
		testutil.Must(t, err)
		files = append(files, catalog.File{Name: name, Content: string(content)})
	}
	examples, _, err := catalog.Empty().Apply(files, catalog.Prune{})
	testutil.Must(t, err)
	return examples
}

// A reader applies a page's samples in turn. Each must go in with no warning.
func TestManualYAMLIsValid(t *testing.T) {
	t.Parallel()
	examples := exampleCatalog(t)
	for _, page := range readManual(t) {
		applied := examples
		for _, block := range page.blocks {
			switch {
			case foreignYAML.MatchString(block.text):
				var settings map[string]any
				if err := yaml.Unmarshal([]byte(block.text), &settings); err != nil {
					t.Errorf("%s: %v", block.place, err)
				}
			case block.language == "yaml" || block.language == "yml" || definitionKey.MatchString(block.text):
				applied = applySample(t, applied, block.place, block.text)
			default:
				for _, quoted := range quotedDefinition.FindAllStringSubmatch(block.text, -1) {
					applied = applySample(t, applied, block.place, quoted[1])
				}
			}
		}
	}
}

func applySample(t *testing.T, before *catalog.Catalog, place, text string) *catalog.Catalog {
	t.Helper()
	files := []catalog.File{{Name: "the block", Content: text}}
	after, warnings, err := before.Apply(files, catalog.Prune{})
	if err != nil {
		t.Errorf("%s: %v", place, err)
		return before
	}
	for _, warning := range warnings {
		t.Errorf("%s: warning: %s", place, warning)
	}
	if tests, err := policytest.Read(files, after); err != nil {
		t.Errorf("%s: %v", place, err)
	} else if len(tests) > 0 {
		runSampleTests(t, after, place, text)
	}
	return after
}

func runSampleTests(t *testing.T, definitions *catalog.Catalog, place, text string) {
	t.Helper()
	for _, kind := range catalog.Kinds() {
		for _, definition := range definitions.OfKind(kind) {
			text += "---\n" + catalog.YAML(definition)
		}
	}
	out, err := program.Run("", "", text, "test", "-f", "-")
	if err != nil {
		t.Errorf("%s: %v\n%s", place, err, out)
	}
}

func TestManualExamplesWorkTogether(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"validate", "--strict"}, {"test"}} {
		out, err := program.Run("", "", "", append(args, "-f", "../../examples")...)
		if err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}
}
