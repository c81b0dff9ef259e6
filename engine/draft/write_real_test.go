//go:build real

package draft_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/draft"
)

func TestRealCUEVetsTheWrittenFolder(t *testing.T) {
	t.Parallel()
	cue := filepath.Join(t.TempDir(), "cue")
	if out, err := exec.Command("go", "build", "-C", "../../.tools/policy", "-o", cue, "cuelang.org/go/cmd/cue").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	d, entry := draft.New("hosts"), draft.NewEntry("web-1", draft.Place{})
	entry.Fields["host"] = draft.Value{Text: "100.64.0.1"}
	d.Servers = append(d.Servers, entry)
	path := filepath.Join(t.TempDir(), "registry.cue")
	if err := d.Settle(); err != nil {
		t.Fatal(err)
	}
	if err := d.Write(path); err != nil {
		t.Fatal(err)
	}
	expect := func(want string) {
		t.Helper()
		for _, args := range [][]string{{"vet"}, {"vet", "registry.cue"}} {
			cmd := exec.Command(cue, args...)
			cmd.Dir, cmd.Env = filepath.Dir(path), []string{"CUE_REGISTRY=none", "HOME=" + t.TempDir()}
			if out, err := cmd.CombinedOutput(); (err == nil) != (want == "") || !strings.Contains(string(out), want) {
				t.Errorf("cue %v: got %v, %s; want %q", args, err, out, want)
			}
		}
	}
	expect("")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), "policy:", "polcy:", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("polcy: field not allowed")
}
