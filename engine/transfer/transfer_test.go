package transfer_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

const large = 4<<20 + 12345

func TestSmallTreeRoundTrip(t *testing.T) { simulated(t, dev).roundTrip(100) }

func TestLargeTreeRoundTrip(t *testing.T) { simulated(t, dev+`, shell: "sh"`).roundTrip(2 * large) }

func TestWhereAFileGoes(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	w := newWorld(t, host, dev, "servers: twin: "+host.Entry(dev))
	w.put(w.local+"/app.conf", "one", 0o644)
	w.must(os.Mkdir(w.home+"/a", 0o755))
	w.must(os.Mkdir(w.home+"/b", 0o755))
	w.expect(order("up", "app.conf", "a"), "uploaded 1 file (3 B) to a/app.conf")
	w.expect(order("up", "app.conf", "b/"), "to b/app.conf")
	w.expect(order("up", "app.conf", "missing/x"), "exit=1", "does not exist")
	w.expect(order("up", "absent", "x"), "does not exist")
	w.expect(order("down", "", "absent"), "exit=1", "does not exist")
	w.expect(order("down", "", "/proc/cpuinfo"), "exit=1", "use files")
	w.expect(order("down", "", "/dev/zero"), "exit=1", "device")
	w.lists(w.local, "app.conf")

	w.expect(order("down", "", "a/app.conf"), "exit=0")
	w.holds(w.local+"/postern-downloads/box/app.conf", "one")
	w.put(w.home+"/a/app.conf", "two", 0o755|fs.ModeSetuid)
	w.expect(order("down", "", "a/app.conf"), "exit=1", "set overwrite")
	w.holds(w.local+"/postern-downloads/box/app.conf", "one")
	w.expect(order("down", ".", "a/app.conf", "overwrite"), "replacing 1")
	if info, _ := os.Stat(w.local + "/app.conf"); info.Mode() != 0o755 {
		t.Errorf("mode %v", info.Mode())
	}
	w.expect(args{"server": "box,twin", "direction": "down", "remote": "a/app.conf", "local": "both"}, "exit=0")
	w.holds(w.local+"/both/twin/app.conf", "two")

	var reply struct {
		Results []struct {
			Stdout, Local string
			Files, Bytes  int
		}
	}
	w.must(json.Unmarshal(w.Call("transfer", order("down", "j", "a/app.conf", "json")).Structured, &reply))
	if r := reply.Results[0]; r.Stdout != "" || r.Files != 1 || r.Bytes != 3 || !strings.HasSuffix(r.Local, "/j") {
		t.Errorf("got %+v", r)
	}
}

func TestOverwritingOpensAFileToNobodyNew(t *testing.T) {
	w := simulated(t, dev)
	w.put(w.local+"/f", "new", 0o755)
	for old, want := range map[fs.FileMode]fs.FileMode{0o600: 0o700, 0o640: 0o750, 0o666: 0o755} {
		w.put(w.home+"/f", "old", old)
		w.expect(order("up", "f", "f", "overwrite"), "exit=0")
		if info, _ := os.Stat(w.home + "/f"); info.Mode() != want {
			t.Errorf("over %v: got %v, want %v", old, info.Mode(), want)
		}
	}
	w.must(os.Link(w.home+"/f", w.home+"/g"))
	w.expect(order("up", "f", "f", "overwrite"), "other hard links")
}

