package hostpath

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCleanAndWord(t *testing.T) {
	t.Parallel()
	for written, want := range map[string][2]string{
		"/etc//x/../hosts/": {"/etc/hosts", "/etc/hosts"},
		"~/":                {"~", "~"},
		"~//a b":            {"~/a b", "~/'a b'"},
		"~/../x":            {"~/../x", "~/../x"},
		"~www-data/x":       {"~www-data/x", "~www-data/x"},
		"a/../~":            {"./~", "'./~'"},
		"~$draft":           {"./~$draft", "'./~$draft'"},
		"./-rf":             {"-rf", "./-rf"},
		`$'caf\xe9\n'`:      {"caf\xe9\n", "'caf\uFFFD\uFFFD'"},
	} {
		if got, err := Clean(written); err != nil || got != want[0] || Word(got) != want[1] {
			t.Errorf("Clean(%q) = %q, %v, as the word %s; want %q", written, got, err, Word(got), want)
		}
	}
	for _, bad := range []string{"", "a\x00", `$'a\x00'`, `$'\q'`, strings.Repeat("a", longest+1)} {
		if got, err := Clean(bad); err == nil {
			t.Errorf("Clean(%q) = %q, want an error", bad, got)
		}
	}
}

func TestShownNamesReadBack(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"$'", "'", `"`, `\`, "\n", "\xff", "é", "\u202e", " ", "a", "\uFFFD"}
	for range 2000 {
		var name string
		for range 1 + random.IntN(5) {
			name += parts[random.IntN(len(parts))]
		}
		if got, err := Clean(Show(name)); got != name || strings.Contains(Show(name), "\n") {
			t.Fatalf("%q is shown as %s and read back as %q, %v", name, Show(name), got, err)
		}
	}
}

func TestLocate(t *testing.T) {
	t.Parallel()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(top+"/disk/me/dir", 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"home": "disk/me", "disk/me/near": "dir", "disk/me/far": top + "/out\n", "disk/me/loop": "loop", "disk/me/dir/up": "../..",
	} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Fatal(err)
		}
	}
	moved := func(path string) string { return movedMarker + path + "\x00" }
	for script, want := range map[string]string{
		Locate("~", false):                  top + "/home/.",
		Locate("~/dir/missing/-x", false):   top + "/home/dir/missing/-x",
		Locate(top+"/home/dir", false):      top + "/home/dir",
		Locate("./~", false):                top + "/disk/~",
		Locate("/", false):                  "/",
		Locate("~/near/x", false):           moved("~/dir/x"),
		Locate(top+"/home/near", false):     moved(top + "/home/dir"),
		Locate("~/far", false):              moved(top + "/out\n"),
		Locate("~/dir/up/x", false):         moved(top + "/disk/x"),
		Locate("~/../x", false):             moved(top + "/disk/x"),
		Locate("../x", false):               moved(top + "/x"),
		LocateItself("~/far", false):        top + "/home/far",
		LocateItself("~/near/up", false):    moved("~/dir/up"),
		Locate("~/loop", false):             top + "/home/loop: too many levels of symbolic links\n",
		Locate("~no-such-account/x", false): "the home of the account no-such-account is not known; give an absolute path, or ./~no-such-account for a file of that name\n",
	} {
		for _, interpreter := range []string{"bash", "sh"} {
			cmd := exec.Command(interpreter, "-euc", script+`printf %s "$p_path"`)
			cmd.Dir, cmd.Env = top+"/disk", []string{"HOME=" + top + "/home", "PATH=" + os.Getenv("PATH")}
			if got, _ := cmd.CombinedOutput(); !bytes.Equal(got, []byte(want)) {
				given, _, _ := strings.Cut(script, "\n")
				t.Errorf("%s with %s: got %q, want %q", interpreter, given, got, want)
			}
		}
	}
}
