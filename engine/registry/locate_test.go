package registry_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/registry"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFind(t *testing.T) {
	home, work := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", ".") // not absolute, so it must be ignored
	t.Setenv("POSTERN_REGISTRY", "")
	t.Chdir(work)
	write(t, "registry.cue", "")
	write(t, "postern/registry.cue", "")
	expect := func(flag, want string) {
		t.Helper()
		if got, err := registry.Find(flag); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	dir := filepath.Join(home, ".config", "postern")
	expect("", filepath.Join(dir, "registry.cue"))
	write(t, filepath.Join(dir, "registry.yaml"), "")
	expect("", filepath.Join(dir, "registry.yaml"))
	write(t, filepath.Join(dir, "registry.cue"), "")
	if _, err := registry.Find(""); err == nil {
		t.Error("one of two registries was chosen")
	}
	t.Setenv("POSTERN_REGISTRY", "~/fleet.cue")
	expect("", filepath.Join(home, "fleet.cue"))
	expect("mine.cue", filepath.Join(work, "mine.cue"))
}

func TestStateDirIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	write(t, filepath.Join(dir, "audit"), "")
	t.Setenv("POSTERN_STATE_DIR", dir)
	if got, err := registry.StateDir(); err != nil || got != dir {
		t.Fatalf("got %q, %v", got, err)
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
	if err := os.Chmod(dir, 0o777|os.ModeSticky); err != nil {
		t.Fatal(err)
	}
	if _, err := registry.StateDir(); err == nil {
		t.Error("a shared folder was taken over")
	}
}

func TestSecret(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	write(t, file, "\ufeff pass word\r\nurl: x\r\n")
	t.Setenv("TEST_SECRET", " pass word")
	for _, secret := range []registry.Secret{{Env: "TEST_SECRET"}, {File: file}, {Command: []string{"echo", " pass word"}}} {
		if got, err := secret.Resolve(t.Context()); err != nil || got != " pass word" {
			t.Errorf("%v: got %q, %v", secret, got, err)
		}
	}
	for _, secret := range []registry.Secret{
		{Env: "TEST_UNSET"}, {File: file + "x"}, {Command: []string{"yes", "hunter2"}},
		{Command: []string{"sh", "-c", "echo hunter2; echo hunter2 >&2; exit 1"}},
	} {
		if _, err := secret.Resolve(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v: got %v", secret, err)
		}
	}
}