func TestTreesLeaveOutWhatIsDangerous(t *testing.T) {
	w := simulated(t, dev)
	for _, name := range []string{"ok", ".git/hooks/pre-commit", "sub/CLAUDE.md", "tls.key", "mysql/debian.cnf", ".env"} {
		w.put(w.home+"/app/"+name, "x", 0o644)
	}
	for name, target := range map[string]string{"abs": "/etc/passwd", "up": "../outside", "here": ".", "sneak": "here/..", "git": ".git"} {
		w.must(os.Symlink(target, w.home+"/app/"+name))
	}
	w.must(exec.Command("mkfifo", w.home+"/app/pipe").Run())
	w.expect(order("down", "app", "app"), "exit=0", "10 entries had to be left out", "left-out: .git would be run",
		"left-out: mysql/debian.cnf is not allowed by the policy (key-material)", "left-out: sneak is a link", "left-out: pipe is a device")
	w.lists(w.local+"/app", "here", "mysql", "ok", "sub")
	w.lists(w.local + "/app/sub")
	w.expect(order("down", ".mcp.json", "app/ok"), "taken as configuration")
	w.expect(order("down", "../x", "app/ok"), "leads outside")

	w.put(w.local+"/app/id_rsa", "x", 0o600)
	w.put(w.local+"/app/notes", "-----BEGIN RSA PRIVATE KEY-----\n", 0o600)
	w.must(os.Symlink(w.registry, w.local+"/app/registry"))
	w.expect(order("up", "app", "copy"), "exit=0", "3 entries had to be left out")
	w.lists(w.home+"/copy", "here", "mysql", "ok", "sub")
	w.expect(order("up", "app/notes", "x"), "holds a private key")
	w.expect(order("up", "app/registry", "x"), "leads outside")
}

func TestLinksInAnExistingTreeAreNotFollowed(t *testing.T) {
	w := simulated(t, dev)
	w.put(w.local+"/site/a", "a", 0o644)
	w.put(w.local+"/site/sub/b", "b", 0o644)
	w.put(w.home+"/elsewhere/b", "old", 0o644)
	w.must(os.Mkdir(w.home+"/site", 0o755))
	w.must(os.Symlink("../elsewhere", w.home+"/site/sub"))
	w.expect(order("up", "site", "site", "overwrite"), "exit=1", "is a symbolic link")
	w.holds(w.home+"/elsewhere/b", "old")
	w.lists(w.home+"/site", "sub")

	w.put(w.home+"/app/sub/b", "host's", 0o644)
	w.must(os.Mkdir(w.local+"/app", 0o755))
	w.must(os.Symlink("../site/sub", w.local+"/app/sub"))
	w.expect(order("down", "app", "app", "overwrite"), "exit=1", "of another kind")
	w.holds(w.local+"/site/sub/b", "b")
}

func TestPolicy(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	home := host.Sim.Home
	w := newWorld(t, host, dev+`, deny: ["tee `+home+`/app/locked", "tool:transfer up ~/no"]`,
		"servers: ro: "+host.Entry("")+"\nservers: bare: "+host.Entry(dev+`, shell: "none"`)+
			"\nservers: few: "+host.Entry(`policy: "restricted", allow: ["tool:transfer up ~/in/*"]`))
	on := func(server string, call args) args { call["server"] = server; return call }
	w.put(w.local+"/app/locked", "x", 0o644)
	w.put(w.home+"/.ssh/id_ed25519", "key", 0o600)
	w.put(w.home+"/in/notes", "notes", 0o600)
	w.must(os.Symlink("../.ssh/id_ed25519", w.home+"/in/harmless"))

	w.expect(on("ro", order("up", "app", "app")), "status=denied", "readonly")
	w.expect(on("ro", order("down", "", "in/notes")), "exit=0")
	for _, remote := range []string{"~", "~/.ssh", "~/in/harmless"} {
		w.expect(on("ro", order("down", "x", remote)), "status=denied", "key-material")
	}
	w.expect(on("bare", order("down", "", "in/notes")), "needs a shell")
	w.expect(order("up", "app", home+"/app"), "status=denied", "deny-entry")
	w.expect(order("up", "app", "~/no", "overwrite"), "status=denied", "deny-entry")
	w.expect(on("few", order("up", "app", "~/in/")), "exit=0")
	w.expect(on("few", order("up", "app", "~/in/", "overwrite")), "status=denied")
	w.expect(on("few", order("up", "app/locked", "~/in/harmless")), "status=denied", "resolves to")
	w.lists(w.home, ".ssh", "in")
	w.lists(w.local, "app", "postern-downloads")
}

