//go:build unix

package localfs

import (
	"errors"
	"os"
	"syscall"
)

// nonblocking keeps a pipe that has taken a file's place from holding up the open.
const nonblocking = syscall.O_NONBLOCK

// hold marks a part as in use for as long as it is open, however the process ends. Where locks do not work, nothing
// is taken for abandoned either.
func hold(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) }

func removeAbandoned(root *os.Root, name string) {
	file, err := root.OpenFile(name, os.O_RDONLY|nonblocking, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = root.Remove(name)
	}
}

// cannotSync reports the errors of a file system that does not sync folders.
func cannotSync(err error) bool {
	return errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}
