package link

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"postern/engine/gate"
	"postern/engine/registry"
)

// TestMain keeps the tests away from the user's keys, agent and proxy.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "postern-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("HOME", home)
	for _, name := range []string{"SSH_AUTH_SOCK", "SHELL", proxyVariable} {
		os.Unsetenv(name)
	}
	// Most of these tests wait for a timer, so the default of one to a core is too few.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFailure checks an error's phase and wording.
func wantFailure(t *testing.T, err error, phase Phase, parts ...string) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.Phase != phase {
		t.Fatalf("got %v, want a failure in phase %q", err, phase)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// recorder is a Network that notes what is asked of it. It knows only the names
// that it is given, and dials nothing but loopback.
type recorder struct {
	names map[string][]string
	as    map[string]string // addresses that lead to loopback instead

	mu     sync.Mutex
	events []string
	log    bytes.Buffer
}

func (r *recorder) note(event string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

func (r *recorder) seen() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

func (r *recorder) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(data)
}

func (r *recorder) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *recorder) LookupNetIP(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
	r.note("lookup " + host)
	for _, addr := range r.names[host] {
		addrs = append(addrs, netip.MustParseAddr(addr))
	}
	if _, answered := r.names[host]; addrs == nil {
		err = &net.DNSError{Name: host, Err: "no such host", IsNotFound: answered}
	}
	return addrs, err
}

func (r *recorder) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	r.note("dial " + address)
	if standIn, ok := r.as[address]; ok {
		address = standIn
	}
	if !netip.MustParseAddrPort(address).Addr().IsLoopback() {
		return nil, errors.New("no route to host")
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// world is a scratch folder with a key, an ssh_config, a registry and a pool.
type world struct {
	*recorder
	t    *testing.T
	dir  string
	key  key
	pool *Pool
	reg  *registry.Registry
	gate *gate.Gate
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, dir: t.TempDir(), recorder: &recorder{}}
	w.key = w.newKey("id")
	w.write("ssh_config", "")
	w.restart(Options{})
	return w
}

// restart replaces the pool, as a new process would.
func (w *world) restart(o Options) {
	o.Network, o.Log = w.recorder, slog.New(slog.NewTextHandler(w.recorder, nil))
	w.pool = NewPool(o)
	w.t.Cleanup(w.pool.Close)
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, text string) string {
	check(w.t, os.WriteFile(w.path(name), []byte(text), 0o700))
	return w.path(name)
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

func (w *world) sshConfig(format string, args ...any) {
	if _, err := exec.LookPath("ssh"); err != nil {
		w.t.Skip("OpenSSH's client is not installed")
	}
	w.write("ssh_config", fmt.Sprintf(format, args...))
}

// load loads a registry with the given body.
func (w *world) load(format string, args ...any) {
	w.t.Helper()
	head := fmt.Sprintf("sshConfig: %q\nknownHosts: %q\n", w.path("ssh_config"), w.path("known_hosts"))
	var err error
	w.reg, err = registry.Load(w.write("registry.cue", head+fmt.Sprintf(format, args...)))
	check(w.t, err)
	w.gate, err = gate.Load(w.reg)
	check(w.t, err)
}

// entry is the registry entry of a loopback port, logged in to with the world's key.
func (w *world) entry(port int, fields string) string {
	return fmt.Sprintf(`{host: "127.0.0.1", port: %d, user: "app", identityFile: %q, allowNonTailnet: true, %s}`, port, w.key.path, fields)
}

func (w *world) permit(name string) *gate.Permit {
	ruling := must(w.gate.Judge(w.t.Context(), gate.Call{Tool: "inspect", Command: gate.Command{Script: "true"}}, must(w.reg.Select(name, nil))))
	if ruling.Decisions[0].Permit == nil {
		panic(fmt.Sprint("no permit: ", ruling.Decisions[0].Reasons))
	}
	return ruling.Decisions[0].Permit
}

func (w *world) get(name string) (*Conn, error) { return w.pool.Get(w.t.Context(), w.permit(name)) }

// failure is the error of connecting to a server.
func (w *world) failure(name string) error {
	_, err := w.get(name)
	return err
}

// connect also shows that a channel opens.
func (w *world) connect(name string) *Conn {
	w.t.Helper()
	conn, err := w.get(name)
	check(w.t, err)
	channel, err := conn.Open(w.t.Context())
	check(w.t, err)
	channel.Close()
	return conn
}

// connectAll connects to every server at once.
func (w *world) connectAll() {
	var group sync.WaitGroup
	for name := range w.reg.Servers {
		permit := w.permit(name)
		group.Go(func() {
			if _, err := w.pool.Get(w.t.Context(), permit); err != nil {
				w.t.Error(err)
			}
		})
	}
	group.Wait()
}

// aliases is the CUE for n servers with the same entry.
func aliases(n int, entry string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "servers: \"h%d\": %s\n", i, entry)
	}
	return text.String()
}

