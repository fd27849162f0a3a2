package output

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rouse/importer/raw"
	"rouse/shared/catalog"
)

// The parts of the folder that an import writes.
const (
	DefinitionsDir = "definitions"
	RawDir         = "raw"
	ReportFile     = "report.md"
	PlanFile       = "overrides.json"
	keysDir        = "keys"
	// sumsFile has a checksum for the plan and each file of definitions, by which a person's edits are noticed.
	sumsFile = ".imported"
	ignored  = "/" + RawDir + "/"
)

// A Folder is where an import writes.
type Folder string

// Path returns that of a part.
func (f Folder) Path(parts ...string) string {
	return filepath.Join(append([]string{string(f)}, parts...)...)
}

func sumLine(name string, content []byte) string {
	return fmt.Sprintf("%x  %s", sha256.Sum256(content), name)
}

// lines returns none for a file that does not exist.
func lines(path string) ([]string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' }), err
}

// CheckUnedited refuses a folder with definitions or a plan that no import wrote just so, since a new import
// would replace them.
func (f Folder) CheckUnedited() error {
	entries, err := os.ReadDir(f.Path(DefinitionsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	written, err := lines(f.Path(sumsFile))
	if err != nil {
		return err
	}
	paths := []string{f.Path(PlanFile)}
	for _, entry := range entries {
		paths = append(paths, f.Path(DefinitionsDir, entry.Name()))
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) && !slices.Contains(written, sumLine(filepath.Base(path), content)) {
			return fmt.Errorf("%s has changes that an import would overwrite; give another --out, or move it away", path)
		}
	}
	return nil
}

// Prepare makes the folder, and keeps its raw answers from git before there are any.
func (f Folder) Prepare() error {
	if err := os.MkdirAll(string(f), 0o755); err != nil {
		return err
	}
	rules, err := lines(f.Path(".gitignore"))
	if err != nil || slices.Contains(rules, ignored) {
		return err
	}
	return appendTo(f.Path(".gitignore"), "\n# Raw answers can hold keys.\n"+ignored+"\n")
}

func appendTo(path, content string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// WriteDefinitions replaces those that CheckUnedited has passed.
func (f Folder) WriteDefinitions(files []catalog.File) error {
	if err := os.RemoveAll(f.Path(DefinitionsDir)); err != nil {
		return err
	}
	if err := os.Mkdir(f.Path(DefinitionsDir), 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, file := range files {
		sums.WriteString(sumLine(file.Name, []byte(file.Content)) + "\n")
	}
	if err := os.WriteFile(f.Path(sumsFile), []byte(sums.String()), 0o644); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.WriteFile(f.Path(DefinitionsDir, file.Name), []byte(file.Content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// WriteKeys puts each in a file that is named for its source, among the raw answers.
func (f Folder) WriteKeys(keys map[string]string) error {
	if err := os.RemoveAll(f.Path(RawDir, keysDir)); err != nil || len(keys) == 0 {
		return err
	}
	if err := raw.Folder(f.Path(RawDir)).Protect(); err != nil {
		return err
	}
	if err := os.Mkdir(f.Path(RawDir, keysDir), 0o700); err != nil {
		return err
	}
	for source, key := range keys {
		if err := os.WriteFile(f.Path(RawDir, keysDir, source), []byte(key+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// WritePlan saves what `rouse import overrides` applies. Call it after WriteDefinitions.
func (f Folder) WritePlan(plan Plan) error {
	content, err := json.MarshalIndent(plan, "", "  ")
	if err != nil {
		return err
	}
	content = append(content, '\n')
	if err := appendTo(f.Path(sumsFile), sumLine(PlanFile, content)+"\n"); err != nil {
		return err
	}
	return os.WriteFile(f.Path(PlanFile), content, 0o644)
}

// WriteReport saves the report.
func (f Folder) WriteReport(report string) error {
	return os.WriteFile(f.Path(ReportFile), []byte(report), 0o644)
}
