package transfer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// longestRecord leaves room for a path of PATH_MAX.
	longestRecord = 4096 + 256
	// mostListing bounds the memory that a host's listing takes.
	mostListing = 48 << 20
)

var errTooMany = fmt.Errorf("the folder holds over %d entries or %d MiB of names; download an archive of it, or its folders one by one",
	mostEntries, mostListing>>20)

// listed is an entry on the host. Nothing in it is trusted.
type listed struct {
	entry
	identity string // device and inode
	version  string // the time of its last change, in full
	sum      string

	existed bool // something had its local name
	settled bool // it has been written, or is not wanted
}

// listing is what host/down.sh sends before the archives.
type listing struct {
	program  string
	entries  []*listed // a folder comes before what is in it
	byPath   map[string]*listed
	complete bool // every folder could be read
}

func garbled(what string) error {
	return fmt.Errorf("the host's listing is malformed at %.80q; check that it has GNU or busybox find and stat", what)
}

func readListing(from *bufio.Reader) (*listing, error) {
	program, err := readUpTo(from, "\n")
	if err != nil {
		return nil, err
	}
	l := &listing{program: program, byPath: map[string]*listed{}}
	for room := mostListing; err == nil; {
		var record string
		if record, err = readUpTo(from, "//\n"); err != nil {
			break
		}
		if status, last := strings.CutPrefix(record, "end "); last {
			l.complete = status == "0"
			break
		}
		if room -= len(record); room < 0 || len(l.entries) == mostEntries {
			return nil, errTooMany
		}
		err = l.add(record)
	}
	if err == nil && len(l.entries) == 0 {
		err = garbled("")
	}
	return l, errors.Join(err, checkProgram(program))
}

func (l *listing) add(record string) error {
	e, path, err := parseRecord(record)
	if err != nil {
		return err
	}
	if len(l.entries) > 0 {
		cut := max(0, strings.LastIndexByte(path, '/'))
		parent, step := l.byPath[path[:cut]], strings.TrimPrefix(path[cut:], "/")
		if parent == nil || !parent.mode.IsDir() || l.byPath[path] != nil || slices.Contains([]string{"", ".", ".."}, step) {
			return garbled(record)
		}
		e.name = path[1:]
	} else if !e.mode.IsRegular() && (path != "." || !e.mode.IsDir()) {
		return garbled(record)
	}
	l.entries, l.byPath[path] = append(l.entries, e), e
	return nil
}

// parseRecord reads "MODE SIZE SECONDS IDENTITY VERSION/PATH".
func parseRecord(record string) (e *listed, path string, err error) {
	facts, path, _ := strings.Cut(record, "/")
	fields := strings.SplitN(facts, " ", 5)
	if len(fields) != 5 {
		return nil, "", garbled(record)
	}
	mode, modeErr := strconv.ParseUint(fields[0], 16, 16)
	bytes, sizeErr := strconv.ParseUint(fields[1], 10, 45) // so that no sum of them overflows
	seconds, timeErr := strconv.ParseInt(fields[2], 10, 64)
	if errors.Join(modeErr, sizeErr, timeErr) != nil {
		return nil, "", garbled(record)
	}
	e = &listed{entry: entry{mode: fs.FileMode(mode).Perm(), modified: time.Unix(seconds, 0)}, identity: fields[3], version: fields[4]}
	switch mode >> 12 {
	case 0o04:
		e.mode |= fs.ModeDir
	case 0o10:
		e.size = int64(bytes)
	case 0o12:
		e.mode |= fs.ModeSymlink
	default:
		e.mode |= fs.ModeIrregular
	}
	return e, path, nil
}

// readSums notes the small files' checksums. A name that the program cannot put plainly on a line gets none, and
// its file is then fetched by itself.
func (l *listing) readSums(from *bufio.Reader) error {
	for room := 2 * mostListing; room > 0; {
		line, err := readUpTo(from, "\n")
		if err != nil || line == "//" {
			return err
		}
		room -= len(line) + 1
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 && l.byPath[fields[2]] != nil {
			l.byPath[fields[2]].sum = strings.Clone(fields[0][:min(len(fields[0]), 32)])
		}
	}
	return errTooMany
}

// readUpTo returns the text before an end, which finishes with a newline.
func readUpTo(from *bufio.Reader, end string) (string, error) {
	var text []byte
	for !bytes.HasSuffix(text, []byte(end)) {
		line, err := from.ReadSlice('\n')
		if text = append(text, line...); len(text) > longestRecord {
			return "", garbled(string(text))
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", fmt.Errorf("the host's answer ended early: %w", err)
		}
	}
	return string(text[:len(text)-len(end)]), nil
}
