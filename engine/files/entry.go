package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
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
	var records strings.Builder
	targets := map[string]string{}
	for piece := range slices.Chunk(strings.Split(output, "\x00"), 3) {
		if records.WriteString(piece[0]); len(piece) == 3 {
			targets[piece[1]] = strings.TrimSuffix(piece[2], "\n")
		}
	}
	for record := range strings.SplitSeq(records.String(), "//\n") {
		field := strings.SplitN(record, "/", 8)
		if len(field) < 8 || len(field[0]) != len("-rwxrwxrwx") {
			continue
		}
		seconds, _, _ := strings.Cut(field[2], ".")
		size, err := strconv.ParseInt(field[1], 10, 64)
		modified, err2 := strconv.ParseInt(seconds, 10, 64)
		if cmp.Or(err, err2) != nil {
			continue
		}
		entry := Entry{
			Type: typeOf(field[0][0]), Size: size, Mode: octal(field[0][1:]), MTime: time.Unix(modified, 0).UTC().Format(time.RFC3339),
			Owner: accountName(field[3], field[4]), Group: accountName(field[5], field[6]),
		}
		if target := targets[field[7]]; target != "" {
			entry.Target = hostpath.Show(target)
		}
		entries[field[7]] = entry
	}
	return entries
}

func accountName(id, name string) string {
	if name == "UNKNOWN" {
		return id
	}
	return hostpath.Show(name)
}

// typeOf names the first letter of a mode as ls shows it.
func typeOf(letter byte) string {
	types := map[byte]string{'p': "fifo", 'c': "device", 'd': "directory", 'b': "device", '-': "file", 'l': "symlink", 's': "socket"}
	return cmp.Or(types[letter], "unknown")
}

// octal takes the nine letters that follow it.
func octal(letters string) string {
	mode := 0
	for i, letter := range []byte(letters) {
		if strings.IndexByte("rwxst", letter) >= 0 {
			mode |= 0o400 >> i
		}
		if strings.IndexByte("sStT", letter) >= 0 {
			mode |= 0o4000 >> (i / 3)
		}
	}
	return fmt.Sprintf("%04o", mode)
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
