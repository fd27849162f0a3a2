package schema_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"
	"rouse/shared/catalog/schema"
)

func compile(t *testing.T) *jsonschema.Schema {
	t.Helper()
	const url = "urn:rouse:schema"
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(schema.JSON))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(url, parsed); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile(url)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

// checkBySchema validates each document of a file, as an editor does.
func checkBySchema(t *testing.T, compiled *jsonschema.Schema, content string) error {
	t.Helper()
	var errs []error
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var tree yaml.Node
		err := decoder.Decode(&tree)
		if errors.Is(err, io.EOF) {
			return errors.Join(errs...)
		}
		if err != nil {
			t.Fatal(err)
		}
		keepDatesAsText(&tree)
		var document any
		if err := tree.Decode(&document); err != nil {
			t.Fatal(err)
		}
		errs = append(errs, compiled.Validate(document))
	}
}

// keepDatesAsText follows YAML 1.2, which has no timestamps.
func keepDatesAsText(n *yaml.Node) {
	if n.ShortTag() == "!!timestamp" {
		n.Tag = "!!str"
	}
	for _, child := range n.Content {
		keepDatesAsText(child)
	}
}

// checkByRouse does what rouse validate does, with definitions for the content to name.
func checkByRouse(content string) error {
	const others = `{kind: AlertEscalation, name: One, address: a@example.com}
---
{kind: AlertSource, name: Ops, escalation: One}
---
{kind: User, name: ann, email: ann@example.com}
---
{kind: ProcessServer, name: web1, checks: {name: up, command: "true"}}`
	files := []catalog.File{{Name: "others", Content: others}, {Name: "sample", Content: content}}
	definitions, _, err := catalog.Empty().Apply(files, catalog.Prune{})
	if err != nil {
		return err
	}
	_, err = policytest.Read(files, definitions)
	return err
}

