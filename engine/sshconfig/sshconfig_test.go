package sshconfig

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// home makes a home with the given files under .ssh, and returns it.
func home(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("SSH_AUTH_SOCK", "")
	for name, text := range files {
		write(t, name, text)
	}
	return dir
}

func write(t *testing.T, name, text string) {
	t.Helper()
	path := expandHome("~/.ssh/" + name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func needSSH(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("OpenSSH's client is not installed")
	}
}

func resolve(t *testing.T, c *Cache, host string) *Host {
	t.Helper()
	h, err := c.Resolve(t.Context(), DefaultPath(), host, Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestIncludes(t *testing.T) {
	home(t, map[string]string{
		"config":          "Include conf.d/* \"~/.ssh/two words\"\r\nHOST=last *.example !no # comment\r\n Port 4\r\n",
		"conf.d/a":        "Include nested\nHost box \"crate\"\n Port 1\n",
		"conf.d/.a.swp":   "Host swap\n",
		"conf.d/folder/x": "Host deep\n",
		"nested":          "Host inner\n Port 2\n",
		"two words":       "Host = tilde box\n Port 3\n",
	})
	got, err := Aliases(DefaultPath())
	if want := []string{"inner", "box", "crate", "tilde", "last"}; err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	needSSH(t)
	for name, port := range map[string]int{"box": 1, "crate": 1, "inner": 2, "tilde": 3, "last": 4, "swap": 22} {
		if h := resolve(t, new(Cache), name); h.Port != port {
			t.Errorf("%s: port %d, want %d", name, h.Port, port)
		}
	}
}

func TestBadFiles(t *testing.T) {
	dir := home(t, map[string]string{"loop": "Include loop\n", "bom": "\ufeffHost a\n"})
	for name, want := range map[string]string{"loop": "includes itself", "bom": "byte-order mark", "absent": "does not exist"} {
		if _, err := Aliases(filepath.Join(dir, ".ssh", name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	needSSH(t)
	write(t, "config", "Host box\n ProxyJmup bastion\n")
	if _, err := new(Cache).Resolve(t.Context(), DefaultPath(), "box", Overrides{}); err == nil || !strings.Contains(err.Error(), "proxyjmup") {
		t.Errorf("misspelt keyword: got %v", err)
	}
}

func TestMatchBlocks(t *testing.T) {
	needSSH(t)
	home(t, map[string]string{
		"config": "Include extra\nMatch host box\n Port 7\nMatch originalhost crate exec true\n Port 8\nMatch exec false\n Port 9\n",
		"extra":  "Match final all\n User late\n",
	})
	for name, port := range map[string]int{"box": 7, "crate": 8, "other": 22} {
		if h := resolve(t, new(Cache), name); h.Port != port || h.User != "late" {
			t.Errorf("%s: got %s, port %d", name, h.User, h.Port)
		}
	}
}

func TestTokensAndQuotes(t *testing.T) {
	needSSH(t)
	dir := home(t, map[string]string{"config": `Host box
 HostName %h.Example
 User ignored
 IdentityFile "%d/two words/%h-%r"
 IdentityFile ~/%n-100%%
 IdentityFile ${HOME}/%p
 IdentityAgent $OTHER_AGENT
 UserKnownHostsFile "/a b/%h" /dev/null /c
 ProxyJump %r@gate
 StrictHostKeyChecking yes
`})
	t.Setenv("OTHER_AGENT", "/other")
	h, err := new(Cache).Resolve(t.Context(), "~/.ssh/config", "box", Overrides{User: "app", Port: 2200})
	if err != nil {
		t.Fatal(err)
	}
	want := defaults("box", Overrides{User: "app", Port: 2200})
	want.HostName, want.IdentityAgent, want.ProxyJump, want.StrictHostKeyChecking = "box.example", "/other", "app@gate", true
	want.IdentityFiles = []string{dir + "/two words/box.example-app", dir + "/box-100%", dir + "/2200"}
	want.CertificateFiles = []string{}
	want.UserKnownHostsFiles = []string{"/a b/box.example", "/c"}
	if !reflect.DeepEqual(h, want) {
		t.Errorf("got  %+v\nwant %+v", h, want)
	}
}

func TestAnswerWithoutSSHEqualsItsOwn(t *testing.T) {
	needSSH(t)
	home(t, map[string]string{"config": "Host other\n Port 5\nHost *\n SendEnv LANG\n HashKnownHosts yes\n"})
	hosts := []string{"Box.Example", "100.64.0.1", "fd7a:115c:a1e0::1"}
	var want []*Host
	for _, host := range hosts {
		h, err := askSSH(t.Context(), DefaultPath(), host, Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		h.CertificateFiles = nil
		want = append(want, h)
	}
	t.Setenv("PATH", "")
	for i, host := range hosts {
		if got := resolve(t, new(Cache), host); !reflect.DeepEqual(got, want[i]) {
			t.Errorf("got  %+v\nwant %+v", got, want[i])
		}
	}
	if _, err := new(Cache).Resolve(t.Context(), DefaultPath(), "other", Overrides{}); err == nil || !strings.Contains(err.Error(), "needs `ssh` on PATH") {
		t.Errorf("settings without ssh: got %v", err)
	}
}

func TestNoConfigNeedsNoSSH(t *testing.T) {
	home(t, nil)
	t.Setenv("PATH", "")
	for _, path := range []string{None, DefaultPath()} {
		if h, err := new(Cache).Resolve(t.Context(), path, "box", Overrides{User: "app"}); err != nil || h.Port != 22 || h.User != "app" {
			t.Errorf("%s: got %+v, %v", path, h, err)
		}
	}
}

func TestCacheLastsUntilAFileChanges(t *testing.T) {
	needSSH(t)
	home(t, map[string]string{"config": "Include conf.d/*\nHost box\n Port 1\n"})
	c := new(Cache)
	if first := resolve(t, c, "box"); resolve(t, c, "box") != first {
		t.Error("ssh was asked twice")
	}
	for port, text := range map[int]string{2: "Port 2\n", 33: "Port 33\n"} {
		write(t, "conf.d/new", text)
		if h := resolve(t, c, "box"); h.Port != port {
			t.Errorf("port %d, want %d", h.Port, port)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		patterns, name string
		want           bool
	}{
		{"*", "", true}, {"web-?", "web-1", true}, {"web-?", "web-10", false}, {"*.a.b", "x.a.a.b", true},
		{"[h]:22*", "[h]:2222", true}, {"[h]", "h", false}, {"*,!db", "db", false}, {"!db", "web", false},
	} {
		if got := Matches(strings.Split(c.patterns, ","), c.name); got != c.want {
			t.Errorf("Matches(%q, %q) = %v", c.patterns, c.name, got)
		}
	}
}

func TestOfflineRunsNoMatchExec(t *testing.T) {
	needSSH(t)
	dir := home(t, map[string]string{"config": "Match exec \"touch $HOME/ran\"\n Port 2\n"})
	for _, offline := range []bool{true, false} {
		h, err := new(Cache).Resolve(t.Context(), DefaultPath(), "box", Overrides{Offline: offline})
		if _, absent := os.Stat(dir + "/ran"); err != nil || (absent != nil) != offline || (h.Port == 22) != offline {
			t.Errorf("offline %v: got %+v, %v; the mark: %v", offline, h, err, absent)
		}
	}
}
