package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"postern/engine"
	"postern/engine/result"
)

// readOutput pages through a stored output from its start. No server has a part in it. Its place is an offset, and
// whether that is inside a line, as a line longer than a page goes on in the next one.
func (p *plan) readOutput(e *engine.Engine, call engine.Call) (*result.Report, error) {
	reg, notices, err := e.Registry()
	if err != nil {
		return nil, err
	}
	file, err := e.Outputs().Open(p.Target)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	offset, inLine := int64(0), false
	if !p.first {
		offset, inLine = int64(p.from.at[0]), p.from.at[1] != 0
	}
	limit := call.ResultLimit(reg.Limits)
	room, _ := pageRoom(limit, 1)
	text, next, err := p.outputPage(io.NewSectionReader(file, offset, max(0, info.Size()-offset)), inLine, room)
	if err != nil {
		return nil, fmt.Errorf("output %s cannot be read: %w", p.Target, err)
	}

	answer := result.Answer{Servers: []string{"postern"}, Status: result.OK, Stdout: e.Outputs().Literal(text)}
	about := fields{Kind: Output, Lines: bytes.Count(text, []byte{'\n'}), More: next >= 0}
	note := "no more follows"
	if about.More {
		at := place{uint64(offset + next), 0}
		if !bytes.HasSuffix(text, []byte{'\n'}) {
			at[1] = 1
		}
		about.Newer = cursor{kind: Output, at: at}.text(p.Target)
		answer.Cursor, note = about.Newer, "repeat the call with the cursor above for what follows"
	}
	answer.Fields = result.Encode(about)
	answer.Note("page", fmt.Sprintf("%d lines, read from byte %d of %d; %s", about.Lines, offset, info.Size(), note))
	return &result.Report{Answers: []result.Answer{answer}, Notices: notices, Limit: limit, Store: e.Outputs()}, nil
}

// outputPage returns a page, and the offset in from at which the next one starts, or -1.
func (p *plan) outputPage(from *io.SectionReader, inLine bool, room result.Limit) (text []byte, next int64, err error) {
	type start struct {
		inText int
		inFile int64
	}
	var starts []start
	var position int64
	lines, most := bufio.NewReaderSize(from, 64<<10), cmp.Or(p.Lines, mostLines)
	// One line more than the page takes shows where the next page begins.
	for ; len(starts) <= most && len(text) <= int(room) && position < from.Size(); inLine = false {
		decided := inLine || p.pattern == nil
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) && (!decided || len(line) <= int(room)) {
			var rest []byte
			line = slices.Clone(line) // the next read reuses the buffer
			rest, err = lines.ReadBytes('\n')
			line = append(line, rest...)
		}
		if len(line) == 0 || err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, 0, err
		}
		if decided || p.pattern.matches(bytes.TrimRight(line, "\r\n")) {
			starts = append(starts, start{len(text), position})
			text = append(text, line[:min(len(line), int(room)+utf8.UTFMax)]...)
		}
		position += int64(len(line))
	}
	fits := room.Page(text, p.JSON)
	if len(starts) > most {
		fits = min(fits, starts[most].inText)
	}
	for _, line := range slices.Backward(starts) {
		if line.inText <= fits && fits < len(text) {
			return text[:fits], line.inFile + int64(fits-line.inText), nil
		}
	}
	return text, -1, nil
}
