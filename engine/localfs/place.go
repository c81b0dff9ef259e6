package localfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Place is a path that may be used. It holds nothing open.
type Place struct {
	space *Space
	root  string
	steps []string // from the root, through no link
	use   use
}

// Path is absolute, and leads through no link.
func (p *Place) Path() string { return filepath.Join(p.root, filepath.Join(p.steps...)) }

// Stat describes what is there now.
func (p *Place) Stat() (fs.FileInfo, error) { return os.Lstat(p.Path()) }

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
		return nil, err
	}
	folder := &Folder{guard: p.space.guard, root: opened, path: p.root, use: p.use}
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

// Free returns the room on the place's disk, if the system says.
func (p *Place) Free() (bytes int64, known bool) {
	path := p.Path()
	for _, err := os.Stat(path); err != nil && path != p.root; _, err = os.Stat(path) {
		path = filepath.Dir(path)
	}
	return freeBytes(path)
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
