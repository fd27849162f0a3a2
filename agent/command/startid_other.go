//go:build !linux

package command

import (
	"strconv"

	"github.com/shirou/gopsutil/v4/process"
)

// startIDOf gives the time at which a live process started.
func startIDOf(pid int) (startID string, alive bool) {
	found, err := process.NewProcess(int32(pid))
	if err != nil {
		return "", false
	}
	started, err := found.CreateTime()
	return strconv.FormatInt(started, 10), err == nil
}
