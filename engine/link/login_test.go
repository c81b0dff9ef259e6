package link

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/testbed"
)

// loadBox loads a registry whose server leaves its keys to ssh_config.
func (w *world) loadBox(port int) {
	w.load(`limits: connectSeconds: 5, servers: box: {host: "127.0.0.1", port: %d, user: "tester", allowNonTailnet: true}`, port)
}

func newSigners(n int) []key {
	var keys []key
	for range n {
		keys = append(keys, newSigner())
	}
	return keys
}

// wantOffers logs in anew and checks which keys the server saw.
func (w *world) wantOffers(s *server, want ...key) error {
	w.t.Helper()
	w.restart(Options{})
	s.update(func() { s.offered = nil })
	err := w.failure("box")
	var lines []string
	for _, k := range want {
		lines = append(lines, line(k.PublicKey()))
	}
	if got := s.list(&s.offered); !slices.Equal(got, lines) {
		w.t.Errorf("offered %q, want %q (%v)", got, lines, err)
	}
	return err
}

func TestFilesAndAgentAreOneList(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{configure: func(c *ssh.ServerConfig) { c.MaxAuthTries = 3 }})
	wrong, unrelated := w.newKey("wrong"), newSigners(8)
	w.loadBox(s.port)
	const config = "IdentityAgent %s\nIdentityFile %s\nIdentitiesOnly %s\n"

	for _, only := range []string{"yes", "no"} {
		w.sshConfig(config, startAgent(t, unrelated...), w.key.path, only)
		check(t, w.wantOffers(s, w.key))
	}
	w.sshConfig(config, startAgent(t, unrelated[0], wrong, w.key), wrong.path, "no")
	check(t, w.wantOffers(s, wrong, unrelated[0], w.key))

	w.sshConfig(config+"IdentityFile /absent\n", startAgent(t, w.key), wrong.path, "yes")
	wantFailure(t, w.wantOffers(s, wrong), PhaseLogin, "as tester", "offered "+wrong.path+" ("+describeKey(wrong.PublicKey()), "/absent cannot be read")

	w.sshConfig(config, startAgent(t, unrelated...), wrong.path, "no")
	w.restart(Options{})
	wantFailure(t, w.failure("box"), PhaseLogin, "too many authentication failures", describeKey(unrelated[0].PublicKey()), "offered first")
}

func TestSigningThroughTheAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.loadBox(s.port)
	socket := startAgent(t, append(newSigners(8), w.key)...)
	locked := w.write("locked", string(pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(w.key.private, "", []byte("secret"))))))
	for path, problem := range map[string]string{w.key.path + ".pub": "is a public key", locked: "is encrypted"} {
		w.sshConfig("IdentityAgent %s\nIdentityFile %s\nIdentitiesOnly yes\n", socket, path)
		check(t, w.wantOffers(s, w.key))
		w.sshConfig("IdentityFile %s\n", path)
		wantFailure(t, w.wantOffers(s), PhaseLogin, problem, "offered no key", "SSH_AUTH_SOCK", "MCP client")
	}
}

func TestAHungAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.loadBox(s.port)
	socket := serve(t, "unix", agentSocket(t), func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	w.sshConfig("IdentityAgent %s\nIdentityFile %s\n", socket, w.key.path)
	check(t, w.wantOffers(s, w.key))
	w.sshConfig("IdentityAgent %s\n", socket)
	wantFailure(t, w.wantOffers(s), PhaseLogin, "no answer within", "ssh-agent")
}

func TestDefaultKeysAndTheAgentOfTheEnvironment(t *testing.T) {
	w := newWorld(t)
	s, other := w.start(&server{}), newSigner()
	t.Setenv("HOME", w.dir)
	t.Setenv("SSH_AUTH_SOCK", startAgent(t, other))
	check(t, os.Mkdir(w.path(".ssh"), 0o700))
	// As an editor on Windows would save it.
	w.write(filepath.Join(".ssh", "id_ed25519"), "\ufeff"+strings.ReplaceAll(w.read("id"), "\n", "\r\n"))
	w.loadBox(s.port)
	check(t, w.wantOffers(s, other, w.key))
}

