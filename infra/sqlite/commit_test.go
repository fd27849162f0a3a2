package sqlite

import (
	"bufio"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rouse/shared/store"
)

// asGroup has the commits wait, in order, and then lets the writer take them.
func asGroup(t *testing.T, s *Store, commits ...[]store.Write) []error {
	errs := make([]error, len(commits))
	var committing sync.WaitGroup
	must(t, s.writer.pause(func() error {
		for i, writes := range commits {
			committing.Go(func() { errs[i] = s.Commit(t.Context(), writes) })
			synctest.Wait()
		}
		return nil
	}))
	committing.Wait()
	return errs
}

// after replaces what an earlier write put.
func after(earlier store.Write) store.Write {
	write := put(earlier.Item.Key, 10)
	write.Expected = earlier.Item.Version
	return write
}

func TestCommitsOfAGroupSeeEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, old := openNew(t), put(key("alert", 1), 10)
		commitAll(t, s, old)
		first, made, undone := after(old), put(key("alert", 2), 10), put(key("alert", 3), 10)
		second := after(first)
		errs := asGroup(t, s,
			[]store.Write{first, made},
			[]store.Write{after(old)},
			[]store.Write{undone, put(made.Item.Key, 10)},
			[]store.Write{second, {Op: store.Check, Item: undone.Item}},
		)
		for i, want := range []error{nil, store.ErrConflict, store.ErrConflict, nil} {
			if !errors.Is(errs[i], want) {
				t.Errorf("commit %d: got %v, want %v", i, errs[i], want)
			}
		}
		expectStored(t, s, old.Item.Key, second.Item.Version)
		expectStored(t, s, made.Item.Key, made.Item.Version)
		expectStored(t, s, undone.Item.Key, store.Absent)
	})
}

func TestFullDiskFailsTheGroupAndPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, old := openNew(t), put(key("alert", 1), 10)
		commitAll(t, s, old)
		allowPages := func(pages int) {
			must(t, s.writer.use(t.Context(), func(c *conn) error { return c.script(fmt.Sprint("PRAGMA max_page_count = ", pages)) }))
		}
		allowPages(20)
		change, large := after(old), put(key("alert", 2), 300_000)
		for i, err := range asGroup(t, s, []store.Write{change}, []store.Write{after(old)}, []store.Write{large}) {
			if err == nil || !strings.Contains(err.Error(), "disk is full") {
				t.Errorf("commit %d: got %v", i, err)
			}
		}
		expectStored(t, s, old.Item.Key, old.Item.Version)
		allowPages(1 << 20)
		commitAll(t, s, change, large)
		expectStored(t, s, old.Item.Key, change.Item.Version)
	})
}

func TestWaitingCommitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, taken, withdrawn := openNew(t), put(key("alert", 1), 10), put(key("alert", 2), 10)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		outcome := make(chan error)
		err := s.writer.pause(func() error {
			go func() { outcome <- s.Commit(ctx, []store.Write{taken}) }()
			synctest.Wait()
			return s.Commit(ctx, []store.Write{withdrawn})
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		must(t, <-outcome)
		expectStored(t, s, taken.Item.Key, taken.Item.Version)
		expectStored(t, s, withdrawn.Item.Key, store.Absent)
	})
}

func TestUnhurriedCommitsShareTheNextSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := openToServe(t, filepath.Join(t.TempDir(), "rouse.db")), time.Now()
		unhurried := func(n int) <-chan error {
			outcome := make(chan error, 1)
			go func() { outcome <- s.Commit(store.Unhurried(t.Context()), []store.Write{put(key("sent", n), 10)}) }()
			synctest.Wait()
			return outcome
		}
		held := unhurried(1)
		if len(held) > 0 {
			t.Fatal("it was not held back")
		}
		expectStored(t, s, key("sent", 1), store.Absent)
		commitAll(t, s, put(key("alert", 1), 10))
		must(t, <-held)
		if waited := time.Since(began); waited != 0 {
			t.Errorf("a commit in a hurry waited for %v", waited)
		}

		first := unhurried(2)
		time.Sleep(linger / 2)
		must(t, errors.Join(<-unhurried(3), <-first))
		if waited := time.Since(began); waited != linger {
			t.Errorf("with no other commit they waited for %v, want %v", waited, linger)
		}
	})
}

func TestPrefilledLogDoesNotGrowAndKeepsWhatItHeld(t *testing.T) {
	crashed, before := openNew(t), put(key("alert", 1), 10)
	commitAll(t, crashed, before)
	path := copyAsIfCrashed(t, crashed.path)

	s, after := openToServe(t, path), put(key("alert", 2), 10)
	commitAll(t, s, after)
	if got := size(t, path+"-wal"); got != logBytes {
		t.Errorf("the log has %d bytes, want %d", got, logBytes)
	}
	s = openAt(t, copyAsIfCrashed(t, path))
	expectStored(t, s, before.Item.Key, before.Item.Version)
	expectStored(t, s, after.Item.Key, after.Item.Version)
}

// copyAsIfCrashed returns what a crash would leave of an open store.
func copyAsIfCrashed(t *testing.T, path string) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Dir(path))))
	return filepath.Join(dir, filepath.Base(path))
}

func openToServe(t *testing.T, path string) *Store {
	t.Helper()
	s, err := OpenToServe(path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestLogStaysShortUnderConstantReads(t *testing.T) {
	s := openNew(t)
	for i := range 5 {
		commitAll(t, s, put(key("read", i), 100_000))
	}
	ctx, stop := context.WithCancel(t.Context())
	var reading sync.WaitGroup
	defer reading.Wait()
	defer stop()
	for range 2 * readConnections {
		reading.Go(func() {
			for ctx.Err() == nil {
				// A slow read, so that some read is always open.
				_ = s.read(ctx, selectItems, []driver.Value{"read", "", "z"}, func(row) bool { runtime.Gosched(); return true })
			}
		})
	}
	const value = 300_000
	for i := range 2 * logBytes / value {
		commitAll(t, s, put(key("written", i), value))
		if got := size(t, s.path+"-wal"); got > logBytes+2*value {
			t.Fatalf("the log has grown to %d bytes", got)
		}
	}
}

// The test runs itself as the process to kill.
func TestAnsweredCommitsSurviveAKill(t *testing.T) {
	if path := os.Getenv("COMMIT_UNTIL_KILLED"); path != "" {
		for s, i := openToServe(t, path), 0; ; i++ {
			commitAll(t, s, put(key("left", i), 5000), put(key("right", i), 5000))
			fmt.Println("committed")
		}
	}
	path := filepath.Join(t.TempDir(), "rouse.db")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "COMMIT_UNTIL_KILLED="+path)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	answered := 0
	for lines := bufio.NewScanner(output); lines.Scan() && lines.Text() == "committed"; {
		answered++
		if answered == 50 {
			must(t, child.Process.Kill())
		}
	}
	_ = child.Wait() // it was killed

	s := openToServe(t, path)
	left, err := s.Query(t.Context(), "left", store.Range{Limit: 1 << 20})
	must(t, err)
	right, err := s.Query(t.Context(), "right", store.Range{Limit: 1 << 20})
	must(t, err)
	if answered < 50 || len(left) < answered || len(left) != len(right) {
		t.Errorf("%d commits were answered; their halves number %d and %d", answered, len(left), len(right))
	}
}
