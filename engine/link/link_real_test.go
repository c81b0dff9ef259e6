//go:build real

package link

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/testbed"
)

func start(channel *Channel, command string) error {
	ok, err := channel.SendRequest("exec", true, ssh.Marshal(struct{ Command string }{command}))
	if err == nil && !ok {
		err = fmt.Errorf("the server would not run %q", command)
	}
	return err
}

func wantEcho(t *testing.T, channel *Channel) {
	t.Helper()
	defer channel.Close()
	err := start(channel, "echo hello")
	if output, _ := io.ReadAll(channel); err != nil || string(output) != "hello\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

// works runs a command on a server.
func (w *world) works(name string) *Conn {
	w.t.Helper()
	conn := w.connect(name)
	wantEcho(w.t, must(conn.Open(w.t.Context())))
	return conn
}

func hostBlock(name string, h *testbed.Host, more string) string {
	return fmt.Sprintf("Host %s\n HostName 127.0.0.1\n Port %d\n User %s\n IdentityFile %s\n %s\n", name, h.Port, h.User, h.KeyFile, more)
}

func logins(h *testbed.Host) int { return strings.Count(h.Log(), "Accepted publickey") }

func keygen(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.Command("ssh-keygen", append([]string{"-q"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("ssh-keygen: %v: %s", err, output)
	}
}

func TestRealRoutes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b, c := testbed.OpenSSH(t), testbed.OpenSSH(t), testbed.OpenSSH(t)
	w.sshConfig("%s", hostBlock("a", a, "")+hostBlock("b", b, "")+hostBlock("jumped", c, "ProxyJump a,b")+
		hostBlock("proxied", c, "ProxyCommand ssh -W %h:%p "+strings.Join(a.SSHArgs(t), " ")))
	w.load(`servers: [string]: allowNonTailnet: true
servers: {jumped: host: "jumped", proxied: host: "proxied", socks: {host: "c.internal", port: %d, user: %q, identityFile: %q, socks5: "127.0.0.1:%d"}}`,
		c.Port, c.User, c.KeyFile, w.startSocks())
	for _, name := range []string{"jumped", "proxied", "socks"} {
		w.works(name)
	}
	if logins(a) != 2 || logins(b) != 1 || logins(c) != 3 {
		t.Errorf("logins: %d, %d, %d", logins(a), logins(b), logins(c))
	}
	// OpenSSH itself takes the same route, and accepts the keys that were recorded.
	strict := w.write("strict", fmt.Sprintf("StrictHostKeyChecking yes\nUserKnownHostsFile %s\n%s", w.path("known_hosts"), w.read("ssh_config")))
	if output, err := exec.Command("ssh", "-F", strict, "jumped", "true").CombinedOutput(); err != nil {
		t.Errorf("ssh: %v: %s", err, output)
	}

	w.restart(Options{})
	w.write("known_hosts", strings.Replace(w.read("known_hosts"), line(b.HostKey), line(a.HostKey), 1))
	before := logins(b)
	if wantFailure(t, w.failure("jumped"), PhaseHostKey, "jump host b", "has changed", describeKey(b.HostKey)); logins(b) != before {
		t.Error("logged in despite the changed key")
	}
}

func TestRealCertificates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, kind := range map[string]string{"ca": "rsa", "user": "rsa", "host": "ecdsa"} {
		keygen(t, "-t", kind, "-N", "", "-f", w.path(name))
	}
	keygen(t, "-s", w.path("ca"), "-I", "user", "-n", "tester", "-V", "+1h", w.path("user.pub"))
	keygen(t, "-s", w.path("ca"), "-I", "host", "-h", "-n", "127.0.0.1", w.path("host.pub"))
	h := testbed.OpenSSH(t, "TrustedUserCAKeys /fixture/ca.pub", "HostKey /fixture/host", "HostCertificate /fixture/host-cert.pub")
	for _, name := range []string{"ca.pub", "host", "host-cert.pub"} {
		h.Put(t, name, w.read(name)) // sshd reads them anew for each connection
	}
	h.KeyFile = w.path("user")
	w.write("known_hosts", "@cert-authority * "+w.read("ca.pub"))
	w.load("servers: box: %s", h.Entry(""))
	if hop := w.works("box").Hops()[0]; !strings.Contains(hop.HostKey, "certified") || !strings.Contains(h.Log(), "RSA-CERT") {
		t.Errorf("%+v\n%s", hop, h.Log())
	}
}

func TestRealAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	h, socket := testbed.OpenSSH(t), agentSocket(t)
	agent := exec.Command("ssh-agent", "-D", "-a", socket)
	check(t, agent.Start())
	t.Cleanup(func() {
		_ = agent.Process.Kill()
		_ = agent.Wait()
	})
	keygen(t, "-t", "rsa", "-N", "", "-f", w.path("locked"))
	h.Root(t, "echo '"+w.read("locked.pub")+"' >>/etc/ssh/authorized_keys")
	var paths []string
	for i := range 8 {
		paths = append(paths, w.newKey(fmt.Sprint("unrelated", i)).path)
	}
	eventually(t, "the agent has the keys", func() bool {
		add := exec.Command("ssh-add", append(paths, w.path("locked"))...)
		add.Env = append(os.Environ(), "SSH_AUTH_SOCK="+socket)
		return add.Run() == nil
	})
	keygen(t, "-p", "-N", "secret", "-f", w.path("locked"))
	w.loadBox(h.Port)

	for _, path := range []string{h.KeyFile, w.path("locked"), w.path("locked.pub")} {
		for _, only := range []string{"yes", "no"} {
			w.restart(Options{})
			w.sshConfig("IdentityAgent %s\nIdentityFile %s\nIdentitiesOnly %s\n", socket, path, only)
			w.works("box")
		}
	}
	if strings.Contains(h.Log(), "Failed publickey") {
		t.Errorf("another key went first:\n%s", h.Log())
	}
	w.restart(Options{})
	w.sshConfig("IdentityAgent %s\n", socket)
	wantFailure(t, w.failure("box"), PhaseLogin, "Too many authentication failures", "offered ssh-agent (", "offered first")
}

