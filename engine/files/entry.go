package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/hostpath"
	"postern/engine/result"
)

// Entry describes one path. One that could be listed but not examined has only its path, and the type "unknown".
type Entry struct {
	Path   string `json:"path"`
	Type   string `json:"type"`
	Size   int64  `json:"size"`
	Mode   string `json:"mode"`
	Owner  string `json:"owner"`
	Group  string `json:"group"`
	MTime  string `json:"mtime"`
	Target string `json:"target,omitempty"`
}

// line is the entry's text form, under the given name.
func (e Entry) line(name string) string {
	if e.Target != "" {
		name += " -> " + e.Target
	}
	return fmt.Sprintf("%-9s %4s %s:%s %8d %s %s\n", e.Type, e.Mode, e.Owner, e.Group, e.Size, e.MTime, name)
}

// parseEntries reads what host/describe.sh prints. The entries are keyed by name, and have no Path yet.
func parseEntries(output string) map[string]Entry {
	entries := map[string]Entry{}
	records, links, _ := strings.Cut(output, "\x00")
	for record := range strings.SplitSeq(records, "//\n") {
		field := strings.SplitN(record, "/", 8)
		if len(field) < 8 {
			continue
		}
		mode, err := strconv.ParseUint(field[0], 16, 32)
		size, err2 := strconv.ParseInt(field[1], 10, 64)
		modified, err3 := strconv.ParseInt(field[2], 10, 64)
		if cmp.Or(err, err2, err3) == nil {
			entries[field[7]] = Entry{
				Type: typeOf(mode), Size: size, Mode: fmt.Sprintf("%04o", mode&0o7777), MTime: time.Unix(modified, 0).UTC().Format(time.RFC3339),
				Owner: accountName(field[3], field[4]), Group: accountName(field[5], field[6]),
			}
		}
	}
	for link := strings.Split(links, "\x00"); len(link) >= 2; link = link[2:] {
		if entry, ok := entries[link[0]]; ok {
			entry.Target = hostpath.Show(strings.TrimSuffix(link[1], "\n"))
			entries[link[0]] = entry
		}
	}
	return entries
}

func accountName(id, name string) string {
	if name == "UNKNOWN" {
		return id
	}
	return hostpath.Show(name)
}

// typeOf names the S_IFMT bits.
func typeOf(mode uint64) string {
	types := [16]string{1: "fifo", 2: "device", 4: "directory", 6: "device", 8: "file", 10: "symlink", 12: "socket"}
	return cmp.Or(types[mode>>12&15], "unknown")
}

// soleEntry is the one entry of a description, under the given path.
func soleEntry(output, path string) (Entry, bool) {
	for _, entry := range parseEntries(output) {
		entry.Path = hostpath.Show(path)
		return entry, true
	}
	return Entry{}, false
}

// largestDescription holds a path twice and a link's target.
const largestDescription = 16 << 10

func (p plan) stat(ctx context.Context, visit *engine.Visit, path string) result.Answer {
	output, answer := visit.Collect(ctx, largestDescription)
	if answer.Status != result.OK {
		return answer
	}
	entry, exists := soleEntry(string(output), path)
	text := entry.line(entry.Path)
	switch {
	case exists:
		answer.Fields = result.Encode(struct {
			Exists bool `json:"exists"`
			Entry
		}{true, entry})
	case len(output) > 0:
		return garbled(visit)
	default:
		text = hostpath.Show(path) + " does not exist\n"
		answer.Fields = result.Encode(struct {
			Exists bool   `json:"exists"`
			Path   string `json:"path"`
		}{false, hostpath.Show(path)})
	}
	if !p.JSON {
		_, _ = io.WriteString(visit.Stdout, text) // a reader that has gone needs no answer
	}
	return answer
}
