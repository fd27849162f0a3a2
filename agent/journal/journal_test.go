package journal_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"rouse/agent/journal"
	"rouse/shared/datadir"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) (journal.Journal, *datadir.Dir) {
	t.Helper()
	dir, err := datadir.Open(t.TempDir())
	must(t, err)
	t.Cleanup(func() { dir.Close() })
	return journal.New(dir), dir
}

func TestRecoverFindsTheLastStateOfWhatIsNotForgotten(t *testing.T) {
	j, _ := open(t)
	kept, done := journal.NewEntry("../odd/id", "s1"), journal.NewEntry("a2", "s1")
	for _, entry := range []journal.Entry{kept, done} {
		must(t, j.Record(entry))
		must(t, os.WriteFile(j.Files(entry).Output, nil, 0o600))
	}
	kept.Started, kept.Outcome = true, &journal.Outcome{Reason: "exit status 3", Output: "磁盘\n"}
	must(t, j.Record(kept))
	j.Forget(done)

	got, err := j.Recover()

	want := journal.Recovered{Entries: []journal.Entry{kept}, Outputs: []string{j.Files(done).Output}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

func TestRecoverNamesDamageAndRemovesOnlyItsOwnFiles(t *testing.T) {
	j, dir := open(t)
	entry := journal.NewEntry("a1", "s1")
	must(t, j.Record(entry))
	stays := map[string]bool{
		"activity-A.json": false, "activity-B.json.new": false, "activity-C.sh": false, "session": true, "notes.json": true,
	}
	for name := range stays {
		must(t, dir.WriteFile(name, []byte(`{"activ`)))
	}

	got, err := j.Recover()

	if err == nil || !strings.Contains(err.Error(), "activity-A.json is damaged") {
		t.Errorf("got the error %v", err)
	}
	if !reflect.DeepEqual(got.Entries, []journal.Entry{entry}) {
		t.Errorf("got %+v", got.Entries)
	}
	for name, want := range stays {
		if _, err := os.Stat(dir.Path(name)); (err == nil) != want {
			t.Errorf("%s: got %v, want it to stay: %t", name, err, want)
		}
	}
}
