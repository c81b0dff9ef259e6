package localfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// uncache frees the memory that holds what is on the disk already.
func uncache(file *os.File) { _ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) }

func reserve(file *os.File, size int64) { _ = unix.Fallocate(int(file.Fd()), 0, 0, size) }
