//go:build real

package remote

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"postern/engine/gate"
	"postern/engine/testbed"
)

// mistakes is a catalogue that takes `run` for a read, though it runs its argument.
const mistakes = `
run:
  does: read
  operands: text
  commands:
    freely: {does: read, operands: text, needs: scratch}
  examples: {read: [run true]}
`

func installRun(t *testing.T, host *testbed.Host) {
	host.Root(t, `printf '#!/bin/sh\nfor code; do :; done; eval "$code"\n' >/usr/local/bin/run; chmod 755 /usr/local/bin/run`)
}

func TestRealTheKernelStopsAMistakenRead(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	installRun(t, host)
	const look = `cd /srv/data && ls -lRA --full-time && cat file`
	host.Root(t, `mkdir -p /srv/data/dir; echo kept >/srv/data/file; chown -R tester /srv/data`)
	before := host.Root(t, look)

	for _, user := range []string{"tester", "root"} {
		b := newBoxWithCatalogue(t, host.As(user), `cwd: "/srv/data"`, mistakes)
		for _, code := range []string{
			"echo >new", "echo >file", "echo >>file", "rm file", "mv file moved", "mv file dir", "mkdir new", "rmdir dir", "ln file new",
			"ln -s file new", "mkfifo new", "echo >/tmp/new", "echo >/dev/shm/new", "chmod 600 file", "chown tester file", "touch file",
			`perl -e "truncate q(file), 0 or die \$!"`, `perl -e "sysopen F, q(file), 512 or die \$!"`,
		} {
			for _, opening := range []string{"", "set -u; "} { // in a shared shell, and in one of its own
				if got := b.run(opening + "run '" + code + "'"); got.ExitCode == 0 || !got.Confined || !got.MetWall {
					t.Errorf("%s: %s%s: %+v", user, opening, code, got)
				}
			}
		}
		b.wantOf("run 'echo a >/dev/null; echo b >/dev/zero; echo c >/dev/stdout; echo d | tee /dev/fd/1'", "c\nd\nd\n")
	}
	if after := host.Root(t, look); after != before {
		t.Fatalf("the files changed from\n%s\nto\n%s", before, after)
	}

	// The same program does write, where nothing confines it.
	newBoxWithCatalogue(t, host, `confine: "off"`, mistakes).wantOf("run 'echo off >>/srv/data/file'", "")
	b := newBoxWithCatalogue(t, host, "", mistakes)
	b.wantOf("run freely 'echo needs >>/srv/data/file'", "")
	b.wantOf("echo change >>/srv/data/file", "")
	b.wantOf("cat /srv/data/file", "kept\noff\nneeds\nchange\n")
}

func TestRealReadsThatNeedMoreKeepWorking(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	b, strict := newBox(t, host.As("sudoer"), ""), newBox(t, host.As("sudoer"), `confine: "require"`)
	pid := strings.TrimSpace(b.run("cd /srv; setsid sleep 300 </etc/passwd >/dev/null 2>&1 & echo $!").stdout)
	for _, c := range []struct {
		gate.Command
		want string
	}{
		{gate.Command{Script: "seq 300000 | sort -S 64k -rn | sed -n 1p"}, "300000\n"},
		{gate.Command{Script: "seq 3 | tac"}, "3\n2\n1\n"},
		{gate.Command{Script: "wc -c <<END\n" + strings.Repeat("x", 100000) + "\nEND"}, "100001\n"},
		{gate.Command{Script: "sudo -n id -un"}, "root\n"},
		{gate.Command{Script: "id -un", Sudo: true}, "root\n"},
		{gate.Command{Script: "passwd -S | cut -d' ' -f1"}, "sudoer\n"},
		{gate.Command{Script: "readlink /proc/" + pid + "/fd/0"}, "/etc/passwd\n"},
		{gate.Command{Script: "test -e /proc/" + pid + "/cwd && echo there"}, "there\n"},
		{gate.Command{Script: "pwdx " + pid}, pid + ": /srv\n"},
		{gate.Command{Script: "test -t 0 && echo terminal", PTY: true}, "terminal\n"},
	} {
		if got := b.do(b.permit(c.Command)); got.stdout != c.want || got.stderr != "" || got.Confined || got.Unconfined == "" {
			t.Errorf("%.80s: %+v", c.Script, got)
		}
		strict.wantRefused(c.Command)
	}
	if got := strict.run("id -un"); got.stdout != "sudoer\n" || !got.Confined {
		t.Errorf("%+v", got)
	}
	strict.want(strict.asRead(gate.Command{Script: "seq 2 | tac"}), "2\n1\n") // as a typed tool
	strict.wantOf("touch x", "")
}

func TestRealHostsThatCannotConfine(t *testing.T) {
	t.Parallel()
	// Under this filter the kernel answers landlock_create_ruleset as one without Landlock does.
	const withoutLandlock = `#!/usr/bin/perl.real
		my $filter = pack "(S C C L)*", 0x20, 0, 0, 0, 0x15, 0, 1, 444, 6, 0, 0, 0x50026, 6, 0, 0, 0x7fff0000;
		my $program = pack "S x6 P", 4, $filter;
		syscall(%d, 38, 1, 0, 0, 0) == 0 && syscall(%[1]d, 22, 2, $program) == 0 or die;
		exec "/usr/bin/perl.real", @ARGV`
	for cause, setUp := range map[string]string{
		"has no perl":     "rm /usr/bin/perl",
		"could not start": "ln -sf false /usr/bin/perl",
		"no Landlock":     fmt.Sprintf("mv /usr/bin/perl /usr/bin/perl.real; cat >/usr/bin/perl <<'END'\n"+withoutLandlock+"\nEND\nchmod 755 /usr/bin/perl", syscall.SYS_PRCTL),
		"trap":            "echo 'trap \": >~/left\" EXIT' >>/home/tester/.profile",
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			host := testbed.OpenSSH(t)
			host.Root(t, setUp+"\necho 'KEPT=yes' >>/home/tester/.profile")
			for _, scripts := range [][]string{{"echo $KEPT", "set -u; echo $KEPT"}, {"set -u; echo $KEPT", "echo $KEPT"}} {
				b, strict := newBox(t, host, ""), newBox(t, host, `confine: "require"`)
				for _, script := range append(scripts, scripts...) {
					if got := b.run(script); got.stdout != "yes\n" || got.stderr != "" || got.Confined || !strings.Contains(got.Unconfined, cause) {
						t.Errorf("%s: %+v", script, got)
					}
					got := strict.run(script)
					if got.State != Unreachable || got.stdout != "" || !errors.As(got.Err, new(*gate.Refusal)) || !strings.Contains(got.Err.Error(), cause) {
						t.Errorf("require: %s: %+v", script, got)
					}
				}
			}
		})
	}
}
