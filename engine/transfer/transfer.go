// Package transfer copies files and trees between this machine and a host.
//
// It needs only a shell there (host/*.sh), so it works the same without SFTP and under sudo. Small files share a tar
// stream. A large one is spread over several channels, since each carries only one window per round trip. Every file
// is checked against its source's checksum before it gets its name.
package transfer

import (
	"context"
	"embed"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"postern/engine"
	"postern/engine/hostpath"
	"postern/engine/localfs"
	"postern/engine/registry"
	"postern/engine/shell"
)

const (
	// largeFile is the size from which a file gets channels of its own.
	largeFile = 4 << 20
	// block is the unit in which the host's dd counts.
	block = 128 << 10
	// mostLanes is the most channels that carry data at once. sshd allows ten, and other calls need some.
	mostLanes = 6
	// laneDelay is the round trip in which a channel's window of 2 MiB still lets it carry a gigabyte a second.
	laneDelay = 2 * time.Millisecond
	// mostEntries bounds a tree, whose listing is kept in memory.
	mostEntries = 200_000
)

// Order is a transfer as the caller asked for it.
type Order struct {
	Local, Remote   string
	Overwrite, Sudo bool
	JSON            bool // report in fields rather than text
	Space           *localfs.Space
	Servers         []*registry.Server // those selected
}

//go:embed host/*.sh
var hostFiles embed.FS

var (
	upScript   = sync.OnceValue(func() string { return shell.Scripts(hostFiles, "common", "up") })
	downScript = sync.OnceValue(func() string { return shell.Scripts(hostFiles, "common", "down") })
)

// script is a direction's script for a clean path. Settings are assignments of postern's own.
func script(body, remote string, sudo bool, settings string) string {
	return fmt.Sprintf("%s\np_block=%d %s\n%s", hostpath.Locate(remote, sudo), block, settings, body)
}

// lanes is how many channels it takes to fill a link. Each costs the host a login shell, so a near one gets few.
func lanes(ctx context.Context, visit *engine.Visit) int {
	conn, err := visit.Connect(ctx)
	if err != nil {
		return 1 // whose command reports the failure
	}
	return min(mostLanes, 1+int(conn.RoundTrip()/laneDelay))
}

// operands is clean paths as the operands of a command that a transfer stands for.
func operands(paths []string) string {
	words := make([]string, len(paths))
	for i, name := range paths {
		words[i] = hostpath.Word(name)
	}
	return strings.Join(words, " ")
}

// inside is the clean path of a name in a remote folder.
func inside(folder, name string) string {
	joined := path.Join(folder, name)
	if strings.HasPrefix(joined, "~") && (folder == "." || strings.HasPrefix(folder, "./")) {
		return "./" + joined
	}
	return joined
}

// meansInto reports whether a destination was written as the folder to copy into.
func meansInto(destination string) bool {
	last := path.Base(filepath.ToSlash(destination))
	return strings.HasSuffix(filepath.ToSlash(destination), "/") || last == "." || last == ".." || destination == "~"
}
