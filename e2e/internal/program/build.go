// Package program builds rouse, and runs it and other programs as real processes.
package program

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
)

// Path is the path of the program, once it is built.
var Path string

// Build puts the program in dir, with the race detector if the tests have it.
// Unlike "go build", "go run" caches what it links, so the packages of e2e do
// not each link it again.
func Build(dir string) error {
	Path = filepath.Join(dir, "rouse")
	race := "-race=" + strconv.FormatBool(HasRaceDetector())
	out, err := exec.Command("go", "run", "-buildvcs=false", race, "-exec", "cp", "rouse/cmd/rouse", Path).CombinedOutput()
	if err != nil {
		return fmt.Errorf("building rouse: %w\n%s", err, out)
	}
	return nil
}

// HasRaceDetector reports whether the tests were built with -race.
func HasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
