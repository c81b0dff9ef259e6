//go:build linux || darwin

package localfs

import "syscall"

// FreeBytes returns the room on a folder's disk, if the system says.
func FreeBytes(path string) (int64, bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(path, &disk) != nil || disk.Blocks == 0 { // some network file systems do not say
		return 0, false
	}
	return int64(disk.Bavail) * int64(disk.Bsize), true //nolint:unconvert // the type differs between systems
}
