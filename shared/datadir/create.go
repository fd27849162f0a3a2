package datadir

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Create makes a new file, in any folder, that only its owner can read. It
// appears whole and on disk, or not at all. If the name is taken, Create fails
// with fs.ErrExist.
func Create(path string, write func(io.Writer) error) error {
	if exists(path) {
		return fs.ErrExist
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".rouse-*.partial")
	if err != nil {
		return errors.Unwrap(err) // The draft's name would only confuse.
	}
	defer os.Remove(draft.Name())
	if err = write(draft); err == nil {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link replaces nothing. Some file systems have none.
	if err := os.Link(draft.Name(), path); err != nil {
		if exists(path) {
			return fs.ErrExist
		}
		if err := os.Rename(draft.Name(), path); err != nil {
			return err
		}
	}
	return syncFolder(filepath.Dir(path))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
