package schema_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"rouse/shared/catalog"
)

const regenerate = "go test ./shared/catalog/schema -run Reference -update"

var update = flag.Bool("update", false, "rewrite the reference of fields and the schema")

func TestReferenceIsCurrent(t *testing.T) {
	m := readModel(t)
	if t.Failed() {
		return
	}
	for path, want := range map[string]string{
		"docs/reference/fields.md":          m.page(),
		"shared/catalog/schema/schema.json": m.jsonSchema(t),
	} {
		if *update {
			if err := os.WriteFile(filepath.Join(root, path), []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(filepath.Join(root, path))
		if err != nil || string(got) != want {
			t.Errorf("%s is not current; run: %s", path, regenerate)
		}
	}
}

func TestStatedDefaultsAreThoseInForce(t *testing.T) {
	var (
		check     catalog.Check
		source    catalog.Source
		settings  catalog.Settings
		heartbeat catalog.Heartbeat
	)
	inForce := map[string]any{
		"AlertEscalation.delay": new(catalog.Escalation).Wait(),
		"AlertSource.type":      source.AlertType(),
		"AlertSource.priority":  source.Rank(),
		"Check.every":           check.Interval(),
		"Check.timeout":         check.TimeLimit(),
		"Check.failures":        check.FailuresInARow(),
		"Check.severity":        check.AlertSeverity(),
		"Check.settle":          check.SettleTime(),
		"Check.limit":           check.ServerLimit(),
		"Schedule.timezone":     new(catalog.Schedule).Zone(),
		"Heartbeat.severity":    heartbeat.AlertSeverity(),
		"Settings.minResend":    settings.ResendPause(),
		"Settings.sessionLease": settings.Lease(),
		"Settings.retention":    settings.KeepFor(),
		"Settings.digest":       settings.SeparateAlerts(),
	}
	stated := map[string]string{}
	for _, o := range readModel(t).objects {
		for _, f := range o.fields {
			stated[o.title+"."+f.key] = f.defaultValue
		}
	}
	for name, value := range inForce {
		matches := fmt.Sprint(value) == stated[name]
		if length, ok := value.(time.Duration); ok {
			parsed, err := catalog.ParseDuration(stated[name])
			matches = err == nil && time.Duration(parsed) == length
		}
		if !matches {
			t.Errorf("the default of %s is %v, but its tag says %q", name, value, stated[name])
		}
	}
}
