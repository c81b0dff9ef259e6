//go:build real

package testbed

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/simhost"
)

//go:embed container.sh
var containerScript string

// SudoPassword is the password of the account "sudopass".
const SudoPassword = "correct horse $taple"

const systemPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// OpenSSH starts Debian's sshd in a new container. The given sshd_config lines
// win over the defaults. One key logs in to every account:
//
//	tester                    bash, no sudo (the default)
//	root, sudoer, sudopass    bash; sudo without and with SudoPassword
//	fish, tcsh, zsh, dash     that login shell
func OpenSSH(t testing.TB, sshdConfig ...string) *Host {
	t.Helper()
	h := newOpenSSHHost(t, sshdConfig)
	h.boot(t, "debian", sshdListening, runSSHD)
	return h
}

// Isolated is OpenSSH in a container that has no network but its own loopback.
// Its Entry reaches it through a proxy command.
func Isolated(t testing.TB) *Host {
	t.Helper()
	h := newOpenSSHHost(t, nil)
	cmd := exec.Command("unshare", "--net", "sh", "-c", containerScript, "container", Image(t, "debian"), h.dir,
		"busybox ip link set lo up && "+runSSHD)
	h.start(t, cmd, sshdListening)
	h.proxy = fmt.Sprintf("nsenter --target %d --net nc 127.0.0.1 %d", cmd.Process.Pid, h.Port)
	return h
}

const (
	runSSHD       = `install -m 644 /fixture/key.pub /etc/ssh/authorized_keys && exec /usr/sbin/sshd -D -e -f /fixture/sshd_config`
	sshdListening = "Server listening on"
)

func newOpenSSHHost(t testing.TB, sshdConfig []string) *Host {
	t.Helper()
	h := newRealHost(t)
	hostKey, err := simhost.NewKeyFile(filepath.Join(h.dir, "host_key"))
	must(t, err)
	h.HostKey = hostKey.PublicKey()
	// The first value of a keyword wins, and a Match block ends with its file.
	h.Put(t, "sshd_extra", strings.Join(sshdConfig, "\n")+"\n")
	h.Put(t, "sshd_config", fmt.Sprintf(`Include /fixture/sshd_extra
ListenAddress %s
HostKey /fixture/host_key
AuthorizedKeysFile /etc/ssh/authorized_keys
KbdInteractiveAuthentication no
PasswordAuthentication no
UsePAM no
LogLevel VERBOSE
Subsystem sftp /usr/lib/openssh/sftp-server
`, h.Addr()))
	return h
}

// Dropbear starts Dropbear in a new container that has only busybox: no bash,
// no SFTP and no sudo. Its accounts are tester and root.
func Dropbear(t testing.TB) *Host {
	t.Helper()
	h := newRealHost(t)
	h.boot(t, "busybox", "Not backgrounding", `
		for home in /root /home/tester; do cat /fixture/key.pub >$home/.ssh/authorized_keys; done
		dropbearkey -t ed25519 -f /etc/host_key | grep ^ssh- >/fixture/host_key.pub
		exec dropbear -F -E -s -r /etc/host_key -p `+h.Addr())
	line, err := os.ReadFile(filepath.Join(h.dir, "host_key.pub"))
	must(t, err)
	h.HostKey, _, _, _, err = ssh.ParseAuthorizedKey(line)
	must(t, err)
	return h
}

func newRealHost(t testing.TB) *Host {
	t.Helper()
	h, _ := newHost(t)
	h.Port = FreePort(t)
	return h
}

// Image returns the folder of an image that .ci/real-servers built. Without it
// the test is skipped, except in CI.
func Image(t testing.TB, name string) string {
	t.Helper()
	root := cmp.Or(os.Getenv("POSTERN_TESTBED"), "/var/tmp/postern-testbed")
	if _, err := os.Stat(filepath.Join(root, "ready")); err != nil || os.Geteuid() != 0 {
		stop := t.Skip
		if os.Getenv("CI") != "" {
			stop = t.Fatal
		}
		stop("real servers need root and the images that .ci/real-servers builds")
	}
	return filepath.Join(root, name)
}

// boot runs a server in a new container made from an image.
func (h *Host) boot(t testing.TB, image, listening, server string) {
	t.Helper()
	h.start(t, exec.Command("sh", "-c", containerScript, "container", Image(t, image), h.dir, server), listening)
}

// start runs cmd in new namespaces and waits until the server logs that it
// listens. It does not dial, so that the log shows only the test's own connections.
func (h *Host) start(t testing.TB, cmd *exec.Cmd, listening string) {
	t.Helper()
	cmd.Env = []string{systemPath}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS,
		Unshareflags: syscall.CLONE_NEWNS, // which also makes the mounts private
	}
	log, err := os.OpenFile(filepath.Join(h.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	lifeline, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		lifeline.Close()
		_ = cmd.Wait() // `read` fails at the end of its input
	})
	h.Put(t, "pid", strconv.Itoa(cmd.Process.Pid))

	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(h.Log(), listening); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the container did not start:\n%s", h.Log())
		}
	}
}

// Log returns what a real server has logged so far.
func (h *Host) Log() string {
	log, _ := os.ReadFile(filepath.Join(h.dir, "log")) // absent is empty
	return string(log)
}

// Put writes a file that root sees in the container as /fixture/name.
func (h *Host) Put(t testing.TB, name, content string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(h.dir, name), []byte(content), 0o600))
}

// Root runs a script as root inside the container, and returns its output.
func (h *Host) Root(t testing.TB, script string) string {
	t.Helper()
	pid, err := os.ReadFile(filepath.Join(h.dir, "pid"))
	must(t, err)
	args := []string{"--target", string(pid), "--mount", "--pid", "--ipc", "--uts"}
	if h.nested {
		args = append(args, "/bin/sh", "-ec", enterSystemd, "enter")
	}
	cmd := exec.Command("nsenter", append(args, "/bin/sh", "-ec", script)...)
	cmd.Env = []string{systemPath}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}
