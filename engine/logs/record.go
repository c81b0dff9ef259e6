package logs

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// These agree with the scripts in host/.
const (
	longestLine = 256 << 10 // the host sends no more of a line
	headBytes   = 1024      // of a file, by which it is known
	anchorBytes = 256       // of a line, likewise
	shownNUL    = "\x1a"    // since few awks can read a NUL
	dockerTime  = "2006-01-02T15:04:05.000000000Z"
	shownTime   = "2006-01-02T15:04:05.000Z "
)

// entry is a line that the host went past.
type entry struct {
	at         place
	selected   bool // otherwise it only marks how far the host has read
	unfinished bool // its writer has not ended it yet
	label      string
	text       []byte
	shown      []byte // text, with its secrets masked
	rotation   string // the ending of its file's name
}

// scan is what the host's script found.
type scan struct {
	entries []entry // in the direction of travel
	newest  place   // of all finished lines up to until, selected or not; only when reading back

	more, paused, gone, changed, untimed bool
	unreadable                           []string
	complaints                           []byte

	otherKind Kind // nothing was read, because the log is of this kind
	otherPath string
	realName  string // nothing was read, because the target is an alias or an id of this
}

// parseScan reads the script's records: a letter, a position and text, between tabs.
func parseScan(data []byte, kind Kind, back bool) (*scan, error) {
	s := &scan{}
	var source [2]string // the position and the name from the last F
	for len(data) > 0 {
		var line []byte
		line, data, _ = bytes.Cut(data, []byte{'\n'})
		letter, rest, _ := bytes.Cut(line, []byte{'\t'})
		position, text, _ := bytes.Cut(rest, []byte{'\t'})
		switch letter := string(letter); letter {
		case "L", "U", "A", "N": // a line, an unfinished one, one that was passed over, the newest
			e, ok := parseEntry(kind, source, string(position), text)
			switch {
			case !ok:
				return nil, fmt.Errorf("the host gave a line's place as %.80q", position)
			case letter != "N":
				e.selected, e.unfinished = letter != "A", letter == "U"
				s.entries = append(s.entries, e)
			case s.newest == nil || kind == Compose && slices.Compare(e.at, s.newest) > 0:
				s.newest = e.at
			}
		case "F": // the file or container that what follows is from
			if source = [2]string{string(position), string(text)}; kind == File {
				source[0], data = identify(source[0], data)
			}
		case "K":
			s.otherKind, s.otherPath = Kind(position), string(text)
		case "R":
			s.realName = string(text)
		case "X":
			s.unreadable = append(s.unreadable, string(text))
		case "E":
			s.complaints = append(append(s.complaints, text...), '\n')
		case "S": // between awk and the shell
		default:
			flag := map[string]*bool{"M": &s.more, "P": &s.paused, "G": &s.gone, "C": &s.changed, "T": &s.untimed}[letter]
			if flag == nil {
				return nil, fmt.Errorf("the host's script printed %.80q", line)
			}
			*flag = true
		}
	}
	if kind == Compose {
		slices.SortStableFunc(s.entries, func(a, b entry) int {
			if back {
				a, b = b, a
			}
			return slices.Compare(a.at, b.at)
		})
	}
	return s, nil
}

// identify takes a file's first bytes from the start of data, and puts their sum between its inode and their length.
// They come as they are, so what ends them is too long to be among them.
func identify(position string, data []byte) (identity string, rest []byte) {
	head, rest, _ := bytes.Cut(data, fmt.Appendf(nil, "\n%*s\n", headBytes, ""))
	head = bytes.ReplaceAll(bytes.TrimSuffix(head, []byte{'\n'}), []byte{0}, []byte(shownNUL)) // as awk sees them
	inode, length, _ := strings.Cut(position, " ")
	return fmt.Sprintf("%s %d %s", inode, sum(head), length), rest
}

func parseEntry(kind Kind, source [2]string, position string, text []byte) (e entry, ok bool) {
	e.text = text
	switch kind {
	case File: // inode, sum and length of the head, start and size of the line, sum and length of its first bytes
		anchor := text[:min(len(text), anchorBytes)]
		e.at, ok = numbers(strings.Fields(source[0]+" "+position), 10, filePlace-2)
		e.at, e.rotation = append(e.at, sum(anchor), uint64(len(anchor))), source[1]
		if ok {
			e.at[0] &= 1<<63 - 1 // the shell's numbers have a sign
		}
	case Container, Compose: // time, container, count among the lines with that time
		stamp, rest, _ := strings.Cut(position, " ")
		id, ordinal, _ := strings.Cut(rest, " ")
		at, err := time.Parse(dockerTime, stamp)
		container, isID := numbers([]string{id}, 16, 1)
		count, isCount := numbers([]string{ordinal}, 10, 1)
		e.at, e.label = slices.Concat(place{uint64(at.UnixNano())}, container, count), at.Format(shownTime)
		if ok = err == nil && isID && isCount; kind == Compose {
			e.label += source[1] + " | "
		}
	default: // the fields of the journal's cursor, with each of its two ids as two halves
		var fields []string
		for field := range strings.SplitSeq(position, ";") {
			_, digits, _ := strings.Cut(field, "=")
			if len(digits) == 32 {
				fields, digits = append(fields, digits[:16]), digits[16:]
			}
			fields = append(fields, digits)
		}
		if e.at, ok = numbers(fields, 16, journalPlace); ok {
			e.label = time.UnixMicro(int64(e.at[6])).UTC().Format(shownTime)
			e.text = bytes.ReplaceAll(text, []byte{'\x1e'}, []byte(journalIndent))
		}
	}
	e.text = bytes.TrimSuffix(e.text, []byte{'\r'})
	e.shown = e.text
	return e, ok
}

// journalIndent goes between the lines of one journal entry.
const journalIndent = "\n    "

func numbers(fields []string, base, count int) (parsed place, ok bool) {
	for _, field := range fields {
		number, err := strconv.ParseUint(field, base, 64)
		if err != nil {
			return nil, false
		}
		parsed = append(parsed, number)
	}
	return parsed, len(parsed) == count
}

// forHost writes a place as the script for this kind of log takes it, or "" if it is of another form.
func (at place) forHost(kind Kind) string {
	switch {
	case len(at) == filePlace && kind == File:
		return strings.Trim(fmt.Sprint([]uint64(at)), "[]")
	case len(at) == containerPlace:
		return fmt.Sprintf("%s %012x %09d", time.Unix(0, int64(at[0])).UTC().Format(dockerTime), at[1], at[2])
	case len(at) == journalPlace && kind != File:
		return fmt.Sprintf("s=%016x%016x;i=%x;b=%016x%016x;m=%x;t=%x;x=%x", at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7])
	}
	return ""
}

// sum is what l_sum in host/seek.sh computes, in arithmetic that awk does exactly.
func sum(data []byte) (total uint64) {
	for _, b := range data {
		total = (total*257 + uint64(b)) % 4294967291
	}
	return total
}
