package testbed

import (
	"syscall"
	"time"
)

// sleepUntil leaves the last stretch to the kernel. Go's timers overshoot by up to
// a millisecond, which would make a 40 ms link a 41 ms one.
func sleepUntil(due time.Time) {
	time.Sleep(time.Until(due) - 1200*time.Microsecond)
	for left := time.Until(due); left > 0; left = time.Until(due) {
		_ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(left))), nil) // interrupted, it goes round again
	}
}
