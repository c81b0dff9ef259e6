//go:build real

package testbed

import (
	"os/exec"
	"strings"
	"testing"
)

// Tests elsewhere rely on these hosts being what they claim to be.
func TestRealHostsAreAsDescribed(t *testing.T) {
	openssh := OpenSSH(t)
	for _, c := range []struct {
		host          *Host
		command, want string
	}{
		{openssh.As("root"), "hostname; id -u", "testbed\n0\n"},
		{openssh.As("fish"), "status fish-path", "/usr/bin/fish\n"},
		{openssh.As("sudoer"), "sudo -n id -u", "0\n"},
		{openssh.As("sudopass"), "sudo -n true 2>/dev/null || echo '" + SudoPassword + "' | sudo -S -p '' id -u", "0\n"},
		{Dropbear(t), "command -v bash || readlink /bin/sh", "/bin/busybox\n"},
	} {
		got, err := exec.Command("ssh", append(c.host.SSHArgs(t), c.command)...).CombinedOutput()
		if err != nil || string(got) != c.want {
			t.Errorf("%s: %s gave %q, %v; want %q\n%s", c.host.User, c.command, got, err, c.want, c.host.Log())
		}
	}
	if got := openssh.Root(t, "ps -e -o comm="); !strings.Contains(got, "sshd") || strings.Contains(got, "testbed.test") {
		t.Errorf("Root does not run inside the container; it sees:\n%s", got)
	}
}
