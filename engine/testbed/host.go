// Package testbed starts the servers that tests and benchmarks dial, all on
// loopback. Sim needs only bash. The real servers, behind the "real" build tag,
// run in disposable containers made from the images that .ci/real-servers builds.
package testbed

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"

	"postern/engine/simhost"
)

// Host is an account on a running SSH server at 127.0.0.1.
type Host struct {
	Port    int
	User    string
	KeyFile string // the private key that logs in
	HostKey ssh.PublicKey

	// Sim is the server behind a host from Sim, and nil for a real one.
	Sim *simhost.Host

	dir    string // holds the keys and a real server's log
	proxy  string // the only way in to a container with a network of its own
	nested bool   //nolint:unused // for real servers: the container lies inside the namespaces that start made
}

// Sim starts an in-process server whose commands run on this machine, as the
// current user, in a scratch home.
func Sim(t testing.TB) *Host {
	t.Helper()
	h, key := newHost(t)
	sim, err := simhost.Start(h.dir, key.PublicKey())
	must(t, err)
	t.Cleanup(sim.Close)
	h.Sim, h.Port, h.HostKey = sim, sim.Port, sim.HostKey
	return h
}

func newHost(t testing.TB) (*Host, ssh.Signer) {
	t.Helper()
	// Not t.TempDir: a shell that is just exiting may still write here.
	dir, err := os.MkdirTemp("", "postern-host-") //nolint:usetesting
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	h := &Host{User: "tester", KeyFile: filepath.Join(dir, "key"), dir: dir}
	key, err := simhost.NewKeyFile(h.KeyFile)
	must(t, err)
	return h, key
}

// As returns the same server under another account.
func (h Host) As(user string) *Host {
	h.User = user
	return &h
}

// Via returns the same account as reached through a relay.
func (h Host) Via(r *Relay) *Host {
	h.Port = r.Port
	return &h
}

// Addr is the address to dial.
func (h *Host) Addr() string { return loopback(h.Port) }

// Entry is the host as a registry server in CUE, with any further fields, such
// as `policy: "full", tier: "dev"`.
func (h *Host) Entry(fields string) string {
	if h.proxy != "" {
		fields = fmt.Sprintf("proxyCommand: %q, %s", h.proxy, fields)
	}
	return fmt.Sprintf(`{host: "127.0.0.1", port: %d, user: %q, identityFile: %q, allowNonTailnet: true, %s}`,
		h.Port, h.User, h.KeyFile, fields)
}

// Registry writes a registry that reads none of the user's SSH files, and
// returns its path. Its known_hosts file stands beside it.
func Registry(t testing.TB, body string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "registry.cue")
	text := fmt.Sprintf("sshConfig: \"none\"\nknownHosts: %q\n%s\n", filepath.Join(dir, "known_hosts"), body)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// FreePort returns a loopback port that nothing listens on. A connection to it stays open until the test ends, so that
// the system gives it to nobody else. A server that asks for it by number, with SO_REUSEADDR, still gets it.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, port := listen(t)
	defer listener.Close()
	near, err := net.Dial("tcp", loopback(port))
	must(t, err)
	t.Cleanup(func() { near.Close() })
	far, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() { far.Close() })
	return port
}

func listen(t testing.TB) (net.Listener, int) {
	t.Helper()
	listener, err := net.Listen("tcp", loopback(0))
	must(t, err)
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
