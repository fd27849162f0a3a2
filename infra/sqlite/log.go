package sqlite

import (
	"errors"
	"os"
)

// logBytes is the size at which the write-ahead log is checkpointed.
const logBytes = 8 << 20

// prefillLog fills the log with zeros, which SQLite takes for its end. A sync
// that grows a file must also wait for the file system's journal, and takes
// twice as long. Without this, the first pages after a start take 12% longer
// (docs/reference/performance.md). No commit may be under way.
func (s *Store) prefillLog() (err error) {
	// SQLite holds no lock on this file, so closing it drops none.
	log, err := os.OpenFile(s.path+"-wal", os.O_WRONLY|os.O_APPEND, private)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Sync(), log.Close()) }()
	info, err := log.Stat()
	if err != nil {
		return err
	}
	zeros := make([]byte, 16<<10)
	for left := logBytes - info.Size(); left > 0 && err == nil; left -= int64(len(zeros)) {
		_, err = log.Write(zeros[:min(left, int64(len(zeros)))])
	}
	if err != nil {
		// Give the space back, since the disk is probably full.
		return errors.Join(err, os.Truncate(log.Name(), info.Size()))
	}
	return nil
}

// checkpointIfFull replaces SQLite's automatic checkpoints, which would delay the
// answer to a commit, and never finish while reads overlap.
func (s *Store) checkpointIfFull(writer *conn) {
	if info, err := os.Stat(s.path + "-wal"); err == nil && info.Size() > logBytes {
		// A failure loses nothing: the log stays, and the next commit tries again.
		_ = s.checkpoint(writer)
	}
}

// checkpoint copies the log into the file, so that the next commit starts it afresh.
func (s *Store) checkpoint(writer *conn) error {
	copyLog := func() error { return writer.script(`PRAGMA wal_checkpoint(PASSIVE)`) }
	// Reads go on during the bulk of the work.
	if err := copyLog(); err != nil {
		return err
	}
	return s.readers.pause(copyLog)
}
