package transfer_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

const dev = `policy: "full", tier: "dev"`

var then = time.Unix(1_500_000_000, 0)

// world is an agent, its local root, and a server named box.
type world struct {
	*testing.T
	*testagent.Agent
	registry, local string
	home            string // of a simulated host
}

func newWorld(t *testing.T, host *testbed.Host, fields, more string) *world {
	w := &world{T: t, local: t.TempDir()}
	w.registry = testbed.Registry(t, fmt.Sprintf("localRoots: [%q]\nservers: box: %s\n%s", w.local, host.Entry(fields), more))
	w.Agent = testagent.Start(t, w.registry)
	if host.Sim != nil {
		w.home = host.Sim.Home
	}
	return w
}

func simulated(t *testing.T, fields string) *world {
	t.Parallel()
	return newWorld(t, testbed.Sim(t), fields, "")
}

func order(direction, local, remote string, flags ...string) args {
	call := args{"server": "box", "direction": direction, "local": local, "remote": remote}
	for _, flag := range flags {
		call[flag] = true
	}
	return call
}

// expect makes a call whose text must hold each of the wanted pieces.
func (w *world) expect(call args, wanted ...string) {
	w.Helper()
	text := w.Call("transfer", call).Text
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Fatalf("%v: want %q in:\n%s", call, want, text)
		}
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) put(path, content string, mode fs.FileMode) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	w.must(os.Chmod(path, mode))
	w.must(os.Chtimes(path, then, then))
}

func (w *world) holds(path, want string) {
	w.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		w.Fatalf("%s holds %.40q (%v), want %.40q", path, got, err, want)
	}
}

func (w *world) lists(dir string, want ...string) {
	w.Helper()
	if got := names(dir); got != strings.Join(want, " ") {
		w.Fatalf("%s holds %q, want %q", dir, got, want)
	}
}

func names(dir string) string {
	entries, _ := os.ReadDir(dir)
	var all []string
	for _, entry := range entries {
		if entry.Name() != ".postern" {
			all = append(all, entry.Name())
		}
	}
	return strings.Join(all, " ")
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

// plantTree makes a tree with awkward names, contents and modes, and a file of the given size.
func (w *world) plantTree(root string, large int) {
	for i, name := range []string{
		"plain", "two words", "-rf", "new\nline", "end\n", `back\nslash`, "caf\xe9", "ü*?[", "$(touch x)'\"", "..dots", "~",
		"deep/er/" + strings.Repeat("n", 200), ".hidden/x", "a/.b",
	} {
		w.put(filepath.Join(root, name), noise(i*700), 0o644)
	}
	w.put(root+"/bin/run", "#!/bin/sh\n", 0o755)
	w.put(root+"/private", "password=hunter2hunter2\r\n\x00", 0o600)
	w.put(root+"/deep/large\n", noise(large), 0o640)
	w.must(os.Link(root+"/bin/run", root+"/bin/same"))
	w.must(os.Symlink("../plain", root+"/bin/link"))
	w.must(os.Symlink("deep", root+"/shortcut"))
	w.must(os.Mkdir(root+"/empty", 0o750))
	for _, dir := range []string{"/empty", "/deep", "/bin", ""} {
		w.must(os.Chtimes(root+dir, then, then))
	}
}

func (w *world) snapshot(root string) map[string]string {
	all := map[string]string{}
	w.must(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if target, err := os.Readlink(path); err == nil {
			all[path[len(root):]] = target
		} else {
			content, _ := os.ReadFile(path)
			all[path[len(root):]] = fmt.Sprintf("%v %d %x", info.Mode(), info.ModTime().Unix(), sha256.Sum256(content))
		}
		return nil
	}))
	return all
}

func (w *world) same(a, b string) {
	w.Helper()
	want, got := w.snapshot(a), w.snapshot(b)
	if maps.Equal(want, got) {
		return
	}
	for name := range want {
		if want[name] != got[name] {
			w.Errorf("%q: got %q, want %q", name, got[name], want[name])
		}
	}
	w.Fatalf("%s has %d entries and %s has %d", a, len(want), b, len(got))
}

// roundTrip sends a tree up and down twice: new, and then over itself.
func (w *world) roundTrip(large int, flags ...string) {
	w.Helper()
	w.plantTree(w.local+"/tree", large)
	w.expect(order("up", "tree", "~/tree", flags...), "exit=0", "uploaded 18 files", "2 links")
	w.expect(order("down", "back", "tree", flags...), "exit=0", "downloaded 18 files", "2 links")
	w.same(w.local+"/tree", w.local+"/back")
	w.expect(order("up", "tree", "~/tree", flags...), "exit=1", "only overwrite replaces it")
	w.put(w.local+"/tree/deep/er/new", "new", 0o644)
	w.put(w.local+"/tree/plain", "changed", 0o644)
	w.expect(order("up", "tree", "~/tree", append(flags, "overwrite")...), "exit=0", "replacing 18")
	w.expect(order("down", "back", "tree", append(flags, "overwrite")...), "exit=0", "downloaded 19 files")
	w.holds(w.local+"/back/deep/er/new", "new")
	w.holds(w.local+"/back/plain", "changed")
	w.lists(w.local+"/back/deep", "er", "large\n")
}
