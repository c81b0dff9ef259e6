// Package localfs is the only way by which a caller's path reaches this machine's disk. A path must lie in one of
// the registry's localRoots, must not be a key or one of postern's own files, and is never written under a name
// that a program here would run or obey.
//
// A [Space] turns a path into a [Place]. A [Folder] works below one, a step at a time and through no link. A new
// [File] appears under its name whole, or not at all. On the gateway, a call has a [Private] space instead.
package localfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"postern/engine/registry"
)

// Downloads is the folder that holds a folder for each server.
const Downloads = "postern-downloads"

// Space is the part of the disk that calls may use, as it is now. Make one for each call.
type Space struct {
	roots []root
	base  string // where relative paths count from
	home  string
	guard *guard
}

type root struct {
	path string // through no link
	info fs.FileInfo
}

// Refusal says that a path is off limits, as opposed to missing or unreadable.
type Refusal struct {
	Path string
	Why  string // completes "PATH ..."
	Next string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("the local path %q %s; %s", r.Path, r.Why, r.Next)
}

// New returns the space of a postern that started in startDir.
func New(reg *registry.Registry, stateDir, startDir string) (*Space, error) {
	home, _ := os.UserHomeDir()
	s := &Space{home: home}
	paths := reg.LocalRoots
	switch {
	case paths == nil && (home == "" || holds(startDir, home) || filepath.Dir(resolved(startDir)) == resolved(startDir)):
		return nil, fmt.Errorf("no local folder may be used: postern started in %s, which is too wide to be the default; "+
			"the operator can start it in a project's folder, or set localRoots in the registry", startDir)
	case paths == nil:
		paths = []string{startDir}
	case len(paths) == 0:
		return nil, errors.New("no local folder may be used, as localRoots is empty; the operator can list one there")
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			s.roots = append(s.roots, root{resolved(path), info})
		}
	}
	if len(s.roots) == 0 {
		return nil, fmt.Errorf("no folder in localRoots exists (%s); the operator can create one", strings.Join(paths, ", "))
	}
	s.base = s.roots[0].path
	if _, _, inside := s.rootOf(resolved(startDir)); inside {
		s.base = resolved(startDir)
	}
	var err error
	s.guard, err = newGuard(reg, stateDir, home)
	return s, err
}

// Source resolves a path that is to be read.
func (s *Space) Source(path string) (*Place, error) { return s.place(path, reading) }

// Target resolves a path that is to be written. It need not exist, and nothing is created yet.
func (s *Space) Target(path string) (*Place, error) { return s.place(path, writing) }

// DownloadFolder is a server's default folder, as a path for Target.
func DownloadFolder(server string) string { return filepath.Join(Downloads, ServerFolder(server)) }

// ServerFolder is a server's name as a folder's. An IPv6 address has colons, which Windows forbids.
func ServerFolder(server string) string { return strings.ReplaceAll(server, ":", "_") }

// Base is the folder from which a path counts, or "" if the path is absolute.
func (s *Space) Base(path string) string {
	if filepath.IsAbs(s.expandHome(path)) {
		return ""
	}
	return s.base
}

func (s *Space) expandHome(path string) string {
	if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" && s.home != "" {
		return filepath.Join(s.home, rest)
	}
	return path
}

func (s *Space) place(given string, use use) (*Place, error) {
	if given == "" || strings.ContainsRune(given, 0) {
		return nil, errors.New("the local path is empty or has a NUL; give one such as build/app.tar.gz")
	}
	if s.guard.private != nil {
		return s.privatePlace(given, use)
	}
	path := filepath.Join(s.Base(given), s.expandHome(given))
	real := resolved(path)
	in, steps, inside := s.rootOf(real)
	if !inside {
		var roots []string
		for _, r := range s.roots {
			roots = append(roots, r.path)
		}
		return nil, &Refusal{given, "leads outside the folders that calls may use",
			"use a path in " + strings.Join(roots, " or ") + ", or ask the operator to add to localRoots"}
	}
	// A link's own name counts too: .git may be a link to a folder with a harmless name.
	for _, spelling := range []string{path, real} {
		if err := s.checkPath(spelling, use); err != nil {
			return nil, err
		}
	}
	return &Place{space: s, root: in.path, steps: steps, use: use}, nil
}

// checkPath checks the names below the root, which the caller chose, and the identity of every folder on the way.
func (s *Space) checkPath(path string, use use) error {
	_, steps, _ := s.rootOf(path)
	for at, depth := path, 0; ; at, depth = filepath.Dir(at), depth+1 {
		info, _ := os.Stat(at)
		err := s.guard.check(at, info)
		if err == nil && depth < len(steps) {
			err = s.guard.checkName(at, use)
		}
		if err != nil || filepath.Dir(at) == at {
			return err
		}
	}
}

// rootOf finds the innermost root around a path. It compares identities, because a folder has many spellings.
func (s *Space) rootOf(path string) (in root, steps []string, found bool) {
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil {
			for _, r := range s.roots {
				if os.SameFile(r.info, info) {
					return r, steps, true
				}
			}
		}
		if filepath.Dir(path) == path {
			return root{}, nil, false
		}
		steps = append([]string{filepath.Base(path)}, steps...)
	}
}

// holds reports whether dir is path or above it.
func holds(dir, path string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return false
	}
	around := Space{roots: []root{{dir, info}}}
	_, _, asWritten := around.rootOf(path)
	_, _, really := around.rootOf(resolved(path))
	return asWritten || really
}

// resolved follows the links in as much of an absolute path as exists. A link to nothing stays as it is.
func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
