package link

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

// newGatewayWorld has a pool that logs in for a caller, and a CA in the file "ca".
func newGatewayWorld(t *testing.T) (*world, key) {
	w := newWorld(t)
	w.restart(Options{Caller: "postern/deployer"})
	return w, w.newKey("ca")
}

// trusting starts a server that takes the CA's certificates, and the world's key too.
func (w *world) trusting(authority key) *server {
	return w.start(&server{configure: func(config *ssh.ServerConfig) {
		plain := config.PublicKeyCallback
		checker := ssh.CertChecker{
			IsUserAuthority: func(signer ssh.PublicKey) bool { return sameKey(signer, authority.PublicKey()) },
			UserKeyFallback: plain,
		}
		config.PublicKeyCallback = func(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			_, _ = plain(conn, key) // which notes it
			return checker.Authenticate(conn, key)
		}
	}})
}

// offers describes what a server has been offered: "key", or a certificate's id, principals and extensions.
func (s *server) offers() string {
	var offers []string
	for _, line := range s.list(&s.offered) {
		key, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(line))
		words := []string{"key"}
		if cert, ok := key.(*ssh.Certificate); ok {
			words = append([]string{cert.KeyId}, cert.ValidPrincipals...)
			for extension := range cert.Extensions {
				words = append(words, extension)
			}
		}
		offers = append(offers, strings.Join(words, " "))
	}
	return strings.Join(slices.Compact(offers), "; ")
}

func TestEachHopGetsItsOwnCertificate(t *testing.T) {
	t.Parallel()
	w, authority := newGatewayWorld(t)
	listed, unlisted, target, router := w.trusting(authority), w.trusting(authority), w.trusting(authority), w.trusting(authority)
	w.load(`gateway: ca: key: "ca", requireTailnet: false, servers: {gate: %s, box: %s, router: %s}`, w.entry(listed.port, ""),
		w.entry(target.port, fmt.Sprintf(`jump: "gate,hop@127.0.0.1:%d"`, unlisted.port)), w.entry(router.port, `jump: "gate", certificate: false`))
	w.connect("box")
	w.connect("router")
	for s, want := range map[*server]string{
		listed: "postern/deployer app permit-port-forwarding", unlisted: "postern/deployer hop permit-port-forwarding",
		target: "postern/deployer app permit-pty", router: "key",
	} {
		if got := s.offers(); got != want {
			t.Errorf("offered %q, want %q", got, want)
		}
	}
}

func TestNoFallBackFromACertificate(t *testing.T) {
	t.Parallel()
	w, _ := newGatewayWorld(t)
	keyOnly, open := w.start(&server{}), w.start(&server{configure: func(config *ssh.ServerConfig) { config.NoClientAuth = true }})
	w.load(`gateway: ca: key: "ca", servers: {box: %s, open: %s}`, w.entry(keyOnly.port, ""), w.entry(open.port, ""))
	wantFailure(t, w.failure("box"), PhaseLogin, "a certificate for postern/deployer from the CA SHA256:", "postern ca", "certificate: false")
	if got := keyOnly.offers(); got != "postern/deployer app permit-pty" {
		t.Errorf("offered %q", got)
	}
	wantFailure(t, w.failure("open"), PhaseLogin, "would not name the caller")
	eventually(t, "the nameless login is closed", func() bool { return open.count(&open.live) == 0 })

	w.restart(Options{}) // the operator's own postern, with the same registry
	w.connect("box")
}

func TestAddingACARetiresLoginsByKey(t *testing.T) {
	t.Parallel()
	w, authority := newGatewayWorld(t)
	s := w.trusting(authority)
	w.load(`servers: box: %s`, w.entry(s.port, ""))
	w.connect("box")
	w.load(`gateway: ca: key: "ca", servers: box: %s`, w.entry(s.port, ""))
	w.connect("box")
	if got := s.offers(); got != "key; postern/deployer app permit-pty" {
		t.Errorf("offered %q", got)
	}
}

func TestTheCAsKey(t *testing.T) {
	t.Parallel()
	w, authority := newGatewayWorld(t)
	s := w.trusting(authority)
	check(t, os.Chmod(w.saveKey("loose", authority).path, 0o644))
	for settings, want := range map[string]string{
		fmt.Sprintf(`key: "ca.pub", agent: %q`, startAgent(t, w.key, authority)): "",
		fmt.Sprintf(`key: "ca.pub", agent: %q`, startAgent(t, w.key)):            "is not in ssh-agent",
		`key: "ca.pub", agent: "missing"`:                                        "no ssh-agent answers",
		`key: "missing"`:                                                         "cannot be read",
		`key: "loose"`:                                                           "chmod 600",
	} {
		w.load(`gateway: ca: {%s}, servers: box: %s`, settings, w.entry(s.port, ""))
		if want == "" {
			w.connect("box")
			continue
		}
		err := w.failure("box")
		wantFailure(t, err, PhaseLogin, want, "gateway.ca")
		if strings.Contains(err.Error(), w.dir) {
			t.Errorf("%q shows a path", err)
		}
	}
}
