package localfs

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// partPrefix begins the name of a file that is being written.
const partPrefix = ".postern-part-"

func newPartName() string { return partPrefix + rand.Text() }

func isPart(name string) bool {
	random, found := strings.CutPrefix(name, partPrefix)
	return found && len(random) >= 26
}

// File is a new file, private and under another name until Commit. Defer Discard.
type File struct {
	folder     *Folder
	file       *os.File
	part, name string
	overwrite  bool
	alone      bool // Commit syncs the folder too

	writing  sync.Mutex // the kernel takes one writer at a time too, but the others spin
	size     int64      // guarded by writing: how far the file has been paid for
	flushing sync.Mutex
	flushErr error // the system reports a failed write only once
}

// create returns a file that closes the folder when it is done.
func (f *Folder) create(name string, overwrite bool) (*File, error) {
	if err := f.vacant(name, overwrite); err != nil {
		return nil, err
	}
	if err := f.guard.take(EntryBytes); err != nil {
		return nil, err
	}
	if _, done := f.guard.swept.LoadOrStore(f.path, true); !done {
		f.sweep()
	}
	for {
		part := newPartName()
		file, err := f.root.OpenFile(part, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, f.explain(name, err)
		}
		hold(file)
		// Another sweep may have come between creating it and holding it.
		if _, err := f.root.Lstat(part); !errors.Is(err, fs.ErrNotExist) {
			return &File{folder: f, file: file, part: part, name: name, overwrite: overwrite}, nil
		}
		file.Close()
	}
}

func (f *Folder) sweep() {
	names, _ := f.Names() // leftovers are no reason to fail
	for _, name := range names {
		if isPart(name) {
			removeAbandoned(f.root, name)
		}
	}
}

// Path is where the file will be.
func (f *File) Path() string { return filepath.Join(f.folder.path, f.name) }

func (f *File) Write(p []byte) (int, error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	if err := f.grow(f.size + int64(len(p))); err != nil {
		return 0, err
	}
	n, err := f.file.Write(p)
	return n, f.folder.explain(f.name, err)
}

// Reserve sets room aside where the system can, which makes writing out of order cheaper. All of it must be written.
func (f *File) Reserve(size int64) {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.grow(size) == nil { // or else the writes fail
		reserve(f.file, size)
	}
}

// grow is called with writing held.
func (f *File) grow(size int64) error {
	if size <= f.size {
		return nil
	}
	err := f.folder.guard.take(size - f.size)
	if err == nil {
		f.size = size
	}
	return err
}

// WriteAt may be called from several goroutines.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	if err := f.grow(offset + int64(len(p))); err != nil {
		return 0, err
	}
	n, err := f.file.WriteAt(p, offset)
	return n, f.folder.explain(f.name, err)
}

// ReadAt reads back what was written, for checking it before Commit.
func (f *File) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

// Flush writes out what has come so far, to spare Commit the wait and to use the same memory for what follows.
// Commit reports any failure.
func (f *File) Flush() {
	_ = f.flush()
	uncache(f.file)
}

func (f *File) flush() error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	if f.flushErr == nil {
		f.flushErr = f.file.Sync()
	}
	return f.flushErr
}

// Commit makes the file durable and gives it its name. Only the permission bits of mode are used, and a zero time
// leaves the present one. After an error, whatever had the name still has it.
func (f *File) Commit(mode fs.FileMode, modified time.Time) error {
	defer f.Discard()
	if f.folder.guard.private != nil {
		mode |= 0o400 // postern has yet to pass it on
	}
	err := f.file.Chmod(mode.Perm())
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		err = nil // a file system without modes
	}
	if err == nil && !modified.IsZero() {
		err = f.folder.root.Chtimes(f.part, time.Time{}, modified)
	}
	if err == nil {
		err = f.flush()
	}
	if err != nil {
		return f.folder.explain(f.name, err)
	}
	if err := f.publish(); err != nil || !f.alone {
		return err
	}
	return f.folder.Sync()
}

func (f *File) publish() error {
	root := f.folder.root
	// Unlike a rename, a link fails if the name was taken meanwhile. Some file systems have no links.
	if !f.overwrite && root.Link(f.part, f.name) == nil {
		return nil
	}
	if err := f.folder.vacant(f.name, f.overwrite); err != nil {
		return err
	}
	return f.folder.explain(f.name, root.Rename(f.part, f.name))
}

// Discard drops the file, unless it was committed.
func (f *File) Discard() {
	_ = f.file.Close()
	_ = f.folder.root.Remove(f.part)
	f.folder.Close()
}
