//go:build real

package remote

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func TestRealLoginShells(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	host.Root(t, `echo 'echo noise; read line' >/home/zsh/.zshenv`)
	for _, user := range []string{"fish", "tcsh", "zsh", "dash"} {
		t.Run(user, func(t *testing.T) {
			b := newBox(t, host.As(user), "")
			for _, permit := range b.bothWays(gate.Command{Script: "echo \"$(id -un)\" 'a!b\\' $0\ncat", Stdin: "in"}) {
				b.want(permit, user+" a!b\\ bash\nin")
			}
			if got := b.start(b.asChange(gate.Command{Script: "echo ready; sleep 300"})).until("ready").stop(); got.State != Stopped {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestRealBusybox(t *testing.T) {
	t.Parallel()
	host := testbed.Dropbear(t)
	wrong := newBox(t, host, "")
	for _, permit := range wrong.bothWays(gate.Command{Script: "echo ran"}) {
		wrong.wantFailure(permit, Unreachable, "has no bash")
	}
	b := newBox(t, host, `shell: "sh"`)
	testStreamsAndStatus(t, b)
	testLongScriptsAndInput(t, b)
	testConcurrentCalls(b)
	b.want(b.permit(gate.Command{Script: "test -t 0 && cat", PTY: true, Stdin: "typed\n"}), "typed\n")
	b.wantGatedJobWhole(b.detach(gate.Command{Script: gated}))
	b.wantStopped(b.asChange, gate.Command{})
	b.wantJobStopped(gate.Command{})
	testOwnership(t, b)
}

// On Red Hat and macOS it is bash that supervises.
func TestRealBashAsSh(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	host.Root(t, "ln -sf bash /bin/sh")
	b := newBox(t, host, "")
	testStreamsAndStatus(t, b)
	testLongScriptsAndInput(t, b)
	b.wantGatedJobWhole(b.detach(gate.Command{Script: gated}))
	b.wantJobStopped(gate.Command{})
	host.Root(t, "mv /usr/bin/setsid /usr/local/sbin/hidden")
	b = b.another()
	c := b.start(b.asChange(gate.Command{Script: "(sleep 301 &); echo ready; sleep 301"})).until("ready")
	if got := c.stop(); got.State != Stopped || strings.Contains(host.Root(t, "ps -e -o args="), "sleep 301") {
		t.Errorf("without setsid: %+v", got)
	}
}

func TestRealStopping(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	for user, sudo := range map[string]bool{"tester": false, "root": false, "sudoer": true, "sudopass": true} {
		t.Run(user, func(t *testing.T) {
			t.Parallel()
			b := newBox(t, host.As(user), passwordField(t, testbed.SudoPassword))
			b.wantStopped(b.asRead, gate.Command{Sudo: sudo})
			b.wantStopped(b.asChange, gate.Command{Sudo: sudo})
			b.wantJobStopped(gate.Command{Sudo: sudo})
			if user == "sudopass" {
				b.wantTimeoutEnforced(gate.Command{Sudo: sudo})
			}
		})
	}
	t.Run("sudo in the script", func(t *testing.T) {
		t.Parallel()
		b := newBox(t, host.As("sudoer"), "")
		got := b.start(b.permit(gate.Command{Script: `sudo sh -c 'trap "" TERM; echo ready; sleep 302'; true`})).until("ready").stop()
		if got.State != Stopped || strings.Contains(host.Root(t, "ps -e -o args="), "sleep 302") {
			t.Errorf("%+v", got)
		}
	})
}

func TestRealEveryChannelTaken(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{1, 2, 10} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			t.Parallel()
			b := newBox(t, testbed.OpenSSH(t, fmt.Sprint("MaxSessions ", limit)), "")
			testConcurrentCalls(b)
			var calls []*call
			for range max(limit-1, 1) {
				calls = append(calls, b.start(b.asChange(gate.Command{Script: "echo ready; sleep 300"})).until("ready"))
			}
			for _, c := range calls {
				c.cancel()
			}
			for _, c := range calls {
				if got := c.wait(); got.State != Stopped {
					t.Errorf("%+v", got)
				}
			}
			for range 12 { // a job holds no channel
				b.detach(gate.Command{Script: "sleep 300"})
			}
			eventually(t, "twelve are running", func() bool { return b.run("pgrep -c -x sleep").stdout == "12\n" })
		})
	}
}

func TestRealTerminal(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	b := newBox(t, host.As("sudoer"), "")
	for _, sudo := range []bool{false, true} {
		b.want(b.permit(gate.Command{Script: "test -t 0 && echo é $PAGER >&2; cat; cat", PTY: true, Sudo: sudo}), "é cat\n")
		b.want(b.permit(gate.Command{Script: "read -r a; echo \"[$a]\"; cat", PTY: true, Sudo: sudo, Stdin: "yes\nrest"}), "[yes]\nrest")
		b.wantFailure(b.permit(gate.Command{Script: "pwd", Cwd: "/missing", PTY: true, Sudo: sudo}), Exited, "cannot enter cwd")
	}
	b.want(b.permit(gate.Command{Script: "echo " + strings.Repeat("é", 50000) + " | wc -c", PTY: true}), "100001\n")
	b.wantOf("git init -q r && cd r && for i in $(seq 60); do git -c user.name=t -c user.email=t@t commit -q --allow-empty -m $i; done", "")
	if got := b.do(b.permit(gate.Command{Script: "git log --format=%s; exit 3", Cwd: "r", PTY: true})); got.ExitCode != 3 || strings.Count(got.stdout, "\n") != 60 {
		t.Errorf("%+v", got)
	}
	b.wantStopped(b.asChange, gate.Command{PTY: true})
	b.wantFailure(b.permit(gate.Command{Script: "cat", PTY: true, Stdin: strings.Repeat("x", 5000)}), Exited, "lines of up to")

	b = newBox(t, testbed.OpenSSH(t, "PermitTTY no"), "")
	b.wantFailure(b.permit(gate.Command{Script: "true", PTY: true}), Unreachable, "without pty")
}

func TestRealNowhereToWrite(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	b := newBox(t, host, "")
	host.Root(t, `for dir in /home/tester /tmp /var/tmp /dev/shm; do mount -t tmpfs -o noexec,size=1m,mode=1777 none $dir; done`)
	b.wantGatedJobWhole(b.detach(gate.Command{Script: gated}))

	filling := b.detach(gate.Command{Script: "head -c 3000000 /dev/zero; exit 4"})
	report := b.query(JobQuery{Action: WaitJob, ID: filling, Wait: time.Minute})
	if b.wantJob(report, Exited, 4); !report.Jobs[0].DiskFull {
		t.Errorf("%+v", report.Jobs)
	}

	host.Root(t, "mount -o remount,bind,ro /home/tester")
	b.wantJob(b.query(JobQuery{Action: WaitJob, ID: b.detach(gate.Command{Script: "exit 5"}), Wait: time.Minute}), Exited, 5)

	host.Root(t, `for dir in /tmp /var/tmp /dev/shm; do cat /dev/zero >$dir/filler || true; done`)
	got := b.do(b.asChange(gate.Command{Script: "seq 100000 | tail -n 1; seq 100000 >&2", Detach: true}))
	if got.State != Exited || got.stdout != "100000\n" || len(got.stderr) != 588895 || len(got.Notes) != 1 || got.Notes[0] != noteNotKept {
		t.Errorf("%+v", got.Outcome)
	}
}

func TestRealContainer(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	host.StartDocker(t)
	host.Root(t, "docker run -d --network none --name app "+testbed.DockerImage+" sleep 3000")
	for user, sudo := range map[string]bool{"tester": false, "sudopass": true} {
		t.Run(user, func(t *testing.T) {
			t.Parallel()
			b := newBox(t, host.As(user), passwordField(t, testbed.SudoPassword))
			in := func(c gate.Command) gate.Command {
				c.Container, c.Sudo = "app", sudo
				return c
			}
			for _, stdin := range []string{"", "short", everyByte(1 << 20)} {
				for _, permit := range b.bothWays(in(gate.Command{Script: "echo $0 $PWD \"$A\"; command -v bash; cat", Cwd: "/etc", Env: []string{"A=a 'b'"}, Stdin: stdin})) {
					b.want(permit, "sh /etc a 'b'\n"+stdin)
				}
			}
			if got := b.do(b.asChange(in(gate.Command{Script: "echo err >&2; exit 9"}))); got.ExitCode != 9 || got.stderr != "err\n" {
				t.Errorf("%+v", got)
			}
			b.want(b.asChange(in(gate.Command{Script: "test -t 0 && cat", PTY: true, Stdin: "typed\n"})), "typed\n")
			b.wantFailure(b.asRead(in(gate.Command{Script: "pwd", Cwd: "/missing"})), Exited, "cannot enter cwd")
			b.wantFailure(b.asRead(gate.Command{Script: "pwd", Container: "absent", Sudo: sudo}), Exited, "No such container")
			b.want(b.asChange(in(gate.Command{Script: "sleep 300 & echo early"})), "early\n")
			b.wantStopped(b.asRead, in(gate.Command{}))
			b.wantJobStopped(in(gate.Command{}))
		})
	}
}
