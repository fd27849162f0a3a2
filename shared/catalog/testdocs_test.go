package catalog_test

import (
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
)

type story struct {
	catalog.Header
	Start  time.Time `json:"start"`
	Events []struct {
		After catalog.Duration `json:"after"`
		Raise *struct {
			Source string `json:"source"`
		} `json:"raise"`
	} `json:"events"`
}

func needsSources(s *story, f yamldoc.Field) {
	for i := range s.Events {
		if source := f.At("events").Item(i, "").At("raise").At("source"); !source.Given() {
			source.Errorf("is missing")
		}
	}
}

func TestApplySkipsTests(t *testing.T) {
	const test = "kind: test\nanything: [at, all]\n"
	c, warnings := apply(t, catalog.Empty(), test)
	expectProblems(t, warnings)
	expectSame(t, c, catalog.Empty())
	expectSame(t, load(t, documents(test, stage)), load(t, stage))
	expectProblems(t, refused(t, c, test+stage), `key "kind" is repeated`)

	next, _, err := load(t, stage).Apply(files(test), catalog.Prune{All: true})
	expectProblems(t, problemsOf(t, next, err), "pruning would delete everything")
}

func TestReadTests(t *testing.T) {
	const night = "kind: Test\nname: Night\nstart: 2026-10-01T03:00:00Z\nevents:\n"
	stories, err := catalog.ReadTests(files(documents(stage, night+"- {after: 5m, raise: {source: Ops}}")), needsSources)
	if err != nil || len(stories) != 1 || stories[0].Start.Hour() != 3 || stories[0].Events[0].Raise.Source != "Ops" {
		t.Fatalf("got %v, %v", stories, err)
	}
	_, err = catalog.ReadTests(files(documents(night+"- {after: 5, raise: {}}", "kind: Test\nname: [")), needsSources)
	expectProblems(t, problemsOf(t, nil, err),
		`a.yaml:5:11: Test Night: event #1: after "5" has no unit`,
		"a.yaml:5:21: Test Night: event #1: raise: source is missing",
		"not valid YAML")
}
