package output

import (
	"strings"
	"testing"
)

func TestAPlanThatIsNotJSONIsRefusedWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"":                                  "line 1: unexpected end",
		"{\r\n\"schedules\": [\"a\",]\r\n}": "line 2: invalid character ']'",
		"\ufeff{}\n\n{\"overrides\": []}":   "line 3: invalid character '{'",
	} {
		if _, err := ParsePlan([]byte(content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", content, err, want)
		}
	}
}
