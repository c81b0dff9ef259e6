package localfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// uncache frees the memory that holds what is on the disk already. The file may be closed meanwhile.
func uncache(file *os.File) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Fadvise(int(fd), 0, 0, unix.FADV_DONTNEED) })
	}
}

func reserve(file *os.File, size int64) { _ = unix.Fallocate(int(file.Fd()), 0, 0, size) }
