package localfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// privateLabel stands for a private space's folder in every path and error, so that none shows where it is.
const privateLabel = "gateway:"

// EntryBytes is what a file, folder or link costs a quota before its content, so that empty ones count too.
const EntryBytes = 4 << 10

// Quota bounds what is written to a private space. It must be safe for concurrent use.
type Quota interface {
	// Fits says why Take would fail now, and takes nothing.
	Fits(bytes int64) error
	Take(bytes int64) error
}

// Private is a folder of postern's own that holds one caller's files, on their way through the gateway.
type Private struct {
	Dir   string
	Quota Quota // nil if nothing is to be written
	// Screened keeps out of a tree the names that a download to this machine could not have, since the caller will
	// unpack it on theirs.
	Screened bool
}

// Space reaches nothing outside the folder, and follows no link inside it.
func (p Private) Space() *Space { return &Space{guard: &guard{private: &p}} }

// Nowhere is a private space with no folder, in which an order can be checked before anything is stored.
func Nowhere() *Space { return Private{}.Space() }

func (s *Space) privatePlace(given string, use use) (*Place, error) {
	path := filepath.Clean(strings.TrimPrefix(filepath.ToSlash(given), privateLabel+"/"))
	if !filepath.IsLocal(path) {
		return nil, &Refusal{given, "leads outside the copy", "give a path inside it"}
	}
	place := &Place{space: s, root: s.guard.private.Dir, use: use}
	if path == "." {
		return place, nil
	}
	folder := privateLabel
	for step := range strings.SplitSeq(path, string(filepath.Separator)) {
		if err := s.guard.checkStep(folder, step, use); err != nil {
			return nil, err
		}
		folder, place.steps = filepath.Join(folder, step), append(place.steps, step)
	}
	return place, nil
}

// screens reports whether the rules about names apply in a folder. A private space's top entry is the very thing that
// its caller asked for, and they choose its name at their end.
func (g *guard) screens(folder string) bool {
	return g.private == nil || g.private.Screened && folder != privateLabel
}

// take charges a private space's quota.
func (g *guard) take(bytes int64) error {
	switch {
	case g.private == nil:
		return nil
	case g.private.Quota == nil:
		return errors.New("these files cannot be changed")
	}
	return g.private.Quota.Take(bytes)
}

// shown is a root as paths and errors give it.
func (g *guard) shown(root string) string {
	if g.private != nil {
		return privateLabel
	}
	return root
}

// explain puts the place's path, as it is shown, in an error of the system's.
func (p *Place) explain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("the local path %q: %w", p.Path(), failure.Err)
	}
	return err
}