// proxyScript writes a proxy command that notes its arguments and connects to
// the loopback port in the second.
func (w *world) proxyScript() string {
	return w.write("proxy", fmt.Sprintf(`#!/usr/bin/env bash
echo $$ >%[1]s.pid; printf '%%s\n' "$@" >%[1]s.args
exec 3<>"/dev/tcp/127.0.0.1/$2"; cat <&3 & exec cat >&3
`, w.path("proxy")))
}

type key struct {
	ssh.Signer
	private crypto.PrivateKey
	path    string
}

func newSigner() key {
	_, private, _ := ed25519.GenerateKey(nil)
	return keyOf(private)
}

func keyOf(private crypto.PrivateKey) key {
	return key{Signer: must(ssh.NewSignerFromKey(private)), private: private}
}

func (w *world) newKey(name string) key { return w.saveKey(name, newSigner()) }

func (w *world) saveKey(name string, k key) key {
	k.path = w.write(name, string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(k.private, "")))))
	w.write(name+".pub", line(k.PublicKey()))
	return k
}

func line(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

func certify(authority ssh.Signer, key ssh.PublicKey, kind uint32, principal string, validFor time.Duration) *ssh.Certificate {
	cert := &ssh.Certificate{Key: key, CertType: kind, ValidPrincipals: []string{principal}, ValidBefore: uint64(time.Now().Add(validFor).Unix())}
	if err := cert.SignCert(rand.Reader, authority); err != nil {
		panic(err)
	}
	return cert
}

// serve handles each connection to a new listener until the test ends.
func serve(t *testing.T, network, address string, handle func(net.Conn)) net.Addr {
	listener, err := net.Listen(network, address)
	if err != nil && strings.HasPrefix(address, "[") {
		t.Skip("no IPv6 loopback")
	}
	check(t, err)
	context.AfterFunc(t.Context(), func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { conn.Close() })
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr()
}

func servePort(t *testing.T, handle func(net.Conn)) int {
	return serve(t, "tcp", "127.0.0.1:0", handle).(*net.TCPAddr).Port
}

// agentSocket returns a path that is short enough for a socket.
func agentSocket(t *testing.T) string {
	dir := must(os.MkdirTemp("", "agent")) //nolint:usetesting
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

// startAgent returns the socket of an agent that holds the keys.
func startAgent(t *testing.T, keys ...key) string {
	ring := agent.NewKeyring()
	for _, k := range keys {
		check(t, ring.Add(agent.AddedKey{PrivateKey: k.private}))
	}
	return serve(t, "unix", agentSocket(t), func(conn net.Conn) { _ = agent.ServeAgent(ring, conn) }).String()
}

// splice joins a stream to a loopback port, whatever host was asked for.
func splice(stream io.ReadWriteCloser, port int) {
	defer stream.Close()
	far, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, stream)
		far.Close()
	}()
	_, _ = io.Copy(stream, far)
}

// startSocks returns the port of a SOCKS5 server that notes the names asked for.
func (w *world) startSocks() int {
	return servePort(w.t, func(conn net.Conn) {
		read := func(n int) []byte {
			data := make([]byte, n)
			_, _ = io.ReadFull(conn, data)
			return data
		}
		read(int(read(2)[1]))
		_, _ = conn.Write([]byte{5, 0})
		if read(4)[3] != 3 { // only names are served
			return
		}
		w.note("socks " + string(read(int(read(1)[0]))))
		port := read(2)
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		splice(conn, int(port[0])<<8|int(port[1]))
	})
}

func (w *world) exists(name string) bool {
	_, err := os.Stat(w.path(name))
	return err == nil
}
