package localfs

import (
	"os"
	"syscall"
)

func reserve(file *os.File, size int64) { _ = syscall.Fallocate(int(file.Fd()), 0, 0, size) }
