package registry

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Find returns the absolute path of the registry: the --registry flag's, then POSTERN_REGISTRY's,
// then the one in the user's config folder. The working directory is never searched, because a
// registry can name programs to run. The file need not exist.
func Find(flag string) (string, error) {
	if path := cmp.Or(flag, os.Getenv("POSTERN_REGISTRY")); path != "" {
		return absolute(path, "")
	}
	dir, err := ConfigDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the registry: %w; pass --registry PATH or set POSTERN_REGISTRY", err)
	}
	var found []string
	for _, name := range []string{"registry.cue", "registry.json", "registry.yaml", "registry.yml"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			found = append(found, name)
		}
	}
	switch len(found) {
	case 0:
		return filepath.Join(dir, "registry.cue"), nil
	case 1:
		return filepath.Join(dir, found[0]), nil
	}
	return "", fmt.Errorf("%s holds more than one registry (%s); remove all but one, or choose with --registry",
		dir, strings.Join(found, ", "))
}

// ConfigDir returns the folder in which the registry is looked for by default.
func ConfigDir() (string, error) { return userDir("XDG_CONFIG_HOME", "APPDATA", ".config") }

// StatePath returns where postern keeps its state, without creating anything.
func StatePath() (string, error) {
	if dir := os.Getenv("POSTERN_STATE_DIR"); dir != "" {
		return absolute(dir, "")
	}
	dir, err := userDir("XDG_STATE_HOME", "LOCALAPPDATA", filepath.Join(".local", "state"))
	if err != nil {
		return "", fmt.Errorf("cannot find the state folder: %w; set POSTERN_STATE_DIR", err)
	}
	return dir, nil
}

// StateDir returns the state folder, having made sure that it exists and that only its owner can
// read it.
func StateDir() (string, error) {
	dir, err := StatePath()
	if err != nil {
		return "", err
	}
	if err := makePrivate(dir); err != nil {
		return "", fmt.Errorf("cannot use the state folder: %w; set POSTERN_STATE_DIR to a folder of your own", err)
	}
	return dir, nil
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0:
		return nil
	case info.Mode()&os.ModeSticky != 0:
		// Closing a folder such as /tmp would lock everyone else out of it.
		return fmt.Errorf("%s is shared with other users", dir)
	}
	return os.Chmod(dir, 0o700)
}

// userDir follows the XDG convention on macOS too, as most command-line tools there do.
func userDir(xdgVariable, windowsVariable, underHome string) (string, error) {
	base := os.Getenv(xdgVariable)
	if !filepath.IsAbs(base) && runtime.GOOS == "windows" {
		base = os.Getenv(windowsVariable)
	}
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		base = filepath.Join(home, underHome)
	}
	return filepath.Join(base, "postern"), nil
}

// absolute expands a leading ~ and counts a relative path from dir, or from the working directory
// if dir is empty.
func absolute(path, dir string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot expand %s: %w", path, err)
		}
		return filepath.Join(home, path[1:]), nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}
