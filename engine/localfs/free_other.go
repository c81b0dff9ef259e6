//go:build !linux && !darwin

package localfs

// FreeBytes returns the room on a folder's disk, if the system says.
func FreeBytes(string) (int64, bool) { return 0, false }
