package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rouse/shared/store"
)

func TestRefusesAFileThatItMustNotTouch(t *testing.T) {
	for saying, prepare := range map[string]func(t *testing.T, path string){
		"not a database": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, []byte(strings.Repeat("notes\n", 100)), 0o644))
		},
		"does not belong to Rouse": func(t *testing.T, path string) {
			must(t, openRaw(t, path).script(`CREATE TABLE items (name)`))
		},
		"newer release": func(t *testing.T, path string) {
			must(t, openAt(t, path).Close())
			must(t, openRaw(t, path).script(fmt.Sprintf(`PRAGMA user_version = %d; PRAGMA wal_checkpoint`, store.Format+1)))
		},
	} {
		t.Run(saying, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "rouse.db")
			prepare(t, path)
			before, err := os.ReadFile(path)
			must(t, err)
			_, err = Open(path)
			if err == nil || !strings.Contains(err.Error(), path+": ") || !strings.Contains(err.Error()[len(path):], saying) {
				t.Errorf("got %v", err)
			}
			if errors.Is(err, store.ErrNewerFormat) != (saying == "newer release") {
				t.Errorf("got %v, which is of the wrong kind", err)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestEarlierFormatIsMarkedAsThisOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rouse.db")
	must(t, openAt(t, path).Close())
	must(t, openRaw(t, path).script(`PRAGMA user_version = 1`))
	must(t, openAt(t, path).Close())
	if format, err := openRaw(t, path).integer(`SELECT user_version FROM pragma_user_version`); err != nil || format != store.Format {
		t.Errorf("the format is %d (%v), so an earlier release would open the file", format, err)
	}
}

func TestMissingFolderIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "rouse.db")
	if _, err := Open(path); !errors.Is(err, os.ErrNotExist) || strings.Count(err.Error(), path) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestEveryCommitIsSynced(t *testing.T) {
	s := openNew(t)
	must(t, s.Close())
	must(t, openAt(t, s.path).writer.use(t.Context(), func(c *conn) error {
		return c.query(`SELECT * FROM pragma_journal_mode, pragma_synchronous`, nil, func(r row) bool {
			if r.text(0) != "wal" || r.integer(1) != 2 {
				t.Errorf("journal mode and synchronous are %v, want wal and 2 (FULL)", r)
			}
			return false
		})
	}))
}

func TestSecondOpenerReadsALiveFile(t *testing.T) {
	s, write := openNew(t), put(key("alert", 1), 10)
	commitAll(t, s, write)
	backup := openAt(t, s.path)
	expectStored(t, backup, write.Item.Key, write.Item.Version)
	must(t, backup.Close())
	commitAll(t, s, put(key("alert", 2), 10))
}

func TestClosedStoreIsOneFile(t *testing.T) {
	s, write := openNew(t), put(key("alert", 1), 10)
	commitAll(t, s, write)
	expectStored(t, s, write.Item.Key, write.Item.Version)
	must(t, s.Close())
	if files, _ := filepath.Glob(s.path + "*"); len(files) != 1 {
		t.Errorf("the files are %q", files)
	}
}
