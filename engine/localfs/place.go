package localfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
)

// Place is a path that may be used. It holds nothing open.
type Place struct {
	space *Space
	root  string
	steps []string // from the root, through no link
	use   use
}

// Path is for showing, and for the place's own space. It leads through no link, and is absolute unless the space is
// private.
func (p *Place) Path() string {
	return filepath.Join(p.space.guard.shown(p.root), filepath.Join(p.steps...))
}

func (p *Place) onDisk() string {
	if p.root == "" { // see Nowhere
		return ""
	}
	return filepath.Join(p.root, filepath.Join(p.steps...))
}

// Stat describes what is there now.
func (p *Place) Stat() (fs.FileInfo, error) {
	info, err := os.Lstat(p.onDisk())
	return info, p.explain(err)
}

// Readlink returns the target of a link that Child found.
func (p *Place) Readlink() (string, error) {
	target, err := os.Readlink(p.onDisk())
	return target, p.explain(err)
}

// Folder opens the place as a folder. A target is created if it is missing.
func (p *Place) Folder() (*Folder, error) { return p.descend(p.steps) }

// Parent opens the folder around the place, and returns the place's name in it. For a target, missing folders are
// created.
func (p *Place) Parent() (*Folder, string, error) {
	last := len(p.steps) - 1
	if last < 0 {
		return nil, "", errIsFolder(p.Path())
	}
	folder, err := p.descend(p.steps[:last])
	return folder, p.steps[last], err
}

func (p *Place) descend(steps []string) (*Folder, error) {
	opened, err := os.OpenRoot(p.root)
	if err != nil {
		return nil, p.explain(err)
	}
	folder := &Folder{guard: p.space.guard, root: opened, path: p.space.guard.shown(p.root), use: p.use}
	for _, step := range steps {
		next, err := folder.Enter(step)
		if err == nil && next.made {
			if err = folder.Sync(); err != nil {
				next.Close()
			}
		}
		folder.Close()
		if err != nil {
			return nil, err
		}
		folder = next
	}
	return folder, nil
}

// Child checks a name in a folder, and describes what has it now, if anything does. A link there is not followed.
func (p *Place) Child(name string) (*Place, fs.FileInfo, error) {
	if err := p.space.guard.checkStep(p.Path(), name, p.use); err != nil {
		return nil, nil, err
	}
	child := *p
	child.steps = append(slices.Clip(p.steps), name)
	info, err := child.Stat()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	return &child, info, p.space.guard.check(child.Path(), info)
}

// Open opens a regular file for reading.
func (p *Place) Open() (*os.File, error) {
	folder, name, err := p.Parent()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Open(name)
}

// Mkdir creates a target's folder, privately. Its name is durable once its parent is synced.
func (p *Place) Mkdir() error {
	parent, name, err := p.Parent()
	if err != nil {
		return err
	}
	defer parent.Close()
	folder, err := parent.Enter(name)
	if err == nil {
		folder.Close()
	}
	return err
}

// Fits returns an error if it is known that there is no room here for a download of some size.
func (p *Place) Fits(bytes int64) error {
	if private := p.space.guard.private; private != nil && private.Quota != nil {
		return private.Quota.Fits(bytes)
	}
	path := p.onDisk()
	for _, err := os.Stat(path); err != nil && path != p.root; _, err = os.Stat(path) {
		path = filepath.Dir(path)
	}
	if free, known := FreeBytes(path); known && bytes > free {
		return fmt.Errorf("the download is %s, and the disk of %q has %s free; make room, or choose another place",
			humanize.IBytes(uint64(bytes)), p.Path(), humanize.IBytes(uint64(free)))
	}
	return nil
}

// Create starts a target's file, and removes what a killed postern left beside it. Without overwrite, the error for
// an existing file wraps fs.ErrExist.
func (p *Place) Create(overwrite bool) (*File, error) {
	file, err := p.Begin(overwrite)
	if err == nil {
		file.alone = true
	}
	return file, err
}

// Begin is Create for one of many files: its name is durable only once its folder is synced.
func (p *Place) Begin(overwrite bool) (*File, error) {
	folder, name, err := p.Parent()
	if err != nil {
		return nil, err
	}
	file, err := folder.create(name, overwrite)
	if err != nil {
		folder.Close()
	}
	return file, err
}
