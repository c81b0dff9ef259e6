package localfs_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"postern/engine/localfs"
	"postern/engine/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// project returns a space that started in ~/project, where the registry and the state are too.
func project(t *testing.T, body string, prepare func(home, dir string)) (space *localfs.Space, dir string) {
	home := must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", home)
	dir = filepath.Join(home, "project")
	put(t, filepath.Join(dir, "fleet.cue"), "requireTailnet: true\n"+body)
	if prepare != nil {
		prepare(home, dir)
	}
	return must(localfs.New(must(registry.Load(filepath.Join(dir, "fleet.cue"))), filepath.Join(dir, "state"), dir)), dir
}

func refused(t *testing.T, path string, err error, why string) {
	t.Helper()
	if refusal, ok := errors.AsType[*localfs.Refusal](err); !ok || !strings.Contains(refusal.Why, why) {
		t.Errorf("%q: got %v, want a refusal with %q", path, err, why)
	}
}

func TestDefaultRootIsNeverTheHomeOrAbove(t *testing.T) {
	_, dir := project(t, "", nil)
	reg, home := must(registry.Load(filepath.Join(dir, "fleet.cue"))), filepath.Dir(dir)
	for _, start := range []string{home, filepath.Dir(home), "/"} {
		if _, err := localfs.New(reg, "", start); err == nil || !strings.Contains(err.Error(), "localRoots") {
			t.Errorf("started in %s: %v", start, err)
		}
	}
	if _, err := localfs.New(must(registry.Parse(reg.Path, []byte("localRoots: []"))), "", dir); err == nil {
		t.Error("an empty list allowed the default")
	}
}

func TestOffLimits(t *testing.T) {
	space, _ := project(t, `
policyDirs: ["rules"], knownHosts: "hosts", sshConfig: "sshconf"
servers: a: {host: "a", identityFile: "deploy", sudoPassword: file: "pw"}
servers: b: {host: "b", proxyCommand: "~/project/tunnel %h", sudoPassword: command: ["./ask"]}`, func(home, dir string) {
		for _, name := range []string{"../.ssh/work", "../outside", "deploy", "rules/a.rego", "shared/b.rego", "state/audit.db", "keys/x.id", "tunnel", "ask"} {
			put(t, filepath.Join(dir, name), "x")
		}
		put(t, filepath.Join(dir, "sshconf"), "IdentityFile "+dir+"/keys/%h.id\n")
		if err := errors.Join(
			os.Symlink(home, dir+"/up"), os.Symlink("rules", dir+"/alias"), os.Symlink("../shared", dir+"/rules/more"),
			os.Symlink("../later.rego", dir+"/rules/later.rego"),
			os.Link(home+"/.ssh/work", dir+"/hard"), os.Link(dir+"/state/audit.db", dir+"/hard2"),
		); err != nil {
			t.Fatal(err)
		}
	})
	for path, why := range map[string]string{
		"../outside": "outside", "up/outside": "outside", "up/new/file": "outside", "~/.ssh/work": "outside", "/etc/passwd": "outside",
		"fleet.cue": "registry", "FLEET.CUE": "registry", "rules/new.rego": "policy", "Rules/x": "policy", "alias/a.rego": "policy",
		"shared/b.rego": "policy", "shared/new.rego": "policy", "later.rego": "policy", "state/new": "state", "hard2": "state",
		"hard": "SSH", "hosts": "SSH", "sshconf": "SSH", "keys/x.id": "SSH",
		"deploy": "registry names", "pw": "registry names", "ask": "registry names", "tunnel": "registry names",
		"tls/site.KEY": "key material", "old/id_rsa": "key material", "x/.aws/config": "key material",
	} {
		_, err := space.Source(path)
		refused(t, path, err, why)
		_, err = space.Target(path)
		refused(t, path, err, why)
	}
}

func TestNothingIsPlanted(t *testing.T) {
	space, _ := project(t, `localRoots: ["~"]`, func(home, dir string) {
		put(t, dir+"/.git/config", "")
		put(t, dir+"/plain/x", "")
		t.Setenv("PATH", dir+"/bin")
		if err := errors.Join(os.Symlink(".git", dir+"/harmless"), os.Symlink("plain", dir+"/.claude")); err != nil {
			t.Fatal(err)
		}
	})
	for _, path := range []string{
		".git/hooks/pre-commit", "a/.GIT/config", ".g\u200cit/config", ".git./config", "harmless/config", ".claude/settings.json",
		"a/b/CLAUDE.md", "agents.md", ".mcp.json", ".codex/config.toml", ".cursorrules", ".v\u017fcode/tasks.json", ".envrc",
		"x/.bashrc", "bare/HEAD", "~/.anything", "~/Library/LaunchAgents/x", "bin/ls",
	} {
		_, err := space.Target(path)
		refused(t, path, err, "run")
		if _, err := space.Source(path); err != nil {
			t.Errorf("reading %q: %v", path, err)
		}
	}
	for _, path := range []string{"nginx.conf", ".env", "a/.gitkeep", "id_rsa.pub", "~/notes", "README.md"} {
		if _, err := space.Target(path); err != nil {
			t.Error(err)
		}
	}
}

func TestFolderFollowsNoLinkAndOpensNoKey(t *testing.T) {
	space, _ := project(t, "", func(_, dir string) {
		put(t, dir+"/.git/config", "")
		put(t, dir+"/tree/notes", "-----BEGIN OPENSSH PRIVATE KEY-----\n")
		if err := os.Symlink("../.git", dir+"/tree/sub"); err != nil {
			t.Fatal(err)
		}
	})
	folder := must(must(space.Target("tree")).Folder())
	defer folder.Close()
	if _, err := folder.Enter("sub"); err == nil {
		t.Error("entered a link")
	}
	for _, name := range []string{"..", "sub/config", ""} {
		_, _, err := must(space.Target("tree")).Child(name)
		refused(t, name, err, "plain name")
	}
	_, err := folder.Open("notes")
	refused(t, "notes", err, "private key")
}

func TestFileAppearsWholeAndReplacesNothing(t *testing.T) {
	space, dir := project(t, "", nil)
	place := must(space.Target(filepath.Join(localfs.DownloadFolder("web-1"), "dump")))
	folder := filepath.Join(dir, "postern-downloads", "web-1")
	put(t, folder+"/.postern-part-"+strings.Repeat("A", 26), "left by a killed postern")
	start := func(content string, overwrite bool) *localfs.File {
		file := must(place.Create(overwrite))
		must(file.Write([]byte(content)))
		return file
	}
	first, rival := start("first", false), start("rival", false)
	if _, err := place.Stat(); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("before Commit: %v", err)
	}
	then := time.Unix(1e9, 0)
	if err := first.Commit(0o750|fs.ModeSetuid, then); err != nil {
		t.Fatal(err)
	}
	if info := must(place.Stat()); info.Mode() != 0o750 || !info.ModTime().Equal(then) {
		t.Errorf("got %v, %v", info.Mode(), info.ModTime())
	}
	if err := rival.Commit(0o600, then); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a name taken meanwhile: %v", err)
	}
	if _, err := place.Create(false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("without overwrite: %v", err)
	}
	start("dropped", true).Discard()
	if got := string(must(os.ReadFile(place.Path()))); got != "first" {
		t.Errorf("got %q", got)
	}
	if err := start("second", true).Commit(0o600, time.Time{}); err != nil {
		t.Fatal(err)
	}
	if got, left := string(must(os.ReadFile(place.Path()))), must(os.ReadDir(folder)); got != "second" || len(left) != 1 {
		t.Errorf("got %q among %v", got, left)
	}
}
