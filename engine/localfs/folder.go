package localfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// Folder is an open folder in a space. Its methods take one step's name, check it as a path is checked, and follow
// no link. It is safe for concurrent use.
type Folder struct {
	guard *guard
	root  *os.Root
	path  string
	use   use
	made  bool // in opening it
}

// Path is as a Place's.
func (f *Folder) Path() string { return f.path }

// Close may be called more than once.
func (f *Folder) Close() { _ = f.root.Close() }

// look checks a name and describes what has it, or returns nil if nothing does.
func (f *Folder) look(name string) (fs.FileInfo, error) {
	if err := f.guard.checkStep(f.path, name, f.use); err != nil {
		return nil, err
	}
	info, err := f.root.Lstat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.explain(name, err)
	}
	return info, f.guard.check(filepath.Join(f.path, name), info)
}

// Enter opens a folder in this one. In a target, a missing one is created.
func (f *Folder) Enter(name string) (*Folder, error) {
	info, err := f.look(name)
	if err != nil {
		return nil, err
	}
	next := &Folder{guard: f.guard, path: filepath.Join(f.path, name), use: f.use}
	if info == nil && f.use == writing {
		if err := f.guard.take(EntryBytes); err != nil {
			return nil, err
		}
		err := f.root.Mkdir(name, 0o700)
		if next.made = err == nil; err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, f.explain(name, err)
		}
		info, _ = f.root.Lstat(name)
	}
	if info != nil && !info.IsDir() {
		return nil, fmt.Errorf("the local path %q is a file or a link, where a folder is needed; move it, or choose another path", next.path)
	}
	if next.root, err = f.root.OpenRoot(name); err != nil {
		return nil, f.explain(name, err)
	}
	if now, err := next.root.Stat("."); err != nil || !os.SameFile(info, now) {
		next.Close()
		return nil, errSwapped(next.path)
	}
	return next, nil
}

// Names lists the folder in order, with the names that are off limits.
func (f *Folder) Names() ([]string, error) {
	dir, err := f.root.Open(".")
	if err != nil {
		return nil, f.explain("", err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	slices.Sort(names)
	return names, f.explain("", err)
}

// Open opens a regular file for reading.
func (f *Folder) Open(name string) (*os.File, error) {
	path := filepath.Join(f.path, name)
	info, err := f.look(name)
	if err != nil {
		return nil, err
	}
	if info != nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the local path %q is not a regular file; name a file or a folder", path)
	}
	file, err := f.root.OpenFile(name, os.O_RDONLY|nonblocking, 0)
	if err != nil {
		return nil, f.explain(name, err)
	}
	var head [keyHeadBytes]byte
	if now, statErr := file.Stat(); statErr != nil || !os.SameFile(info, now) {
		err = errSwapped(path)
	} else if n, _ := file.ReadAt(head[:], 0); isKeyText(head[:n]) && f.guard.screens(f.path) {
		err = &Refusal{path, "holds a private key", "no call may read that"}
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Symlink creates a link. Whether its target is fit to be linked to is the caller's to decide.
func (f *Folder) Symlink(target, name string, overwrite bool) error {
	if err := f.vacant(name, overwrite); err != nil {
		return err
	}
	if err := f.guard.take(EntryBytes); err != nil {
		return err
	}
	if !overwrite {
		return f.explain(name, f.root.Symlink(target, name))
	}
	part := newPartName()
	err := f.root.Symlink(target, part)
	if err == nil {
		if err = f.root.Rename(part, name); err != nil {
			_ = f.root.Remove(part)
		}
	}
	return f.explain(name, err)
}

// vacant returns nil if a file could be created under a name now.
func (f *Folder) vacant(name string, overwrite bool) error {
	path := filepath.Join(f.path, name)
	info, err := f.look(name)
	switch {
	case f.use != writing:
		return fmt.Errorf("%q was opened for reading", f.path)
	case err != nil || info == nil:
		return err
	case info.IsDir():
		return errIsFolder(path)
	case !overwrite:
		return existsError(path)
	}
	return nil
}

// Settle gives the folder its permissions and time. Its owner keeps the right to use it.
func (f *Folder) Settle(mode fs.FileMode, modified time.Time) error {
	return f.explain("", errors.Join(f.root.Chmod(".", mode.Perm()|0o700), f.root.Chtimes(".", time.Time{}, modified)))
}

// Sync makes the folder's names durable.
func (f *Folder) Sync() error {
	if runtime.GOOS == "windows" { // which has no such call, and journals names anyway
		return nil
	}
	dir, err := f.root.Open(".")
	if err != nil {
		return f.explain("", err)
	}
	defer dir.Close()
	if err := dir.Sync(); err != nil && !cannotSync(err) {
		return f.explain("", err)
	}
	return nil
}

// explain puts the whole path in place of the step, or the part's name, that the system's error has.
func (f *Folder) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("the local path %q: %w", filepath.Join(f.path, name), err)
}

type existsError string

func (e existsError) Error() string {
	return fmt.Sprintf("the local file %q exists, and was left as it is; set overwrite to replace it, or give another path in local", string(e))
}

func (existsError) Unwrap() error { return fs.ErrExist }

func errIsFolder(path string) error {
	return fmt.Errorf("the local path %q is a folder, which a file cannot replace; give a file's name", path)
}

func errSwapped(path string) error {
	return fmt.Errorf("the local path %q was replaced while it was being opened; try again", path)
}