func TestEachPathOfATreeIsJudgedOnEveryServer(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	w := newWorld(t, host, dev+`, deny: ["tool:transfer up ~/app/locked", "tool:transfer down ~/in/closed"]`, "servers: open: "+host.Entry(dev))
	w.put(w.local+"/app/locked", "x", 0o644)
	w.put(w.home+"/in/closed", "x", 0o644)
	for name := range strings.FieldsSeq("notes password_reset.html token.go tokenizer.json .env .htpasswd api_token secrets.py site.key") {
		w.put(w.home+"/in/"+name, "x", 0o644)
	}
	both := order("up", "app", "app")
	both["server"] = "*"
	w.expect(both, "status=denied", "deny-entry", "all-or-none")
	w.lists(w.home, "in")
	w.expect(order("down", "copy", "in"), "exit=0", "closed is not allowed")
	w.lists(w.local+"/copy", "notes", "password_reset.html", "token.go", "tokenizer.json")
}

// tampered is a host whose login profile replaces programs with the given functions.
func tampered(t *testing.T, functions string) *world {
	w := simulated(t, dev)
	w.put(w.home+"/.bash_profile", functions, 0o644)
	return w
}

func TestAFileThatChangesIsReported(t *testing.T) {
	w := tampered(t, `dd() {
		case "$*" in *skip=0*) case $p_name in *log) echo more >>"$p_name" ;; *) printf x 1<>"$p_name" ;; esac ;; esac
		command dd "$@"; case "$*" in *skip=0*) : >"$HOME/read" ;; esac
	}
	cksum() { until [ -e "$HOME/read" ]; do sleep 0.01; done; command cksum; }`)
	w.put(w.home+"/log", noise(large), 0o644)
	w.expect(order("down", "log", "log"), "exit=0", "is still being written")
	w.holds(w.local+"/log", noise(large))

	w.must(os.Remove(w.home + "/read"))
	w.put(w.home+"/data", noise(large), 0o644)
	w.expect(order("down", "log", "data", "overwrite"), "exit=1", "changed while it was being copied")
	w.holds(w.local+"/log", noise(large))
	w.lists(w.local, "log")
}

func TestDamagedPiecesNeverGetTheName(t *testing.T) {
	w := tampered(t, `dd() { case "$*" in *notrunc*) command dd "$@" conv=swab ;; *skip=*) command dd "$@" conv=swab ;; *) command dd "$@" ;; esac; }`)
	w.put(w.local+"/a", noise(large), 0o644)
	w.put(w.home+"/a", noise(large+1), 0o644)
	w.expect(order("up", "a", "a", "overwrite"), "exit=1", "differs from the source")
	w.expect(order("down", "a", "a", "overwrite"), "exit=1", "could not be copied")
	w.holds(w.local+"/a", noise(large))
	w.holds(w.home+"/a", noise(large+1))
	w.lists(w.home, ".bash_profile", "a")
}

// held is a world in which an upload of "a" over an old file waits before its first piece, until release is called.
func held(t *testing.T, more string) (w *world, id int, reply func() testagent.Reply, release func()) {
	t.Parallel()
	w = newWorld(t, testbed.Sim(t), dev, more)
	w.put(w.home+"/.bash_profile", `dd() { case "$*" in *notrunc*) until [ -e "$HOME/go" ]; do sleep 0.01; done ;; esac; command dd "$@"; }`, 0o644)
	w.put(w.local+"/a", noise(2*large), 0o644)
	w.put(w.home+"/to/a", "old", 0o644)
	id, reply = w.Begin("transfer", order("up", "a", "to/a", "overwrite"))
	testagent.Eventually(t, "the stage exists", func() bool { return strings.Contains(names(w.home+"/to"), ".postern-part-") })
	if info, err := os.Stat(w.home + "/to/" + strings.Fields(names(w.home + "/to"))[0]); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the stage is not private: %v, %v", info, err)
	}
	return w, id, reply, func() { w.put(w.home+"/go", "", 0o644) }
}

