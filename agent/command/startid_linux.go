package command

import (
	"fmt"
	"os"
	"strings"
)

// startIDOf gives the boot and the tick at which a live process started. A time of
// day would change whenever the clock is set.
func startIDOf(pid int) (startID string, alive bool) {
	const state, startTime = 0, 19 // Among the fields after the program's name.
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if err != nil || len(fields) <= startTime || fields[state] == "Z" {
		return "", false
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Some containers hide it.
	return strings.TrimSpace(string(boot)) + "/" + fields[startTime], true
}