func TestExamplesAndTheManualPass(t *testing.T) {
	var (
		compiled  = compile(t)
		yamlBlock = regexp.MustCompile("(?s)```ya?ml\n(.*?)```")
		hasKind   = regexp.MustCompile(`(?m)^\{?kind: `)
		checkout  = os.DirFS(root)
		found     = map[string]int{} // by file extension
	)
	for _, pattern := range []string{"examples/*.yaml", "examples/*/*.yaml", "README.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := fs.Glob(checkout, pattern) // The patterns are well formed.
		for _, path := range paths {
			content, err := fs.ReadFile(checkout, path)
			if err != nil {
				t.Fatal(err)
			}
			samples := []string{string(content)}
			if strings.HasSuffix(path, ".md") {
				samples = nil
				for _, block := range yamlBlock.FindAllStringSubmatch(string(content), -1) {
					// Other blocks are the settings of other products.
					if hasKind.MatchString(block[1]) {
						samples = append(samples, block[1])
					}
				}
			}
			for _, sample := range samples {
				if err := checkBySchema(t, compiled, sample); err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
			found[filepath.Ext(path)] += len(samples)
		}
	}
	if found[".yaml"] == 0 || found[".md"] == 0 {
		t.Errorf("found only these samples: %v", found)
	}
}

// The starts of documents that the tables complete.
const (
	stage   = "{kind: AlertEscalation, name: A, address: a@example.com, "
	server  = "{kind: ProcessServer, name: A, "
	process = "{kind: ProcessDefinition, name: A, "
	test    = "{kind: Test, name: A, for: 1h, expect: {told: anyone}, "
)

func TestShortFormsAndOtherSpellingsPass(t *testing.T) {
	compiled := compile(t)
	for name, content := range map[string]string{
		"empty document":       "---\n---\nnull",
		"only waits":           "{kind: escalation, name: A, delay: 5m, next: One}",
		"short kind":           "{kind: escalation, name: A, address: a@example.com}",
		"plural kind":          "{kind: PROCESSES, name: A, script: x}",
		"keys in another case": "{Kind: AlertEscalation, NAME: A, Address: a@example.com, DeLay: 5m}",
		"choice in any case":   server + "checks: [{name: a, command: x, severity: ' WARNING'}]}",
		"empty choice":         "{kind: AlertSource, name: A, type: '', escalation: ''}",
		"privilege":            "{kind: Role, name: A, privileges: [alert.view, Queue.Edit]}",
		"one mapping":          "{kind: Schedule, name: A, rotations: {users: ann}}",
		"reply as its name":    "{kind: AlertSource, name: A, replies: [Seen, 5, {name: Mine}]}",
		"one reply":            "{kind: AlertSource, name: A, replies: Seen}",
		"nulls":                server + "labels: {a: ~}, checkSets: ~, checks: [~, {name: a, command: x, http: ~}]}",
		"no activities":        process + "script: x, activities: []}",
		"numbers as text":      "{kind: ProcessServer, name: 1.10, description: true, labels: {tier: 2}, checks: {name: 7, command: true}}",
		"quoted number":        "{kind: AlertSource, name: A, priority: '-5'}",
		"yes":                  process + "script: x, reactionType: check, observe: Yes}",
		"zero":                 stage + "delay: 0}",
		"durations":            stage + "delay: 1.5H 30 m 10MS}",
		"rate":                 process + "script: x, limit: 1000 / h}",
		"date":                 "{kind: Schedule, name: A, rotations: [{users: ann, start: 2026-10-01}, {users: ann, start: 2026-10-01T8:30:00}]}",
		"merge":                server + "checks: [&a {name: a, command: x}, {<<: *a, name: b}]}",
		"ping URL":             "{kind: Heartbeat, name: A, every: 1h, source: Ops, pingUrl: x}",
		"Test":                 test + "events: [{do: Raise, source: Ops, reply: ~}, {do: ack}, {do: loseAgent, server: 'web*'}]}",
	} {
		t.Run(name, func(t *testing.T) {
			if err := checkByRouse(content); err != nil {
				t.Errorf("Rouse refuses it: %v", err)
			}
			if err := checkBySchema(t, compiled, content); err != nil {
				t.Errorf("the schema refuses it: %v", err)
			}
		})
	}
}

func TestMistakesFail(t *testing.T) {
	compiled := compile(t)
	for name, mistake := range map[string]struct{ content, want string }{
		"not a mapping":         {"[a]", "got array"},
		"no kind":               {"{name: A}", "missing property 'kind'"},
		"empty kind":            {"{kind: ~, name: A}", "at '/kind'"},
		"unknown kind":          {"{kind: Alert, name: A}", "at '/kind'"},
		"unknown Kind":          {"{Kind: Tests, name: A}", "at '/Kind'"},
		"no name":               {"{kind: Queue}", "missing property 'name'"},
		"empty name":            {"{kind: Queue, name: ''}", "at '/name'"},
		"bad name":              {"{kind: Queue, name: a b}", "at '/name'"},
		"unknown field":         {stage + "dealy: 5m}", "'dealy' not allowed"},
		"another kind's field":  {stage + "checks: []}", "'checks' not allowed"},
		"unknown nested field":  {server + "checks: [{name: a, command: x, evrey: 1m}]}", "'evrey' not allowed"},
		"list for one value":    {stage + "next: [One]}", "at '/next'"},
		"duration with no unit": {stage + "delay: 15}", "at '/delay'"},
		"months":                {stage + "Delay: 1M}", "at '/Delay'"},
		"unknown choice":        {"{kind: AlertSource, name: A, type: cheque}", "at '/type'"},
		"not a number":          {"{kind: AlertSource, name: A, priority: high}", "at '/priority'"},
		"reply with no name":    {"{kind: AlertSource, name: A, replies: [{run: ~}]}", "missing property 'name'"},
		"labels as a list":      {server + "labels: [a]}", "at '/labels'"},
		"check as text":         {server + "checks: [a]}", "at '/checks/0'"},
		"check with no style":   {server + "checks: {name: a}}", "missing property 'command'"},
		"check with two styles": {server + "checks: {name: a, command: x, process: y}}", "subschemas 0, 2 matched"},
		"too few failures":      {server + "checks: {name: a, command: x, failures: 0}}", "at '/checks/failures'"},
		"too many failures":     {server + "checks: {name: a, command: x, failures: 1001}}", "at '/checks/failures'"},
		"not a boolean":         {process + "script: x, observe: maybe}", "at '/observe'"},
		"not a rate":            {process + "script: x, limit: 0/1h}", "at '/limit'"},
		"unknown shell":         {process + "script: x, shell: zsh}", "at '/shell'"},
		"bad parameter":         {process + "script: x, parameters: {name: a-b}}", "at '/parameters/name'"},
		"mail with no subject":  {process + "activities: {name: a, email: {to: a@example.com}}}", "missing property 'subject'"},
		"unknown privilege":     {"{kind: Role, name: A, privileges: [Alert.Ack]}", "at '/privileges/0'"},
		"start with a zone":     {"{kind: Schedule, name: A, rotations: {users: ann, start: '2026-10-01 08:30 UTC'}}", "at '/rotations/start'"},
		"unknown action":        {test + "events: {do: explode}}", "at '/events/do'"},
		"action lacks a field":  {test + "events: {do: raise}}", "missing property 'source'"},
		"another action's":      {test + "events: {do: ack, repair: works}}", "at '/events/repair'"},
	} {
		t.Run(name, func(t *testing.T) {
			if checkByRouse(mistake.content) == nil {
				t.Error("Rouse accepts it")
			}
			err := checkBySchema(t, compiled, mistake.content)
			if err == nil || !strings.Contains(err.Error(), mistake.want) {
				t.Errorf("want an error with %q, got %v", mistake.want, err)
			}
		})
	}
}
