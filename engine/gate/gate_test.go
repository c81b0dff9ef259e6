package gate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"postern/engine/registry"
)

// tryLoad loads a registry from a folder that also holds the files, given as name and contents.
func tryLoad(t testing.TB, fleet string, files ...string) (*Gate, error) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		write(t, filepath.Join(dir, file[0]), file[1])
	}
	reg, err := registry.Parse(filepath.Join(dir, "registry.cue"), []byte(fleet))
	if err != nil {
		t.Fatal(err)
	}
	return Load(reg)
}

func load(t testing.TB, fleet string, files ...string) *Gate {
	t.Helper()
	g, err := tryLoad(t, fleet, files...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
