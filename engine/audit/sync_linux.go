package audit

import (
	"errors"
	"os"
	"syscall"
)

// syncData leaves out the file's times, which would cost a commit of the file system's journal.
func syncData(file *os.File) error {
	for {
		if err := syscall.Fdatasync(int(file.Fd())); !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("fdatasync", err)
		}
	}
}