func TestRealDropbear(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	h := testbed.Dropbear(t)
	w.load("%sservers: behind: %s", aliases(20, h.Entry("")), h.Entry(`jump: "h0"`))
	w.connectAll() // Dropbear takes five pending logins from one address
	if crowd(t, w.works("behind"), func(channel *Channel) { wantEcho(t, channel) }); t.Failed() {
		t.Log(h.Log())
	}
}

func TestRealMaxStartups(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bastion, inner := testbed.OpenSSH(t, "MaxStartups 3:100:3"), testbed.OpenSSH(t, "MaxStartups 3:100:3")
	w.sshConfig("%s", hostBlock("gate", bastion, ""))
	w.load("limits: connectSeconds: 30\n%s", aliases(40, inner.Entry(`jump: "gate"`)))
	w.connectAll()
	for name := range w.reg.Servers {
		w.works(name)
	}
	if logins(bastion) != 1 || logins(inner) != 40 || strings.Contains(bastion.Log(), "MaxStartups") {
		t.Errorf("%d logins to the bastion and %d behind it:\n%s", logins(bastion), logins(inner), bastion.Log())
	}
}

func TestRealFrozenLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	h := testbed.OpenSSH(t)
	relay := testbed.NewRelay(t, h.Port, 0)
	w.restart(Options{KeepAlive: 100 * time.Millisecond})
	w.load("limits: connectSeconds: 2\nservers: box: %s", h.Via(relay).Entry(""))
	conn := w.works("box")
	channel := must(conn.Open(t.Context()))
	check(t, start(channel, "sleep 600"))
	time.Sleep(4 * time.Second) // a silent command is not a dead link
	check(t, conn.Err())
	if relay.Freeze(); !ends(conn) || !strings.Contains(conn.Err().Error(), "keepalive: no answer within 2s") {
		t.Fatalf("got %v", conn.Err())
	}
	_, _ = io.ReadAll(channel)
	w.works("box")
}

func TestRealMaxSessions(t *testing.T) {
	t.Parallel()
	for limit, ordinary := range map[int]int{1: 1, 2: 2, 10: 9} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			h := testbed.OpenSSH(t, fmt.Sprint("MaxSessions ", limit))
			w.load("servers: box: %s", h.Entry(""))
			conn := w.works("box")
			if crowd(t, conn, func(channel *Channel) { wantEcho(t, channel) }); logins(h) != 1 {
				t.Errorf("%d logins", logins(h))
			}
			held := fill(t, conn, ordinary)
			for _, channel := range held {
				check(t, start(channel, "sleep 600"))
			}
			wantEcho(t, must(conn.OpenControl(t.Context())))

			// sshd counts a closed channel for as long as its command runs.
			for _, channel := range held {
				channel.Close()
			}
			wantEcho(t, must(conn.Open(t.Context())))
		})
	}
}
