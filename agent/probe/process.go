package probe

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"rouse/shared/protocol"
)

// kernelNameBytes is how much of a program's name Linux keeps.
const kernelNameBytes = 15

func (p *Prober) process(ctx context.Context, check protocol.Check) Result {
	if filepath.IsAbs(check.Process) {
		return newResult(protocol.Unknown, "a process is found by its name, not its path; write process: %s", filepath.Base(check.Process))
	}
	result, err := within(ctx, &p.watchdog, check.Timeout.Duration(), func(ctx context.Context) Result {
		return findProcess(ctx, check.Process)
	})
	if err != nil {
		return newResult(protocol.Unknown, "cannot list the processes: %v", err)
	}
	return result
}

func findProcess(ctx context.Context, name string) Result {
	all, err := process.ProcessesWithContext(ctx)
	if err != nil {
		return newResult(protocol.Unknown, "cannot list the processes: %v", err)
	}
	for _, candidate := range all {
		if int(candidate.Pid) != os.Getpid() && isNamed(ctx, candidate, name) && !isZombie(ctx, candidate) {
			return newResult(protocol.Pass, "%s is running as process %d", name, candidate.Pid)
		}
	}
	// A reaction must not restart what the agent merely cannot see.
	if runtime.GOOS == "linux" && !slices.ContainsFunc(all, func(p *process.Process) bool { return p.Pid == 1 }) {
		return newResult(protocol.Unknown, "no process named %s is visible, but /proc hides other users' processes from the agent (hidepid)", name)
	}
	return newResult(protocol.Fail, "no process named %s is running", name)
}

func isNamed(ctx context.Context, candidate *process.Process, want string) bool {
	name, err := candidate.NameWithContext(ctx)
	switch {
	case err != nil: // It has ended since it was listed.
		return false
	case sameProgram(name, want):
		return true
	case runtime.GOOS == "windows", len(name) < kernelNameBytes:
		return false
	case name[:kernelNameBytes] == want: // As ps shows it.
		return true
	case !strings.HasPrefix(want+".exe", name[:kernelNameBytes]):
		return false
	}
	return slices.ContainsFunc(longNames(ctx, candidate), func(long string) bool { return sameProgram(long, want) })
}

// longNames are the places where a name that the kernel has cut may be whole: in
// the program's path, a title such as "name: master process", or the arguments
// of a script's interpreter.
func longNames(ctx context.Context, candidate *process.Process) (names []string) {
	program, _ := candidate.ExeWithContext(ctx) // Only its own user may read this.
	arguments, _ := candidate.CmdlineSliceWithContext(ctx)
	for _, path := range append(arguments[:min(len(arguments), 3)], program) {
		title, _, _ := strings.Cut(path, " ")
		names = append(names, filepath.Base(path), filepath.Base(strings.TrimSuffix(title, ":")))
	}
	return names
}

func sameProgram(a, b string) bool {
	if runtime.GOOS == "windows" {
		a, b = strings.ToLower(a), strings.ToLower(b)
	}
	return strings.TrimSuffix(a, ".exe") == strings.TrimSuffix(b, ".exe")
}

func isZombie(ctx context.Context, candidate *process.Process) bool {
	states, _ := candidate.StatusWithContext(ctx) // Windows has no states.
	return slices.Contains(states, process.Zombie)
}
