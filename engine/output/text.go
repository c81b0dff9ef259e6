package output

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
)

// Text is a finished stream.
type Text struct {
	Head, Tail []byte // Head is everything, if Whole
	Size       int64
	Lines      int64
	Digest     uint64
	Unstored   int64 // bytes in the middle that not even the store has

	store    *Store
	id       string
	storeErr error
}

// Literal wraps text that is already in memory.
func (s *Store) Literal(text []byte) *Text {
	return &Text{
		Head: text, Size: int64(len(text)), Lines: int64(bytes.Count(text, []byte{'\n'})),
		Digest: xxhash.Sum64(text), store: s,
	}
}

// Whole reports whether memory holds the entire stream.
func (t *Text) Whole() bool { return int64(len(t.Head)+len(t.Tail)) == t.Size }

// Keep makes sure that the stream is in the store, and returns its id.
func (t *Text) Keep() (id string, err error) {
	if t.id == "" && t.storeErr == nil {
		var file *os.File
		if file, t.storeErr = t.store.create(); t.storeErr == nil {
			_, err := file.Write(t.Head)
			t.closeFile(file, err)
		}
	}
	return t.id, t.storeErr
}

// Discard removes the stream from the store, as when another host gave the same.
func (t *Text) Discard() {
	if t != nil && t.id != "" {
		os.Remove(t.store.Path(t.id))
		t.id, t.storeErr = "", os.ErrNotExist
	}
}

func (t *Text) closeFile(file *os.File, writeErr error) {
	if t.storeErr = file.Close(); writeErr != nil {
		t.storeErr = writeErr
	}
	if t.storeErr != nil {
		os.Remove(file.Name())
		return
	}
	t.id = filepath.Base(file.Name())
}
