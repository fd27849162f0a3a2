package command

import (
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows/registry"
)

const (
	defaultShell = "cmd"
	// useUTF8 sets the code page in which cmd reads batch files, and in which it
	// and console programs write.
	useUTF8 = "chcp 65001 >nul & "
)

// shellLine bypasses Go's quoting of arguments, which cmd does not follow. Args
// then only keeps the line for meansUnrunnable.
func shellLine(line string) *exec.Cmd {
	line = strings.TrimSpace(line)
	cmd := exec.Command("cmd", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /q /s /c "` + useUTF8 + line + `"`}
	if strings.ContainsAny(line, "\r\n") {
		cmd.Err = errors.New("cmd would run only the first of its lines; join them with &&")
	}
	return cmd
}

func batchFile(path string) (*exec.Cmd, error) { return shellLine(`"` + path + `"`), nil }

func powerShell(options []string, path string) *exec.Cmd {
	return shellLine("powershell " + strings.Join(options, " ") + ` "` + path + `"`)
}

// meansUnrunnable looks for the program after status 1, since cmd gives 9009 for a
// missing program only from a batch file, and 1 from a command line.
func meansUnrunnable(cmd *exec.Cmd, status int) bool {
	return status == 9009 || status == 1 && lacksProgram(cmd.Args[1])
}

var (
	// firstWord matches only where it is certain which program a line starts with.
	firstWord = regexp.MustCompile(`^(?:"([^"%]+)"|([\w.:\\-]+))(?:\s|$)`)
	builtIn   = strings.Fields(`assoc break call cd chdir cls color copy date del dir dpath echo endlocal erase exit for
		ftype goto if md mkdir mklink move path pause popd prompt pushd rd rem ren rename rmdir set setlocal shift start
		time title type ver verify vol`)
)

func lacksProgram(line string) bool {
	line, err := registry.ExpandString(line)
	match := firstWord.FindStringSubmatch(line)
	if err != nil || match == nil {
		return false
	}
	program := match[1] + match[2]
	// These also end a built-in command, as in echo. and cd\.
	stem, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(program), `\`, "."), ".")
	if slices.Contains(builtIn, stem) || strings.HasSuffix(program, ":") {
		return false
	}
	_, err = exec.LookPath(program)
	return err != nil && !errors.Is(err, exec.ErrDot)
}
