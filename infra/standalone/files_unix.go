//go:build unix

package standalone

import "syscall"

// connectionLimit leaves a quarter of the open files that the system allows to the
// store, to notifications and to the next client.
func connectionLimit() int {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return maxConnections
	}
	return int(min(files.Cur/4*3, maxConnections))
}
