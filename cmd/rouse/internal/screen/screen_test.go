package screen

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func drawn(t *testing.T, width int, draw func(*Screen)) string {
	t.Helper()
	var out strings.Builder
	s := New(&out)
	s.width = width
	draw(s)
	if err := s.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func table(rows ...Row) func(*Screen) {
	return func(s *Screen) { Table(s, rows[0], rows[1:], func(row Row) Row { return row }) }
}

func TestTableAlignsWideCharactersAndFillsGaps(t *testing.T) {
	got := drawn(t, 0, table(Row{"NAME", "SUMMARY"}, Row{"磁盘磁", "two\nlines"}, Row{"", "x"}))
	if want := "NAME    SUMMARY\n磁盘磁  two lines\n-       x\n"; got != want {
		t.Errorf("drew\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyATerminalsTableIsCut(t *testing.T) {
	long := strings.Repeat("x", 100)
	if got := drawn(t, 60, table(Row{"ID", "SUMMARY"}, Row{"1", long})); !strings.HasSuffix(got, "\n1   "+long[:55]+"…\n") {
		t.Errorf("a terminal of 60 columns got\n%s", got)
	}
	if got := drawn(t, 0, table(Row{"ID", "SUMMARY"}, Row{"1", long})); !strings.Contains(got, long) {
		t.Errorf("a pipe got\n%s", got)
	}
}

const controlCodes = "a\x1b[2J\u009b\u202e\a\x7f\r\nb"

func TestNothingControlsTheTerminal(t *testing.T) {
	got := drawn(t, 0, func(s *Screen) {
		s.Line("%s", controlCodes)
		s.Heading("%s", controlCodes)
		s.Diff(controlCodes)
		s.Event(time.Now(), controlCodes, controlCodes)
		s.Fields(Row{controlCodes, controlCodes})
	})
	if strings.ContainsAny(got, "\x1b\u009b\u202e\a\x7f\r") {
		t.Errorf("drew %q", got)
	}
}

func TestJSONIsSafeAndKeepsItsValue(t *testing.T) {
	var out strings.Builder
	if err := JSON(New(&out), controlCodes+"<é>"); err != nil {
		t.Fatal(err)
	}
	var value string
	if err := json.Unmarshal([]byte(out.String()), &value); err != nil || value != controlCodes+"<é>" {
		t.Errorf("%s reads back as %q, %v", out.String(), value, err)
	}
	if strings.ContainsAny(out.String(), "\x1b\u009b\u202e\x7f") || !strings.Contains(out.String(), "<é>") {
		t.Errorf("printed %q", out.String())
	}
}
