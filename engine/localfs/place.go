package localfs

import (
	"io/fs"
	"os"
	"path/filepath"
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
		folder.Close()
		if err != nil {
			return nil, err
		}
		folder = next
	}
	return folder, nil
}

// Create starts a target's file. Without overwrite, the error for an existing one wraps fs.ErrExist.
func (p *Place) Create(overwrite bool) (*File, error) {
	folder, name, err := p.Parent()
	if err != nil {
		return nil, err
	}
	file, err := folder.Create(name, overwrite)
	if err != nil {
		folder.Close()
		return nil, err
	}
	file.alone = true
	return file, nil
}
