package transfer

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"postern/engine/localfs"
)

// entry is a file, folder or link that is to be copied.
type entry struct {
	name     string // below the top: "" for the top itself, or "/a/b"
	mode     fs.FileMode
	size     int64
	modified time.Time
	target   string // of a link
	place    *localfs.Place
}

func (e *entry) isLink() bool  { return e.mode&fs.ModeSymlink != 0 }
func (e *entry) isLarge() bool { return e.mode.IsRegular() && e.size >= largeFile }

// Why an entry of a tree is left out.
const (
	whySpecial = "is a device, a pipe or a socket"
	whyOutward = "is a link that leads out of the tree"
)

// staysInside reports whether the link at name leads to somewhere in its tree. A ".." after another step could undo
// a link, which the text does not show, so it may only come first.
func staysInside(name, target string) bool {
	if target == "" || target[0] == '/' || strings.ContainsAny(target, "\\:\x00") {
		return false
	}
	steps := strings.Split(target, "/")
	ups := 0
	for ups < len(steps) && steps[ups] == ".." {
		ups++
	}
	return ups < strings.Count(name, "/") && !slices.Contains(steps[ups:], "..")
}

func isRefusal(err error) bool { return whyRefused(err) != "" }

// whyRefused is "" for any error but a refused local path.
func whyRefused(err error) string {
	if refusal, ok := errors.AsType[*localfs.Refusal](err); ok {
		return refusal.Why
	}
	return ""
}
