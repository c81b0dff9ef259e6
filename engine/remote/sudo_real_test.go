//go:build real

package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func passwordField(t testing.TB, password string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "password")
	check(t, os.WriteFile(path, []byte(password+"\n"), 0o600))
	return fmt.Sprintf("sudoPassword: file: %q", path)
}

func TestRealSudo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ user, sudoers, fields string }{
		"not asked":        {user: "sudoer"},
		"asked":            {user: "sudopass"},
		"asked, with sh":   {user: "sudopass", fields: `shell: "sh", `},
		"never remembered": {user: "sudopass", sudoers: "Defaults timestamp_timeout=0"},
		"asked for some":   {user: "sudopass", sudoers: "Defaults timestamp_timeout=0\nsudopass ALL=NOPASSWD: /usr/bin/cat"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := testbed.OpenSSH(t)
			host.Root(t, "echo '"+c.sudoers+"' >/etc/sudoers.d/z")
			b := newBox(t, host.As(c.user), c.fields+passwordField(t, testbed.SudoPassword))
			sudo := func(c gate.Command) *gate.Permit {
				c.Sudo = true
				return b.permit(c)
			}
			for _, stdin := range []string{"", "line\n", everyByte(1 << 20)} {
				b.want(sudo(gate.Command{Script: "cat", Stdin: stdin}), stdin)
				b.want(sudo(gate.Command{Script: "cat", Stdin: stdin, Cwd: "/etc"}), stdin)
				b.want(sudo(gate.Command{Script: "id -u; cat; echo x >/etc/written", Stdin: stdin}), "0\n"+stdin)
			}
			b.want(sudo(gate.Command{Script: "id -u", PTY: true}), "0\n")
			b.want(sudo(gate.Command{Script: "printenv A", Env: []string{"A=a b"}}), "a b\n")
			b.want(sudo(gate.Command{Script: "realpath .", Cwd: "/root"}), "/root\n")
			b.want(sudo(gate.Command{Script: "pwd; echo $A", Cwd: "~", Env: []string{"A=1"}}), "/home/"+c.user+"\n1\n")
			b.wantFailure(sudo(gate.Command{Script: "ls", Cwd: "/missing"}), Exited, "cannot enter cwd")

			seen := b.do(b.asChange(gate.Command{Script: "set; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ /home/*/.postern/jobs/*.job", Sudo: true}))
			if !strings.Contains(seen.stdout, "SUDO_USER") || strings.Contains(seen.stdout+seen.stderr, "correct horse") {
				t.Errorf("the password shows, or nothing does: %+v", seen.Outcome)
			}
		})
	}
}

func TestRealSudoRefusals(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	script := gate.Command{Script: "cat; echo ran", Stdin: testbed.SudoPassword + "\n", Sudo: true}
	none := newBox(t, host.As("sudopass"), "")
	none.wantFailure(none.permit(script), Exited, "set sudoPassword")
	if got := none.do(none.permit(gate.Command{Script: "id", Sudo: true})); got.ExitCode != 1 || !strings.Contains(fmt.Sprint(got.Notes), "set sudoPassword") {
		t.Errorf("%+v", got)
	}
	wrong := newBox(t, host.As("sudopass"), passwordField(t, "wrong"))
	wrong.wantFailure(wrong.permit(script), Exited, "did not accept")
}

func TestRealNarrowSudoers(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	host.Root(t, `printf '#!/bin/sh\ntrap "" TERM; echo ready; sleep 300\n' >/usr/local/bin/stubborn; chmod +x /usr/local/bin/stubborn
		echo 'tester ALL=NOPASSWD: /usr/bin/id -u, /usr/bin/tail, /usr/local/bin/stubborn' >/etc/sudoers.d/z`)
	b := newBox(t, host, "")
	b.want(b.permit(gate.Command{Script: "id '-u'", Sudo: true}), "0\n")
	b.want(b.permit(gate.Command{Script: "id -u", Sudo: true, Cwd: "/etc"}), "0\n")
	b.wantFailure(b.permit(gate.Command{Script: "id -u; id -u", Sudo: true}), Exited, "single command of plain words")

	// sudo passes TERM on.
	if got := b.start(b.permit(gate.Command{Script: "tail -f /etc/hosts", Sudo: true})).until("localhost").stop(); got.State != Stopped {
		t.Errorf("%+v", got)
	}
	// The account has no way to kill it, and the outcome must not say otherwise.
	got := b.start(b.permit(gate.Command{Script: "stubborn", Sudo: true})).until("ready").stop()
	if got.State != Lost || !strings.Contains(got.Err.Error(), "may still be running") {
		t.Errorf("%+v", got)
	}
}
