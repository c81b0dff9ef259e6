package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func TestStreamsAndStatus(t *testing.T) { inBothShells(t, testStreamsAndStatus) }

func testStreamsAndStatus(t *testing.T, b *box) {
	for _, c := range []struct {
		script, stdout, stderr string
		status                 int
		signal                 string
	}{
		{script: "echo out; printf err >&2", stdout: "out\n", stderr: "err"},
		{script: "exit 7", status: 7},
		{script: "exit 143", status: 143},
		{script: "exec sh -c 'kill -TERM $$'", status: 143, signal: "TERM"},
		{script: "cat; echo finished", stdout: "finished\n"},
		{script: `printf '\000\377\036'; printf '\036' >&2`, stdout: "\x00\xff\x1e", stderr: "\x1e"},
		{script: "[ -p /dev/stdout ] && [ -p /dev/stderr ]"},
		{script: "printf %s $# 'é\x01\x7f\u0081\\n%s'\n# comment", stdout: "0é\x01\x7f\u0081\\n%s"},
		{script: "ls /proc/self/fd | grep -x .", stdout: "0\n1\n2\n3\n"},
		{script: "set | grep -c -e '^__post' -e '^p_'", stdout: "0\n", status: 1},
	} {
		for _, permit := range b.bothWays(gate.Command{Script: c.script}) {
			got := b.do(permit)
			if got.State != Exited || got.Err != nil || got.stdout != c.stdout || got.stderr != c.stderr || got.ExitCode != c.status || got.Signal != c.signal {
				t.Errorf("%s %q: %+v, stdout %q, stderr %q", permit.Effect(), c.script, got.Outcome, got.stdout, got.stderr)
			}
		}
	}
	if got := b.run("kill -KILL $$"); got.Signal != "KILL" || got.stderr != "" {
		t.Errorf("a shell that kills itself: %+v", got)
	}
}

func TestLongScriptsAndInput(t *testing.T) { inBothShells(t, testLongScriptsAndInput) }

func testLongScriptsAndInput(t *testing.T, b *box) {
	for _, size := range []int{300, longLine, 1<<20 - 5000} {
		text := strings.Repeat("\t'é\x01\x7f\u0081 $x `y` \"\\n%s\"\n", size/24)
		for _, permit := range b.bothWays(gate.Command{Script: "cat <<'END'\n" + text + "END\ncat", Stdin: everyByte(size)}) {
			b.want(permit, text+everyByte(size))
		}
	}
	for _, permit := range b.bothWays(gate.Command{Script: "echo unread", Stdin: everyByte(5 << 20)}) {
		b.want(permit, "unread\n")
	}
	for _, permit := range b.bothWays(gate.Command{Script: "cat", Stdin: "it's \\n short"}) {
		b.want(permit, "it's \\n short")
	}
	eventually(t, "no job is left", func() bool { return len(b.query(JobQuery{Action: ListJobs}).Jobs) == 0 })
}

func TestCwdAndEnv(t *testing.T) {
	inBothShells(t, func(t *testing.T, b *box) {
		home := b.host.Sim.Home
		b.put("two words/file", "")
		b.put("-/file", "")
		for cwd, want := range map[string]string{"~": home, "~/two words": home + "/two words", "two words": home + "/two words", "-": home + "/-", "/": "/"} {
			b.want(b.permit(gate.Command{Script: "pwd", Cwd: cwd}), want+"\n")
		}
		for _, permit := range b.bothWays(gate.Command{Script: "pwd; touch ~/made", Cwd: "~/$(missing)"}) {
			b.wantFailure(permit, Exited, "cannot enter cwd")
		}
		if _, err := os.Stat(filepath.Join(home, "made")); err == nil {
			t.Error("the script ran in spite of its cwd")
		}
		for _, permit := range b.bothWays(gate.Command{Script: "printenv A", Env: []string{"A=1", "A=$x 'y'\n\\builtin %s"}}) {
			b.want(permit, "$x 'y'\n\\builtin %s\n")
		}
	})
}

func TestASharedShellKeepsNothing(t *testing.T) {
	inBothShells(t, func(t *testing.T, b *box) {
		look := b.asRead(gate.Command{Script: `echo $$ "$PWD" "${A-}" "${B-}" $- "$(umask)"; trap; command -v f || :`})
		before := b.do(look).stdout
		b.want(b.asRead(gate.Command{Script: "cd /; A=1; umask 027; set -f; f() { :; }; trap : USR1", Env: []string{"B=2"}}), "")
		b.want(look, before) // with the same $$
	})
}

func TestProfilesDoNotBreakTheProtocol(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ profile, script, want string }{
		"noise":      {`printf noise; printf noise >&2; cat; read x`, "echo ok", "ok\n"},
		"strict":     {`set -eua`, `case $- in *a*e*u*) env | grep -c postern_ || :;; esac`, "0\n"},
		"redirected": {`exec >/dev/null 2>&1 3>&1 4>&1 9>&1`, "echo ok", "ok\n"},
		"function":   {`uname() { echo mine; }; IFS=x`, "uname", "mine\n"},
		"alias":      {`shopt -s expand_aliases; alias uname='echo mine'`, "uname", "mine\n"},
		"trap":       {`trap 'echo bye' EXIT`, "echo ok", "ok\nbye\n"},
		"daemon":     {`sleep 5 &`, "echo ok", "ok\n"},
		"shadows": {`shopt -s expand_aliases
			for f in read printf eval exec set unset cd export test exit trap; do builtin eval "$f() { false; }"; alias $f=false; done`,
			"echo ok", "ok\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBox(t, testbed.Sim(t), "")
			b.put(".bash_profile", c.profile)
			command := gate.Command{Script: c.script, Cwd: "/", Env: []string{"A=1"}}
			for _, permit := range append(b.bothWays(command), b.permit(command), b.asRead(command)) {
				b.want(permit, c.want)
			}
		})
	}
}

