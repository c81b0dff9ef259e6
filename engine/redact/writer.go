package redact

import (
	"bytes"
	"io"
)

const (
	// longestSecret bounds what is held back for want of its end.
	longestSecret = 32 << 10
	// contextKept is how much of the current line stays in view after it is written.
	contextKept = 512
)

// Writer masks a stream, however it is split into writes. It holds back only
// what could be the start of a secret.
type Writer struct {
	to      io.Writer
	buffer  []byte
	written int  // bytes of buffer that are out already, and stay as context
	midway  bool // buffer no longer starts where the stream does
	out     []byte
	masks   int
}

// NewWriter returns a Writer that passes masked text on.
func NewWriter(to io.Writer) *Writer { return &Writer{to: to} }

func (w *Writer) Write(p []byte) (int, error) {
	w.buffer = append(w.buffer, p...)
	return len(p), w.flush(false)
}

// Close writes what was held back. It does not close the underlying writer.
func (w *Writer) Close() error { return w.flush(true) }

// Held is the number of bytes taken but not yet passed on. A reader that will
// come back for more of the stream should ask for these again, and not Close.
func (w *Writer) Held() int { return len(w.buffer) - w.written }

// Masks counts the secrets masked so far.
func (w *Writer) Masks() int { return w.masks }

func (w *Writer) flush(final bool) error {
	if w.Held() == 0 {
		return nil
	}
	text := w.buffer
	spans, end := find(text, !w.midway)
	if end = max(end, len(text)-longestSecret, w.written); final {
		end = len(text)
	}

	from, out := w.written, w.out[:0]
	for _, secret := range spans {
		if secret.end <= from || secret.start >= end {
			continue
		}
		if start := max(secret.start, from); secret.end > end && len(text)-start <= 2*longestSecret {
			end = start
			break
		}
		out = append(append(out, text[from:max(from, secret.start)]...), mask(secret.kind)...)
		from, end = secret.end, max(end, secret.end)
		w.masks++
	}
	if len(out) == 0 {
		out = text[from:end] // the usual case needs no copy
	} else {
		out = append(out, text[from:end]...)
		w.out = out
	}
	var err error
	if len(out) > 0 {
		_, err = w.to.Write(out)
	}

	drop := max(bytes.LastIndexByte(text[:end], '\n')+1, end-contextKept)
	w.buffer, w.written, w.midway = text[:copy(text, text[drop:])], end-drop, w.midway || drop > 0
	return err
}