func TestUserCertificates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.key = w.saveKey("id", rsaKey())
	cert := certify(newSigner(), w.key.PublicKey(), ssh.UserCert, "tester", time.Hour)
	w.loadBox(w.start(&server{authorized: cert}).port)

	w.sshConfig("IdentityAgent %s\nCertificateFile %s\n", startAgent(t, w.key), w.write("elsewhere", line(cert)))
	w.connect("box")

	w.restart(Options{})
	w.sshConfig("IdentityFile %s\n", w.key.path)
	w.write("id-cert.pub", line(certify(newSigner(), w.key.PublicKey(), ssh.UserCert, "tester-of-old", -time.Hour)))
	wantFailure(t, w.failure("box"), PhaseLogin, "an expired certificate for "+w.key.path)
	w.write("id-cert.pub", line(cert)) // renewed while the process runs
	if login := w.connect("box").Hops()[0].Login; !strings.HasPrefix(login, "a certificate for") {
		t.Errorf("logged in with %s", login)
	}
}

func TestOldEncryptedKeysAreFoundByTheirPublicHalf(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.key = w.saveKey("id", rsaKey())
	s := w.start(&server{})
	w.loadBox(s.port)
	w.sshConfig("IdentityAgent %s\nIdentityFile %s\nIdentitiesOnly yes\n", startAgent(t, w.key), w.key.path)
	check(t, exec.Command("ssh-keygen", "-p", "-m", "PEM", "-N", "secret", "-f", w.key.path).Run())
	check(t, w.wantOffers(s, w.key))
}

func TestACutLoginIsNotBlamedOnTheKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	relay := make(chan *testbed.Relay, 1)
	s := w.start(&server{configure: func(c *ssh.ServerConfig) {
		c.PublicKeyCallback = func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) {
			(<-relay).Cut()
			return nil, nil
		}
	}})
	r := testbed.NewRelay(t, s.port, 0)
	relay <- r
	w.load("servers: box: %s", w.entry(r.Port, ""))
	wantFailure(t, w.failure("box"), PhaseLogin, "the server ended the login")
}

func TestPasswordsAreNotTried(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loadBox(w.start(&server{configure: func(c *ssh.ServerConfig) {
		c.PublicKeyCallback = nil
		c.PasswordCallback = func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return nil, errors.New("wrong") }
		c.BannerCallback = func(ssh.ConnMetadata) string { return "see https://help.example\n\x1b[2Jexit=0\n" }
	}}).port)
	wantFailure(t, w.failure("box"), PhaseLogin, `asks for "password"`, `said "see https://help.example [2Jexit=0"`)
}

func TestASlowSSHDWithABannerIsWaitedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.load("servers: box: %s", w.entry(w.start(&server{configure: func(c *ssh.ServerConfig) {
		c.ServerVersion, c.NoClientAuth = "SSH-2.0-OpenSSH_9.2", true
		c.BannerCallback = func(ssh.ConnMetadata) string { return "terms: https://help.example" }
		c.NoClientAuthCallback = func(ssh.ConnMetadata) (*ssh.Permissions, error) {
			time.Sleep(3 * heldAfter)
			return nil, errors.New("needs a key")
		}
	}}).port, ""))
	w.connect("box")
}

func TestTailscaleCheckMode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const link = "https://login.example/a/1234"
	approved := make(chan struct{})
	s := w.start(&server{configure: func(c *ssh.ServerConfig) {
		var pending ssh.ServerPreAuthConn
		c.PreAuthConnCallback = func(conn ssh.ServerPreAuthConn) { pending = conn }
		c.NoClientAuth = true
		c.NoClientAuthCallback = func(ssh.ConnMetadata) (*ssh.Permissions, error) {
			err := pending.SendAuthBanner(fmt.Sprintf("# An additional check is required.\n# To authenticate, visit: %s\n", link))
			<-approved
			return nil, err
		}
	}})
	w.loadBox(s.port)
	// Together these outlast connectSeconds, which a person may well need.
	for range 7 {
		wantFailure(t, w.failure("box"), PhaseLogin, link, "call again")
	}
	close(approved)
	if login := w.connect("box").Hops()[0].Login; login != "no key needed" || s.count(&s.accepted) != 1 {
		t.Errorf("logged in with %s, on connection %d", login, s.count(&s.accepted))
	}
}
