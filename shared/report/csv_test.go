package report_test

import (
	"strings"
	"testing"

	"rouse/shared/report"
)

func TestNoCellOfACSVIsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"ann": "ann", "1.50": "1.50", `a,"b"`: `"a,""b"""`, "a\r\nb": "a b",
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@sum": "'@sum", "\t =1": "'=1", "＝1": "'＝1",
	} {
		var written strings.Builder
		if err := report.WriteCSV(&written, [][]string{{cell}}); err != nil || written.String() != want+"\n" {
			t.Errorf("%q is written as %q, %v; want %q", cell, written.String(), err, want)
		}
	}
}
