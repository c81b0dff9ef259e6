// Package version says which postern this is.
package version

import (
	"runtime/debug"
	"strings"
)

// given is set by the linker, from make's VERSION.
var given string

// String is a semantic version without its "v": the one given to make, or else what Go took from the checkout's tag
// or commit.
func String() string {
	found := given
	if info, ok := debug.ReadBuildInfo(); found == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		found = info.Main.Version
	}
	if found == "" {
		return "0.0.0-devel"
	}
	return strings.TrimPrefix(found, "v")
}
