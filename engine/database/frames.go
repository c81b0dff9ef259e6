package database

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
)

// longestRecord bounds the memory that one row takes.
const longestRecord = 16 << 20

var errCutShort = errors.New("the client's output is not whole, so no rows are shown; check that its version is supported")

// frames splits a query's output into records as it arrives. A record is ended by a line that holds only the mark.
// The last is ended by the mark and some numbers, whose sum is the number of rows.
type frames struct {
	mark string
	take func(record []byte, whole bool)

	pending  []byte
	searched int  // how much of pending holds no end
	overlong bool // the start of the pending record was dropped
	counts   string
}

func (f *frames) Write(p []byte) (int, error) {
	f.pending = append(f.pending, p...)
	end := []byte("\n" + f.mark)
	for {
		at := bytes.Index(f.pending[f.searched:], end)
		if at < 0 {
			f.searched = max(f.searched, len(f.pending)-len(end))
			break
		}
		f.searched += at
		counts, rest, complete := bytes.Cut(f.pending[f.searched+len(end):], []byte("\n"))
		if !complete {
			break
		}
		f.take(f.pending[:f.searched], !f.overlong && f.searched <= longestRecord)
		f.pending, f.searched, f.overlong, f.counts = rest, 0, false, string(counts)
	}
	if len(f.pending) > longestRecord+len(p)+len(end) {
		f.pending, f.searched, f.overlong = bytes.Clone(f.pending[max(f.searched, len(f.pending)-longestEnd):]), 0, true
	}
	return len(p), nil
}

// longestEnd is more than the line that ends a record takes.
const longestEnd = 200

// total is the number of rows that the host counted.
func (f *frames) total() (total int64, err error) {
	if f.counts == "" || len(f.pending) > 0 {
		return 0, errCutShort
	}
	for count := range strings.FieldsSeq(f.counts) {
		n, err := strconv.ParseInt(count, 10, 64)
		if err != nil || n < 0 {
			return 0, errCutShort
		}
		total += n
	}
	return total, nil
}
