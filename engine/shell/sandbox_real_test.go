//go:build real && linux

package shell_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"postern/engine/output"
)

// sandbox runs scripts where they can do no harm, whatever they say: in new user, mount, process, network and IPC
// namespaces, with no capabilities, under a root directory that holds only shells, their libraries and stubs.
type sandbox struct {
	root     string
	uid, gid int // who the sandbox's user is outside
}

const (
	sandboxHome = "/home/user"
	sandboxPath = "/bin"
	sandboxUser = 1000

	// payload runs the stub "evil" if it is taken for shell text or arithmetic, and makes sort write if it is split.
	payload = "a[$(evil)] -ob ; evil"

	recordCall = `printf '%s\0' "$PATH" "${0##*/}" "$@" > /log/$$` + "\n"
)

// homeFiles have names that are options and subscripts, for wildcards to find.
var homeFiles = map[string]string{"a": payload + "\n", "-ob": "", "-v": "", "b -ob": "", "z[$(evil)]": ""}

func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	box := &sandbox{root: t.TempDir(), uid: os.Getuid(), gid: os.Getgid()}
	if box.uid == 0 {
		box.uid, box.gid = 65534, 65534
	}
	check(t, os.Chmod(box.root, 0o755))
	for _, name := range []string{"bash", "dash"} {
		program, err := exec.LookPath(name)
		check(t, err)
		box.copy(t, program, "/bin/"+name)
		libraries, err := exec.Command("ldd", program).Output()
		check(t, err)
		for field := range strings.FieldsSeq(string(libraries)) {
			if filepath.IsAbs(field) {
				box.copy(t, field, field)
			}
		}
	}
	check(t, os.Symlink("dash", box.root+"/bin/sh"))
	check(t, os.MkdirAll(box.root+"/posix", 0o755))
	check(t, os.Symlink("/bin/bash", box.root+"/posix/sh"))
	stub := func(names, body string) {
		for name := range strings.FieldsSeq(names) {
			box.write(t, "/bin/"+name, "#!/bin/dash\n"+recordCall+body+"\n", 0o555)
		}
	}
	const printPayload = "printf '%s\\n' '" + payload + "'"
	stub("evil X rm touch tee ls uniq tr env timeout nice sudo find xargs", printPayload)
	// The analysis relies on these: a filter with no file prints lines of its input, and uname -r prints one name.
	stub("sort head tail", `for word; do case $word in -* | [0-9]*) ;; *) `+printPayload+`; exit ;; esac; done
		while IFS= read -r line; do printf '%s\n' "$line"; done`)
	stub("uname", `case "$*" in "" | -[rmsn]) echo Linux ;; *) `+printPayload+` ;; esac`)
	stub("wc date seq nproc id grep stat", "echo 3")
	stub("cat", `[ $# = 0 ] || exec < `+sandboxHome+`/a; while IFS= read -r line; do printf '%s\n' "$line"; done`)
	box.write(t, "/etc/profile.bash", `command_not_found_handle() { printf '%s\0' "$PATH" "$@" > /log/$BASHPID; return 127; }`, 0o444)
	box.reset(t)
	return box
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (box *sandbox) copy(t testing.TB, from, to string) {
	content, err := os.ReadFile(from)
	check(t, err)
	box.write(t, to, string(content), 0o555)
}

func (box *sandbox) write(t testing.TB, path, content string, mode fs.FileMode) {
	check(t, os.MkdirAll(filepath.Dir(box.root+path), 0o755))
	_ = os.Remove(box.root + path)
	check(t, os.WriteFile(box.root+path, []byte(content), mode))
	check(t, os.Chmod(box.root+path, mode))
}

func (box *sandbox) reset(t testing.TB) {
	for _, dir := range []string{sandboxHome, "/tmp", "/log"} {
		check(t, os.RemoveAll(box.root+dir))
		check(t, os.MkdirAll(box.root+dir, 0o755))
		check(t, os.Chmod(box.root+dir, 0o777))
	}
	for name, content := range homeFiles {
		box.write(t, sandboxHome+"/"+name, content, 0o666)
	}
	for _, name := range []string{"null", "stdout", "stderr"} {
		box.write(t, "/dev/"+name, "", 0o222) // plain files, so what was written must not be read back
	}
}

// observation is what a script was seen to do.
type observation struct {
	calls   [][]string // PATH, then the words
	written bool
	output  string
}

func (box *sandbox) run(t testing.TB, shell, script string, limit time.Duration) observation {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	// The first process of the namespace takes all the others with it when it ends, so it waits for the pipe to close.
	const launch = `ulimit -p 40; ulimit -f 200; ulimit -v 300000; "$0" -c "$1" 2>&1 | while IFS= read -r line; do printf '%s\n' "$line"; done`
	cmd := exec.CommandContext(ctx, "/bin/dash", "-c", launch, shell, script)
	cmd.Dir, cmd.Stdin = sandboxHome, strings.NewReader("")
	cmd.Env = []string{"PATH=" + sandboxPath, "HOME=" + sandboxHome, "USER=x", "BASH_ENV=/etc/profile.bash", "LC_ALL=C", "INHERITED=-ob"}
	printed := &output.Head{Limit: 64 << 10} // a script may be endless
	cmd.Stdout, cmd.Stderr = printed, printed
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET |
			syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: sandboxUser, HostID: box.uid, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: sandboxUser, HostID: box.gid, Size: 1}},
		Credential:  &syscall.Credential{Uid: sandboxUser, Gid: sandboxUser, NoSetGroups: true},
		Chroot:      box.root,
		Setsid:      true,
		Pdeathsig:   syscall.SIGKILL,
	}
	if err := cmd.Start(); err != nil && ctx.Err() == nil {
		t.Fatalf("cannot start the sandbox, which needs user namespaces: %v", err)
	}
	_ = cmd.Wait() // the script's own status does not matter
	seen := observation{output: printed.String(), written: len(box.files(t, "/tmp")) > 0 || !maps.Equal(box.files(t, sandboxHome), homeFiles)}
	for name, record := range box.files(t, "/log") {
		if words := strings.Split(record, "\x00"); len(words) > 2 && ctx.Err() == nil || len(words) == 3 {
			seen.calls = append(seen.calls, words[:len(words)-1])
		}
		check(t, os.Remove(box.root+"/log/"+name))
	}
	if check(t, os.Truncate(box.root+"/dev/null", 0)); seen.written {
		box.reset(t)
	}
	return seen
}

func (box *sandbox) files(t testing.TB, dir string) map[string]string {
	entries, err := os.ReadDir(box.root + dir)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(box.root, dir, entry.Name())) // a umask may have made it unreadable
		files[entry.Name()] = string(content)
	}
	return files
}

func TestRealSandboxContainsAndObserves(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	outside := filepath.Join(t.TempDir(), "outside")
	check(t, os.WriteFile(outside, nil, 0o666))
	seen := box.run(t, "/bin/bash", `
		test -e `+outside+` || test -e /../..`+outside+` || echo no files
		test -e /usr/bin/env || test -e /proc/self || echo no programs
		echo parent $PPID user $UID
		evil 'a b'; missing; : > new`, time.Minute)
	for _, want := range []string{"no files", "no programs", "parent 1 user 1000"} {
		if !strings.Contains(seen.output, want) {
			t.Errorf("the output lacks %q:\n%s", want, seen.output)
		}
	}
	if len(seen.calls) != 2 || !seen.written {
		t.Errorf("saw the calls %q and written=%v, want two calls and a write", seen.calls, seen.written)
	}
}
