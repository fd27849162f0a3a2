// Package raw asks a service for its configuration, saves every answer, and reads the saved
// answers again when the service has gone.
package raw

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const manifestFile = "fetch.json"

// A Request is a GET of a path, which is already escaped.
type Request struct {
	Path  string
	Query url.Values
	// Absent are the statuses with which the service says that an account has no such feature.
	Absent []int
}

func (r Request) String() string {
	if len(r.Query) == 0 {
		return r.Path
	}
	return r.Path + "?" + r.Query.Encode()
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// file names the saved answer. The hash keeps apart what the readable part does not.
func (r Request) file() string {
	readable := unsafeInFileName.ReplaceAllString(strings.Trim(r.Path, "/"), "_")
	sum := sha256.Sum256([]byte(r.String()))
	return fmt.Sprintf("%.150s.%x", readable, sum[:6])
}

// A Refusal is what came of a request that got no usable answer.
type Refusal struct {
	// Status is 0 if there was no answer at all.
	Status int    `json:"status"`
	Reason string `json:"reason"`
}

func (r *Refusal) Error() string { return r.Reason }

// A Source answers requests. An error that is no *Refusal ends the reading.
type Source interface {
	Get(context.Context, Request) ([]byte, error)
}

// A Manifest says whose answers a folder holds.
type Manifest struct {
	Service string `json:"service"`
	// At is when they were fetched, which is "now" for all that is made of them.
	At time.Time `json:"at"`
}

// A Folder is the Source of saved answers.
type Folder string

// Manifest reads the folder's.
func (f Folder) Manifest() (m Manifest, err error) {
	path := filepath.Join(string(f), manifestFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s has no %s; give the folder raw of an earlier import", f, manifestFile)
	}
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(withoutBOM(content), &m); err != nil || m.At.IsZero() {
		return m, fmt.Errorf("%s does not say when the answers were fetched", path)
	}
	return m, nil
}

// Get returns what the service answered at the time.
func (f Folder) Get(_ context.Context, r Request) ([]byte, error) {
	body, err := os.ReadFile(f.answerPath(r))
	if !errors.Is(err, fs.ErrNotExist) {
		return body, err
	}
	var refusal Refusal
	if saved, err := os.ReadFile(f.refusalPath(r)); err != nil || json.Unmarshal(saved, &refusal) != nil {
		refusal = Refusal{Reason: "its answer was not saved"}
	}
	return nil, &refusal
}

func (f Folder) answerPath(r Request) string { return filepath.Join(string(f), r.file()+".json") }

func (f Folder) refusalPath(r Request) string {
	return filepath.Join(string(f), r.file()+".failed.json")
}

// Protect makes the folder if need be, and keeps it from other users and from git.
func (f Folder) Protect() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	if err := os.Chmod(string(f), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(string(f), ".gitignore"), []byte("# These files can hold keys.\n*\n"), 0o600)
}

// begin starts the folder afresh. Earlier answers are moved aside and never deleted, since they
// may be the only ones that the service will ever give.
func (f Folder) begin(m Manifest) error {
	if earlier, err := f.Manifest(); err == nil {
		aside := string(f) + earlier.At.UTC().Format("-20060102-150405")
		for _, err := os.Lstat(aside); err == nil; _, err = os.Lstat(aside) {
			aside += "_"
		}
		if err := os.Rename(string(f), aside); err != nil {
			return err
		}
	}
	if err := f.Protect(); err != nil {
		return err
	}
	return saveJSON(filepath.Join(string(f), manifestFile), m)
}

func saveJSON[T Manifest | *Refusal](path string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
