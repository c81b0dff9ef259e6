package output

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// Capture is one stream of one command. It holds the start and the end in
// memory, and spills to the store once the stream outgrows them. Writes never
// fail: a command must not die because the local disk is full.
type Capture struct {
	store     *Store
	edge      int   // bytes held from each end
	fileLimit int64 // bytes of the start that go to the store

	mu         sync.Mutex
	head, tail []byte // tail holds what follows head, trimmed lazily to edge
	size       int64
	lines      int64
	digest     xxhash.Digest
	file       *os.File
	written    int64
	fileErr    error
	finished   bool
}

// NewCapture holds edge bytes of each end in memory and up to fileLimit on disk.
func (s *Store) NewCapture(edge int, fileLimit int64) *Capture {
	c := &Capture{store: s, edge: edge, fileLimit: max(fileLimit, 2*int64(edge))}
	c.digest.Reset()
	return c
}

func (c *Capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return len(p), nil
	}
	if c.size+int64(len(p)) > 2*int64(c.edge) {
		c.openFile()
		c.spill(p)
	}
	c.size += int64(len(p))
	c.lines += int64(bytes.Count(p, []byte{'\n'}))
	_, _ = c.digest.Write(p)

	toHead := min(len(p), c.edge-len(c.head))
	c.head = append(c.head, p[:toHead]...)
	rest := last(p[toHead:], c.edge)
	if len(c.tail)+len(rest) > 2*c.edge || len(rest) == c.edge {
		c.tail = c.tail[:copy(c.tail, last(c.tail, c.edge-len(rest)))]
	}
	c.tail = append(c.tail, rest...)
	return len(p), nil
}

func last(p []byte, n int) []byte { return p[max(0, len(p)-n):] }

// openFile starts the file while memory still holds the whole stream.
func (c *Capture) openFile() {
	if c.file != nil || c.fileErr != nil {
		return
	}
	c.file, c.fileErr = c.store.create()
	c.spill(c.head)
	c.spill(c.tail)
}

func (c *Capture) spill(p []byte) {
	if p = p[:min(int64(len(p)), c.fileLimit-c.written)]; len(p) > 0 && c.fileErr == nil {
		_, c.fileErr = c.file.Write(p)
		c.written += int64(len(p))
	}
}

// Finish ends the capture and returns what it saw. Later writes are dropped.
func (c *Capture) Finish() *Text {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = true
	text := &Text{Head: c.head, Tail: c.tail, Size: c.size, Lines: c.lines, Digest: c.digest.Sum64(), store: c.store}
	if text.Whole() {
		text.Head, text.Tail = append(c.head, c.tail...), nil
	}
	if c.file == nil {
		text.storeErr = c.fileErr
		return text
	}
	if missing := c.size - c.written; missing > 0 && c.fileErr == nil {
		end := last(c.tail, int(min(missing, int64(len(c.tail)))))
		if text.Unstored = missing - int64(len(end)); text.Unstored > 0 {
			end = append(gap(text.Unstored), end...)
		}
		_, c.fileErr = c.file.Write(end)
	}
	text.closeFile(c.file, c.fileErr)
	return text
}

// CopySince writes what the stream has so far from an offset on, and returns the
// offset of its end.
func (c *Capture) CopySince(from int64, to io.Writer) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from < int64(len(c.head)) {
		_, _ = to.Write(c.head[from:])
		from = int64(len(c.head))
	}
	tailStart := c.size - int64(len(c.tail))
	if stored := min(c.written, tailStart); from < stored && c.fileErr == nil {
		n, _ := io.Copy(to, io.NewSectionReader(c.file, from, stored-from)) // what fails counts as a gap
		from += n
	}
	if from < tailStart {
		_, _ = to.Write(gap(tailStart - from))
		from = tailStart
	}
	if from < c.size {
		_, _ = to.Write(c.tail[from-tailStart:])
	}
	return c.size
}

// Size is how much has been written so far.
func (c *Capture) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size
}

func gap(size int64) []byte {
	return fmt.Appendf(nil, "\n[... %d bytes were not kept ...]\n", size)
}
