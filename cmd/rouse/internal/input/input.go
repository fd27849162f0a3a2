// Package input reads the files, folders and standard input that a command is
// given, as text.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rouse/shared/protocol"
)

// stdinName is what messages call the file "-".
const stdinName = "<stdin>"

// Files reads what -f names: files, the YAML files in and under folders, and
// stdin for "-". A file that is reached twice is read once.
func Files(paths []string, stdin io.Reader) ([]protocol.File, error) {
	c := collection{seen: map[int64][]fs.FileInfo{}}
	if slices.Contains(paths, "-") {
		if err := c.read(stdinName, stdin); err != nil {
			return nil, err
		}
	}
	for _, path := range paths {
		if path == "-" {
			continue
		}
		found, err := c.add(path)
		if err != nil {
			return nil, describe(err)
		}
		if !found {
			return nil, fmt.Errorf("no .yaml or .yml files in %s", path)
		}
	}
	return c.files, nil
}

// Text reads r to its end, as UTF-8 unless a byte order mark says otherwise.
// Messages call it by name.
func Text(name string, r io.Reader) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(r, protocol.MaxBodyBytes+1))
	if err != nil {
		return "", err
	}
	if len(raw) > protocol.MaxBodyBytes {
		return "", fmt.Errorf("%s is over the limit of 4 MiB", name)
	}
	content, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	number := 0
	for line := range strings.Lines(content) {
		number++
		if !utf8.ValidString(line) {
			return "", fmt.Errorf("%s:%d: this line is not valid UTF-8; save the file as UTF-8", name, number)
		}
	}
	return content, nil
}

type collection struct {
	files []protocol.File
	bytes int
	// seen is keyed by modification time, to keep the comparisons few.
	seen map[int64][]fs.FileInfo
}

// add reports whether path led to a file, or to something that was read before.
func (c *collection) add(path string) (found bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return true, err
	}
	first := c.markVisited(info)
	if !first {
		return true, nil
	}
	if info.IsDir() {
		return c.addFolder(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return true, err
	}
	defer file.Close()
	return true, c.read(path, file)
}

// addFolder also follows links to folders: silently skipping one would
// let --prune delete what is in it.
func (c *collection) addFolder(folder string) (found bool, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || (!isYAML(path) && !isFolder(path)) {
			continue
		}
		added, err := c.add(path)
		if err != nil {
			return false, err
		}
		found = found || added
	}
	return found, nil
}

func (c *collection) markVisited(info fs.FileInfo) (first bool) {
	key := info.ModTime().UnixNano()
	if slices.ContainsFunc(c.seen[key], func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
		return false
	}
	c.seen[key] = append(c.seen[key], info)
	return true
}

func (c *collection) read(name string, r io.Reader) error {
	content, err := Text(name, r)
	if err != nil {
		return err
	}
	c.bytes += len(content)
	if c.bytes > protocol.MaxBodyBytes {
		return fmt.Errorf("with %s, the files together are over the limit of 4 MiB", name)
	}
	c.files = append(c.files, protocol.File{Name: name, Content: content})
	return nil
}

func isYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// describe drops the name of the system call, which means nothing to the user.
func describe(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", failed.Path, failed.Err)
	}
	return err
}
