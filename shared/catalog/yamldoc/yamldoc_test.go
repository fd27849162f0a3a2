package yamldoc_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"rouse/shared/catalog/yamldoc"
)

type order struct {
	Table int      `json:"table"`
	Notes []string `json:"notes"`
	Items []item   `json:"items"`
}

type item struct {
	Name  string `json:"name" short:"true"`
	Large bool   `json:"large"`
}

func read(content string) (orders []order, problems []string) {
	budget := yamldoc.Budget{MaxAliasBytes: 20, AliasLimit: "20 bytes"}
	report := func(p yamldoc.Problem) { problems = append(problems, p.Location()+": "+p.Message) }
	for chunk := range yamldoc.Split("f", content) {
		top, problem := budget.Parse(chunk)
		if problem != nil {
			report(*problem)
			continue
		}
		var o order
		doc := yamldoc.NewDocument(func(name string) bool { return name != "" })
		doc.Decode(top, &o, yamldoc.Options{})
		orders = append(orders, o)
		for _, p := range doc.Errors {
			report(p)
		}
	}
	return orders, problems
}

func TestShortFormsAreReadAndFormatReadsBack(t *testing.T) {
	want := order{Table: 4, Notes: []string{"1.10"}, Items: []item{{Name: "tea"}, {Name: "no", Large: true}}}
	for _, content := range []string{"{TABLE: 4, notes: 1.10, items: [tea, ~, {name: no, large: yes}]}", yamldoc.Format(want)} {
		got, problems := read(content)
		if !reflect.DeepEqual(got, []order{want}) || problems != nil {
			t.Errorf("%s\ngives %+v, %v", content, got, problems)
		}
	}
}

func TestProblemsHaveTheirPlaces(t *testing.T) {
	for content, want := range map[string][]string{
		"tabel: 1": {`f:1:1: unknown key "tabel"; did you mean table?`},
		"items:\n- {name: tea, large: 2}\n- {large: []}": {
			`f:2:22: item tea: large "2" is neither true nor false`,
			"f:3:11: item #2: large must be one value, not a list; put text that starts with [ or { in quotes",
		},
		"notes: 'a\n---\ntable: 1\nTable: 2": {
			"f:1:8: not valid YAML: this quote is never closed",
			`f:4:1: key "Table" is repeated; it is first on line 3`,
		},
		"notes: [&a 0123456789, *a, *a]":              {"f:1:28: aliases expand to more than 20 bytes"},
		"notes: [" + strings.Repeat("a,", 5001) + "]": {"f:1:8: this has more than 5000 entries"},
	} {
		if _, got := read(content); !slices.Equal(got, want) {
			t.Errorf("%.60q gives %q, want %q", content, got, want)
		}
	}
}