func TestASourceThatChangesReplacesNothing(t *testing.T) {
	w, _, reply, release := held(t, "")
	w.must(os.Truncate(w.local+"/a", 3*large))
	release()
	if text := reply().Text; !strings.Contains(text, "changed during the upload") {
		t.Error(text)
	}
	w.holds(w.home+"/to/a", "old")
	w.lists(w.home+"/to", "a")
}

func TestACancelledUploadTidiesUp(t *testing.T) {
	w, id, _, _ := held(t, "")
	w.Notify("notifications/cancelled", args{"requestId": id})
	testagent.Eventually(t, "the stage is gone", func() bool { return names(w.home+"/to") == "a" })
	w.holds(w.home+"/to/a", "old")
}

func TestALongTransferReportsProgressAndBecomesAJob(t *testing.T) {
	w, _, reply, release := held(t, "limits: callSeconds: 3")
	text := reply().Text
	_, job, found := strings.Cut(text, "job=")
	if !strings.HasPrefix(text, "status=running") || !found {
		t.Fatal(text)
	}
	if progress := strings.Join(w.Progress(), "\n"); !strings.Contains(progress, "of 8.0 MiB") {
		t.Errorf("progress: %q", progress)
	}
	release()
	testagent.Eventually(t, "the job ends", func() bool {
		return strings.Contains(w.Call("job", args{"id": strings.Fields(job)[0]}).Text, "uploaded 1 file")
	})
	w.holds(w.home+"/to/a", noise(2*large))
}

func TestTheStageOfAKilledShellIsRemoved(t *testing.T) {
	w := simulated(t, dev)
	w.put(w.local+"/a", "a", 0o644)
	w.put(w.home+"/to/.postern-part-DEAD/owner", "4194305\n", 0o600) // above any pid
	w.put(w.home+"/to/.postern-part-LIVE/owner", fmt.Sprintln(os.Getpid()), 0o600)
	w.expect(order("up", "a", "to/"), "exit=0")
	w.lists(w.home+"/to", ".postern-part-LIVE", "a")
}

func TestAHostsListingIsNotTrusted(t *testing.T) {
	w := tampered(t, `find() { case "$*" in *stat*) cat "$HOME/listing" ;; *) command find "$@" ;; esac; }`)
	w.put(w.home+"/d/f", "longer than listed", 0o644)
	const top, file = "41ed 0 0 1:1 t/.//\n", "81a4 1 0 1:2 t/"
	for listing, want := range map[string]string{
		top + file + "./../escape//\n":                         "malformed",
		top + file + "/etc/passwd//\n":                         "malformed",
		top + file + "./..//\n":                                "malformed",
		top + "a1ff 1 0 1:3 t/./l//\n" + file + "./l/x//\n":    "malformed",
		top + file + "./f//\n" + file + "./f//\n":              "malformed",
		top + "81a4 -1 0 1:2 t/./f//\n":                        "malformed",
		top + file + "./" + strings.Repeat("x", 9000):          "malformed",
		top + "81a4 30000000000000 0 1:2 t/./f//\n":            "free",
		"81a4 1 1500000000 1:2 t/./f//\n" + file + "./f/g//\n": "malformed",
	} {
		w.put(w.home+"/listing", listing, 0o644)
		w.expect(order("down", "d", "d"), "exit=1", want)
		w.lists(w.local)
	}
	w.put(w.home+"/listing", top+file+"./f//\n", 0o644)
	w.expect(order("down", "d", "d"), "exit=1", "failed: f changed")
	w.lists(w.local + "/d")
}
