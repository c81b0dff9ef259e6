package localfs

import (
	"os"
	"time"
)

const nonblocking = 0

// abandonedAfter is how long a part goes unwritten before it is taken for a leftover.
const abandonedAfter = time.Hour

func hold(*os.File) {}

func removeAbandoned(root *os.Root, name string) {
	if info, err := root.Lstat(name); err == nil && time.Since(info.ModTime()) > abandonedAfter {
		_ = root.Remove(name)
	}
}

func cannotSync(error) bool { return true }
