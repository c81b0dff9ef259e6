package result

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"unicode/utf8"

	"postern/engine/output"
)

// room is an amount of space in a result.
type room struct{ bytes, lines int }

func (r room) holds(text []byte) bool {
	left := r.less(text)
	return left.bytes >= 0 && left.lines >= 0
}

func (r room) less(used []byte) room {
	return room{r.bytes - len(used), r.lines - bytes.Count(used, []byte{'\n'})}
}

// excerpt is as much of a stream as fits.
type excerpt struct {
	text string
	cut  bool
	id   string // of the stored stream, when cut
	changes
}

// keeper stores a stream that was cut. Trial renderings use one that stores nothing.
// The path is empty for a caller who is not to be shown one.
type keeper func(*output.Text) (id, path string, err error)

// excerpt shows the whole stream if it fits in space, and otherwise its two ends
// around a line that says what is missing and where to find it.
func (s style) excerpt(text *output.Text, space room, keep keeper) excerpt {
	var e excerpt
	if text == nil || text.Size == 0 {
		return e
	}
	if text.Whole() && text.Size <= int64(space.bytes) {
		if shown, used := s.start(text.Head, space, &e.changes); used == len(text.Head) {
			e.text = string(shown)
			return e
		}
		e.changes = changes{}
	}

	// The end usually holds the conclusion, so it gets the larger part.
	head, headUsed := s.start(text.Head, room{space.bytes * 2 / 5, space.lines * 2 / 5}, &e.changes)
	rest := text.Tail
	if text.Whole() {
		rest = text.Head[headUsed:]
	}
	tail, tailUsed := s.end(rest, space.less(head), &e.changes)
	if len(head) > 0 && head[len(head)-1] != '\n' {
		head = append(head, '\n')
	}

	id, path, err := keep(text)
	where := whereStored(id, path, err)
	if text.Unstored > 0 && err == nil {
		where += fmt.Sprintf(", less %d bytes past limits.storedBytes", text.Unstored)
	}
	e.cut, e.id = true, id
	e.text = fmt.Sprintf("%s[postern] cut %d of %d bytes here (%d lines in all); %s\n%s",
		head, text.Size-int64(headUsed+tailUsed), text.Size, text.Lines, where, tail)
	return e
}

func whereStored(id, path string, err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // a gateway's caller has no business with the path
	}
	if err != nil {
		return fmt.Sprintf("the rest could not be stored: %v", err)
	}
	if path != "" {
		return fmt.Sprintf("the whole is output %s, in the local file %s", id, path)
	}
	return "to page or grep the whole, " + OutputCall(id)
}

// OutputCall is the call that reads a stored output.
func OutputCall(id string) string { return `logs({"kind":"output","target":"` + id + `"})` }

// start shows whole lines from the start of data, and part of one if that would
// leave most of the space unused. It returns how many bytes of data it showed.
func (s style) start(data []byte, space room, changed *changes) (shown []byte, used int) {
	lines := 0
	for line := range bytes.Lines(data) {
		if lines++; lines > space.lines {
			break
		}
		part, size := s.fit(line, space.bytes-len(shown), changed, func(n int) []byte {
			for i := 1; i < utf8.UTFMax && n > 0 && !utf8.RuneStart(line[n]); i++ {
				n--
			}
			return line[:n]
		})
		if size == len(line) || len(shown) < space.bytes/2 {
			shown, used = append(shown, part...), used+size
		}
		if size < len(line) {
			break
		}
	}
	return shown, used
}

// end is start, from the other end.
func (s style) end(data []byte, space room, changed *changes) (shown []byte, used int) {
	var parts [][]byte
	for total := 0; len(data) > 0 && len(parts) < space.lines; {
		line := data[bytes.LastIndexByte(data[:len(data)-1], '\n')+1:]
		data = data[:len(data)-len(line)]
		part, size := s.fit(line, space.bytes-total, changed, func(n int) []byte {
			for i := 1; i < utf8.UTFMax && n > 0 && !utf8.RuneStart(line[len(line)-n]); i++ {
				n--
			}
			return line[len(line)-n:]
		})
		if size == len(line) || total < space.bytes/2 {
			parts, total, used = append(parts, part), total+len(part), used+size
		}
		if size < len(line) {
			break
		}
	}
	slices.Reverse(parts)
	return bytes.Join(parts, nil), used
}

// fit shows line within limit bytes, using shorten to get a part of at most n
// bytes when the whole is too long. It returns the size of the part shown.
func (s style) fit(line []byte, limit int, changed *changes, shorten func(n int) []byte) ([]byte, int) {
	for n := min(len(line), limit); n > 0; {
		part, after := line, *changed
		if n < len(line) {
			part = shorten(n)
		}
		shown := s.line(nil, part, &after)
		if len(shown) <= limit {
			*changed = after
			return shown, len(part)
		}
		n = min(n-1, n*limit/len(shown))
	}
	return nil, 0
}
