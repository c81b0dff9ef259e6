package files

import (
	"bytes"
	"context"
	"fmt"
	"strconv"

	"postern/engine"
	"postern/engine/hostpath"
	"postern/engine/redact"
	"postern/engine/result"
)

// readFields are a read's own JSON fields. The text is the result's stdout.
type readFields struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	Binary     bool   `json:"binary"`
	Offset     int64  `json:"offset"`
	Lines      int    `json:"lines"`
	NextOffset int64  `json:"next_offset,omitempty"`
}

// readScript asks for a line and a byte more than a page, which shows whether the file goes on.
func (p plan) readScript() string {
	lines := 0
	if p.Limit > 0 {
		lines = min(p.Limit, int(p.Room)) + 1
	}
	return fmt.Sprintf("p_line=%d p_column=%d p_lines=%d p_bytes=%d\n", p.from.item, p.from.column, lines, p.Room+1) + hostScript("read")
}

func (p plan) read(ctx context.Context, visit *engine.Visit, path string) result.Answer {
	output, answer := visit.Collect(ctx, int(p.Room)+64)
	if answer.Status != result.OK {
		return answer
	}
	header, piece, _ := bytes.Cut(output, []byte("\n"))
	size, err := strconv.ParseInt(string(header), 10, 64)
	if err != nil {
		return garbled(visit)
	}

	fields := readFields{Path: hostpath.Show(path), Size: size, Offset: p.from.item}
	switch atStart := p.from == (position{1, 1}); {
	case atStart && bytes.IndexByte(piece, 0) >= 0:
		fields.Binary = true
		answer.Note("binary", describeBinary(piece, size))
	case len(piece) == 0 && atStart:
		answer.Note("empty", "the file is empty")
	case len(piece) == 0:
		answer.Note("end", fmt.Sprintf("the file (%d bytes) ends before line %d", size, p.from.item))
	default:
		page := p.page(firstLines(piece, p.Limit), visit.Registry().Redact)
		_, _ = visit.Stdout.Write(page) // a reader that has gone needs no answer
		fields.Lines = bytes.Count(bytes.TrimSuffix(page, []byte("\n")), []byte("\n")) + 1
		if len(page) < len(piece) {
			p.pointOn(&answer, &fields, page)
		}
	}
	answer.Fields = result.Encode(fields)
	return answer
}

// page is as much of text as fits in the result, even once masks have taken the place of shorter secrets.
func (p plan) page(text []byte, masked bool) []byte {
	for room := p.Room; ; room = room * 3 / 4 {
		page := text[:room.Page(text, p.JSON)]
		// A long line is best cut between its items, where no secret is parted from the name that marks it.
		if item := bytes.LastIndexAny(page, ",;") + 1; len(page) < len(text) && item > len(page)/2 && page[len(page)-1] != '\n' {
			page = page[:item]
		}
		if !masked || room < p.Room/8 {
			return page
		}
		if shown := []byte(redact.String(string(page))); len(shown) <= len(page) || p.Room.Page(shown, p.JSON) == len(shown) {
			return page
		}
	}
}

// pointOn says where the page after this one starts.
func (p plan) pointOn(answer *result.Answer, fields *readFields, page []byte) {
	if !bytes.HasSuffix(page, []byte("\n")) {
		next := position{p.from.item, p.from.column + int64(len(page))}
		answer.Cursor = next.String()
		answer.Note("more", fmt.Sprintf("bytes %d-%d of line %d, which is longer than a page; for the rest pass cursor %q, or offset %d for the next line",
			p.from.column, next.column-1, next.item, answer.Cursor, next.item+1))
		return
	}
	fields.NextOffset = p.from.item + int64(fields.Lines)
	answer.Cursor = position{fields.NextOffset, 1}.String()
	answer.Note("more", fmt.Sprintf("lines %d-%d of a file of %d bytes; for the rest pass offset %d",
		p.from.item, fields.NextOffset-1, fields.Size, fields.NextOffset))
}

// firstLines is all of text if limit is 0.
func firstLines(text []byte, limit int) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if limit--; limit == 0 {
			break
		}
	}
	return text[:end]
}

func describeBinary(start []byte, size int64) string {
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return fmt.Sprintf("not shown: UTF-16 text of %d bytes; read it with inspect and `iconv -f UTF-16`", size)
	}
	if size == 0 { // as in /proc, which transfer does not copy
		return "not shown: the kernel's text has NULs; read it with inspect and `tr '\\0' '\\n'`"
	}
	return fmt.Sprintf("not shown: a binary file of %d bytes; fetch it with transfer, or look at it with inspect and `strings` or `od`", size)
}
