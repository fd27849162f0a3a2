//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// A child is a running target or function.
type child struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// startChild starts cmd, which dies with this process.
func startChild(cmd *exec.Cmd, output io.Writer) (*child, error) {
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Any exit before the kill fails the measurement.
		close(c.done)
	}()
	return c, nil
}

// kill sends SIGKILL and waits until the child is gone.
func (c *child) kill() {
	_ = c.cmd.Process.Kill() // It may be gone already.
	<-c.done
}

func (c *child) exited() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// usage is what a process has used since it started.
type usage struct {
	rssMiB     float64
	peakRSSMiB float64
	cpuSeconds float64
	writtenMB  float64 // To the disk, the log included.
}

func (c *child) usage() (usage, error) {
	dir := fmt.Sprintf("/proc/%d/", c.cmd.Process.Pid)
	status, err := os.ReadFile(dir + "status")
	if err != nil {
		return usage{}, err
	}
	stat, err := os.ReadFile(dir + "stat")
	if err != nil {
		return usage{}, err
	}
	transfers, err := os.ReadFile(dir + "io")
	if err != nil {
		return usage{}, err
	}
	_, written, _ := strings.Cut(string(transfers), "\nwrite_bytes:")
	_, rss, _ := strings.Cut(string(status), "VmRSS:")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	// User and system time, in hundredths of a second, are the 12th and 13th
	// fields after the parenthesised command name.
	times := string(stat[strings.LastIndexByte(string(stat), ')')+1:])
	return usage{
		rssMiB:     numberAt(rss, 0) / 1024,
		peakRSSMiB: numberAt(peak, 0) / 1024,
		cpuSeconds: (numberAt(times, 11) + numberAt(times, 12)) / 100,
		writtenMB:  numberAt(written, 0) / 1e6,
	}, nil
}

// loadAverage returns the machine's one-minute load average.
func loadAverage() float64 {
	data, _ := os.ReadFile("/proc/loadavg")
	return numberAt(string(data), 0)
}

// numberAt returns the i'th space-separated field of s, or 0 if it is missing
// or not a number.
func numberAt(s string, i int) float64 {
	fields := strings.Fields(s)
	if i >= len(fields) {
		return 0
	}
	n, _ := strconv.ParseFloat(fields[i], 64)
	return n
}