func TestAProfileThatEndsTheShell(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.put(".bash_profile", "echo account expired; exit 3")
	for _, permit := range b.bothWays(gate.Command{Script: "true"}) {
		b.wantFailure(permit, Unreachable, "account expired")
	}
	eventually(t, "no job is left", func() bool { return len(b.jobFiles()) == 0 })
}

func TestAChangeRenewsTheProfile(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	for i := range 3 {
		b.wantOf(fmt.Sprintf(`echo "${V-0}"; echo V=%d >.bash_profile`, i+1), fmt.Sprintln(i))
		b.wantOf("echo $V", fmt.Sprintln(i+1))
	}
}

func TestOldShellsAreRenewed(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.put(".bash_logout", "touch logged-out")
	b.wantOf("echo $V", "\n")
	b.put(".bash_profile", "V=new")
	b.wantOf("echo $V", "\n")
	for _, k := range b.stocks {
		k.mu.Lock()
		for _, s := range k.idle {
			s.prepared = s.prepared.Add(-shelfLife)
		}
		k.refill()
		k.mu.Unlock()
	}
	b.wantOf("echo $V; ls", "new\n")
}

func TestABackgroundChildIsLeftAlone(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.wantOf("mkfifo go; { read -r _ <go; echo late; echo late >&2; touch survived; } & echo early", "early\n")
	b.wantOf("echo >go; until [ -e survived ]; do sleep 0.01; done", "")
	eventually(t, "no job is left", func() bool { return len(b.jobFiles()) == 0 })
}

func TestAProcessSubstitutionIsHeardOut(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.wantOf("echo a | tee >(sleep 0.1; tr a b)", "a\nb\n")
	b.wantOf("exec > >(sleep 0.1; tee log); echo logged", "logged\n")
}

func TestNotes(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.put(".bash_profile", "PATH=$PATH:/extra/bin")
	for script, want := range map[string]string{"no-such-program": ":/extra/bin.", "stty size": "pty"} {
		if got := b.run(script); len(got.Notes) != 1 || !strings.Contains(got.Notes[0], want) {
			t.Errorf("%s: %+v", script, got)
		}
	}
}

func TestConcurrentCalls(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	testConcurrentCalls(b)
	if n := b.host.Sim.Connections(); n > 2 {
		t.Errorf("%d connections", n)
	}
}

func testConcurrentCalls(b *box) {
	var calls sync.WaitGroup
	for i := range 15 {
		for _, permit := range b.bothWays(gate.Command{Script: fmt.Sprint("sleep 0.05; echo ", i)}) {
			calls.Go(func() { b.want(permit, fmt.Sprintln(i)) })
		}
	}
	calls.Wait()
}

func TestFreshLogsInAgain(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	for i, c := range []struct {
		fresh  bool
		logins int
	}{{true, 1}, {false, 1}, {true, 2}} {
		b.want(b.permit(gate.Command{Script: "true", Fresh: c.fresh}), "")
		if n := b.host.Sim.Connections(); n != c.logins {
			t.Errorf("call %d: %d logins", i, n)
		}
	}
}

func TestOneShotStartsNoSpares(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.OneShot()
	b.wantOf("touch x", "")
	for _, k := range b.stocks {
		if len(k.idle)+k.opening > 0 {
			t.Errorf("%d spares, %d to come", len(k.idle), k.opening)
		}
	}
}

func TestOnlyWhatNeverStartedIsRetried(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	pid := b.do(b.asRead(gate.Command{Script: "echo $$"})).stdout
	b.another().wantOf("kill -KILL -- -"+pid, "")
	b.wantOf("echo after a dead spare", "after a dead spare\n")

	b.host.Sim.DropConnections()
	eventually(t, "the loss is seen", func() bool { return b.pool.State("box") == "idle" })
	b.wantOf("echo after a dead link", "after a dead link\n")

	for _, permit := range b.bothWays(gate.Command{Script: "echo ran | tee -a runs; until [ ! -d ~ ]; do sleep 0.1; done"}) {
		c := b.start(permit).until("ran")
		eventually(t, "it is on record", func() bool { return b.run("cat runs").stdout != "" })
		b.host.Sim.DropConnections()
		if got := c.wait(); got.State != Lost || got.stdout != "ran\n" {
			t.Errorf("%+v", got)
		}
		b.wantOf("cat runs; rm runs", "ran\n")
	}
}

func TestNoShell(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), `shell: "none"`)
	b.put(".bash_profile", "echo a login shell ran")
	b.want(b.permit(gate.Command{Script: "cat", Stdin: everyByte(3 << 20)}), everyByte(3<<20))
	if got := b.run("false"); got.State != Exited || got.ExitCode != 1 {
		t.Errorf("%+v", got)
	}
}

func TestNothingRunsWithoutAPermit(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	for _, permit := range []*gate.Permit{nil, {}} {
		if got := b.do(permit); got.State != Unreachable {
			t.Errorf("%+v", got)
		}
	}
	stop := JobQuery{Action: StopJob, ID: "j1"}
	if got := b.QueryJobs(t.Context(), b.permit(gate.Command{Script: "true"}), stop); got.Outcome.State != Unreachable {
		t.Errorf("%+v", got)
	}
	if n := b.host.Sim.Connections(); n != 0 {
		t.Errorf("%d connections", n)
	}
}
