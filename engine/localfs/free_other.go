//go:build !linux && !darwin

package localfs

func freeBytes(string) (int64, bool) { return 0, false }
