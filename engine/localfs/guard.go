package localfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"postern/engine/registry"
	"postern/engine/sshconfig"
)

// use is what a path is wanted for.
type use bool

const (
	reading use = false
	writing use = true
)

// guard knows what no call may touch, wherever it is: by path, for what does not exist yet, and by identity, for
// hard links and mounts.
type guard struct {
	paths    map[string]string // what each is, by folded path
	files    []guarded
	home     string          // folded
	programs map[string]bool // the folders in PATH, folded
	swept    sync.Map        // the folders that this call has cleared of leftovers
	private  *Private        // nil unless the space is one
}

type guarded struct {
	info fs.FileInfo
	what string
}

func newGuard(reg *registry.Registry, stateDir, home string) (*guard, error) {
	g := &guard{paths: map[string]string{}, programs: map[string]bool{}}
	sshFiles, err := sshconfig.Files(reg.SSHConfig)
	if err != nil {
		return nil, err
	}
	if home != "" {
		g.home = fold(resolved(home))
		sshFiles = append(sshFiles, filepath.Join(home, ".ssh"))
	}
	g.add("one of SSH's keys or settings", append(sshFiles, reg.KnownHosts)...)
	g.add("a key, secret or program that the registry names", reg.Private...)
	g.add("the registry", reg.Files...)
	g.add("the operator's policy", reg.PolicyDirs...)
	g.add("postern's state", stateDir)
	if config, err := registry.ConfigDir(); err == nil {
		g.paths[fold(resolved(config))] = "postern's configuration"
	}
	if binary, err := os.Executable(); err == nil {
		g.add("postern itself", binary)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			g.programs[fold(resolved(dir))] = true
		}
	}
	return g, nil
}

// add follows links, as those who read these files do.
func (g *guard) add(what string, paths ...string) {
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, _ = filepath.Abs(path)
		g.paths[fold(path)], g.paths[fold(resolved(path))] = what, what
		if info, err := os.Stat(path); err == nil {
			g.addTree(what, path, info)
		} else if target, err := os.Readlink(path); err == nil {
			// Whoever created the missing file would choose what is read through the link.
			if !filepath.IsAbs(target) {
				target = filepath.Join(resolved(filepath.Dir(path)), target)
			}
			g.paths[fold(resolved(target))] = what
		}
	}
}

func (g *guard) addTree(what, path string, info fs.FileInfo) {
	if info.IsDir() && g.identify(info) != "" {
		return
	}
	g.files = append(g.files, guarded{info, what})
	if !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(path) // what postern cannot list is still guarded by its folder
	for _, entry := range entries {
		if child := filepath.Join(path, entry.Name()); entry.Type() == fs.ModeSymlink {
			g.add(what, child)
		} else if info, err := entry.Info(); err == nil {
			g.addTree(what, child, info)
		}
	}
}

func (g *guard) identify(info fs.FileInfo) string {
	for _, file := range g.files {
		if os.SameFile(file.info, info) {
			return file.what
		}
	}
	return ""
}

// check refuses a guarded file or folder. Info is nil if nothing is at the path.
func (g *guard) check(path string, info fs.FileInfo) error {
	what := g.paths[fold(path)]
	if what == "" && info != nil {
		what = g.identify(info)
	}
	if what != "" {
		return &Refusal{path, "is " + what, "no call may read or write that"}
	}
	return nil
}

// checkStep checks a name that may come from a host.
func (g *guard) checkStep(folder, name string, use use) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "\x00/"+string(filepath.Separator)) {
		return &Refusal{folder + string(filepath.Separator) + name, "is not a plain name in its folder", "give another name"}
	}
	return g.checkName(filepath.Join(folder, name), use)
}

// checkName refuses a path for what its last step is called.
func (g *guard) checkName(path string, use use) error {
	const rename = "give another name in local"
	name, dir := filepath.Base(path), fold(filepath.Dir(path))
	screened := g.screens(filepath.Dir(path))
	switch {
	case screened && isKeyName(fold(filepath.Base(dir)), fold(name)):
		return &Refusal{path, "is named like key material", "no call may read or write that"}
	case isPart(name):
		return &Refusal{path, "is named like an unfinished transfer", rename}
	case use == reading:
		return nil
	case !filepath.IsLocal(name) || isShortName(name):
		return &Refusal{path, "has a name that means something else on this system", rename}
	case !screened:
		return nil
	case isObeyedName(name) || dir == g.home && isHomeSetting(fold(name)):
		return &Refusal{path, "would be run or taken as configuration by a program on this machine", rename}
	case g.programs[dir]:
		return &Refusal{path, "is in a folder on PATH, where it could be run in another program's place", "choose another folder"}
	}
	return nil
}
