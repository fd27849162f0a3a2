//go:build unix

package service

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// An owner is the account that a file belongs to.
type owner struct {
	name string
	uid  int
}

// self uses sudoers' notation for an id if the account has no name.
func self() owner {
	if current, err := user.Current(); err == nil {
		return owner{current.Username, os.Geteuid()}
	}
	return owner{"#" + strconv.Itoa(os.Geteuid()), os.Geteuid()}
}

func findOwner(name string) (owner, error) {
	if name == "" {
		return self(), nil
	}
	account, err := user.Lookup(name)
	if err != nil {
		return owner{}, fmt.Errorf("%w; on Linux, create one with: useradd --system %s", err, name)
	}
	uid, err := strconv.Atoi(account.Uid)
	return owner{name, uid}, err
}

func ownerOf(info fs.FileInfo) owner { return owner{uid: int(info.Sys().(*syscall.Stat_t).Uid)} }

// checkDataDir refuses a folder of another account, since changing its owner
// could lock that account out.
func (o owner) checkDataDir(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir() || ownerOf(info).uid != o.uid:
		return fmt.Errorf("%s is not a folder of %s's; give it to them with chown -R, or name another with --data", path, o.name)
	}
	return nil
}

func (o owner) makeDataDir(path string) error {
	if err := makeFolders(filepath.Dir(path)); err != nil {
		return err
	}
	err := os.Mkdir(path, 0o700)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	return os.Lchown(path, o.uid, -1)
}

// makeFolders creates folders that the agent's account can pass through,
// whatever root's umask.
func makeFolders(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolders(filepath.Dir(path)); err != nil {
		return err
	}
	err := os.Mkdir(path, 0o755)
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	return os.Chmod(path, 0o755)
}

// A file is what should be at a path. With nil content, that is nothing.
type file struct {
	path    string
	content []byte
	mode    fs.FileMode
	owner   owner
}

// snapshot returns what is at a path now.
func snapshot(path string) (file, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{path: path}, nil
	} else if err != nil {
		return file{}, err
	}
	content, err := os.ReadFile(path)
	return file{path, content, info.Mode().Perm(), ownerOf(info)}, err
}

// write replaces the file atomically. The temporary file is private from the start.
func (f file) write() error {
	if f.content == nil {
		err := os.Remove(f.path)
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := makeFolders(filepath.Dir(f.path)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(f.path), ".rouse-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(f.content)
	if err := errors.Join(err, temp.Chmod(f.mode), temp.Chown(f.owner.uid, -1), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), f.path)
}
