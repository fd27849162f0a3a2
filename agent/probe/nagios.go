package probe

import (
	"regexp"
	"strings"

	"rouse/agent/command"
	"rouse/shared/protocol"
)

// The exit statuses of a Nagios plugin that has found a problem.
const (
	pluginWarning  = 1
	pluginCritical = 2
)

func pluginResult(run command.CheckResult) Result {
	result := Result{Status: protocol.Unknown, Output: withoutPerformanceData(run.Output), Reason: run.Reason}
	switch {
	case run.Ending == command.Succeeded:
		result.Status = protocol.Pass
	case run.ExitStatus == pluginWarning:
		result.Status = protocol.Warn
	case run.ExitStatus == pluginCritical, run.Ending == command.TimedOut:
		result.Status = protocol.Fail
	}
	return result
}

// measurement is the start of performance data, such as 'free space'=97%.
var measurement = regexp.MustCompile(`^[^=]+=([-.\d]|U\b)`)

// withoutPerformanceData drops what follows a bar: the rest of the first line,
// and after a later bar the lines below too. A plugin's errors arrive mixed in,
// so what does not look like data is kept.
func withoutPerformanceData(output string) string {
	var kept []string
	inData := false
	for line := range strings.Lines(output) {
		if inData && measurement.MatchString(line) {
			continue
		}
		if words, data, found := strings.Cut(line, "|"); found && (strings.Contains(data, "=") || strings.TrimSpace(data) == "") {
			line, inData = words, len(kept) > 0
		}
		kept = append(kept, strings.TrimRight(line, " \t\r\n"))
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}
