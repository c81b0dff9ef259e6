package link

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"
)

var rsaKey = sync.OnceValue(func() key { return keyOf(must(rsa.GenerateKey(rand.Reader, 2048))) })

func ecdsaKey() key { return keyOf(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))) }

func sha1Only(k key) ssh.Signer {
	return must(ssh.NewSignerWithAlgorithms(k.Signer.(ssh.AlgorithmSigner), []string{ssh.KeyAlgoRSA}))
}

// wantTrust connects anew with the given known_hosts, which must stay as it is.
// A refusal must come before any key is offered.
func (w *world) wantTrust(s *server, name, knownHosts, refusal string) {
	w.t.Helper()
	w.restart(Options{})
	w.write("known_hosts", knownHosts)
	offers := len(s.list(&s.offered))
	err := w.failure(name)
	if refusal != "" {
		if wantFailure(w.t, err, PhaseHostKey, refusal); len(s.list(&s.offered)) != offers {
			w.t.Error("a key was offered to an untrusted host")
		}
	} else if err != nil {
		w.t.Errorf("with %q: %v", knownHosts, err)
	}
	if got := w.read("known_hosts"); got != knownHosts {
		w.t.Errorf("%q became %q", knownHosts, got)
	}
}

func TestKnownHosts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	second := ecdsaKey()
	s := w.start(&server{hostKeys: []ssh.Signer{newSigner(), second.Signer, rsaKey().Signer}})
	w.load("servers: box: %s", w.entry(s.port, ""))
	fill := strings.NewReplacer("HOST", s.name(), "HASHED", xknownhosts.HashHostname(s.name()), "KEY", line(s.hostKey()),
		"ECDSA", line(second.PublicKey()), "RSA", line(rsaKey().PublicKey()), "WRONG", line(newSigner().PublicKey()))
	for text, refusal := range map[string]string{
		"HOST KEY":                           "",
		"other,HOST\tKEY a comment\r\n":      "",
		"HASHED KEY\n":                       "",
		"HOST ECDSA\n":                       "",
		"HOST RSA\n":                         "",
		"127.0.0.1 KEY\n":                    "",
		"[127.0.0.?]:* KEY\n":                "",
		"HOST WRONG\nHOST KEY\n":             "",
		"HOST KEY\n@revoked * WRONG\n":       "",
		"x\n|1|?\n@odd\nHOST a b\n HOST KEY": "",
		"HOST WRONG":                         "has changed",
		"\ufeffHOST WRONG\r\n":               "known_hosts:1 has",
		"bad line\nHASHED WRONG\n":           "ssh-keygen -f",
		"HOST WRONG\n127.0.0.1 KEY\n":        "has changed",
		"HOST WRONG\n*,!HOST KEY\n#HOST KEY": "has changed",
		"HOST ssh-ed25519 AAAAC3\n":          "is damaged",
		"HOST KEY\n@revoked * KEY\n":         "is revoked at",
		"@revoked HOST KEY\n":                "is revoked at",
		"@cert-authority * KEY\n":            "expects a certificate",
		"\xff\xfeh\x00o\x00s\x00t\x00\n\x00": "UTF-16",
	} {
		w.wantTrust(s, "box", fill.Replace(text), refusal)
	}
}

func TestAKeyOfAnotherTypeIsAChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.load("servers: box: %s", w.entry(s.port, ""))
	w.sshConfig("StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n")
	w.wantTrust(s, "box", s.name()+" "+line(ecdsaKey().PublicKey()), "has changed")
}

func TestFirstUse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.load("%s", aliases(8, w.entry(s.port, "")))
	before := "other " + line(newSigner().PublicKey()) // with no newline
	w.write("known_hosts", before)
	w.connectAll()
	if got, want := w.read("known_hosts"), before+"\n"+s.name()+" "+line(s.hostKey())+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if n := strings.Count(w.logged(), ssh.FingerprintSHA256(s.hostKey())); n != 1 {
		t.Errorf("the fingerprint was logged %d times: %s", n, w.logged())
	}

	w.sshConfig("StrictHostKeyChecking yes\n")
	w.wantTrust(s, "h0", "", "StrictHostKeyChecking yes")

	w.sshConfig("HostKeyAlias Crate\nHashKnownHosts yes\n")
	w.connect("h0")
	found, err := exec.Command("ssh-keygen", "-F", "crate", "-f", w.path("known_hosts")).Output()
	if err != nil || !strings.Contains(string(found), "\n|1|") {
		t.Errorf("ssh-keygen -F: %q, %v", found, err)
	}
}

func TestAKeyThatCannotBeRecordedIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check(t, os.Symlink(w.path("absent/file"), w.path("known_hosts")))
	w.load("servers: box: %s", w.entry(w.start(&server{}).port, ""))
	wantFailure(t, w.failure("box"), PhaseHostKey, "cannot record", "writable folder")
}

func TestALockedKnownHostsCannotHoldACall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.load("limits: connectSeconds: 5\nservers: box: %s", w.entry(s.port, ""))
	unlock := must(lockedfile.MutexAt(w.path("known_hosts.lock")).Lock())
	wantFailure(t, w.failure("box"), PhaseHostKey, "no answer within 5s", "lock")
	unlock()
	eventually(t, "a call gets through", func() bool { return w.failure("box") == nil })
}

// Separate knownHosts values share nothing but the file, like processes.
func TestOneOfRacingRecordersWins(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var group sync.WaitGroup
	var recorded atomic.Int32
	for i := range 40 {
		group.Go(func() {
			if must(new(knownHosts).record(w.path("new/known_hosts"), fmt.Sprint("h", i%4), newSigner().PublicKey(), false)) == nil {
				recorded.Add(1)
			}
		})
	}
	group.Wait()
	if lines := strings.Count(w.read("new/known_hosts"), "\n"); lines != 4 || recorded.Load() != 4 {
		t.Errorf("%d lines, %d winners", lines, recorded.Load())
	}
}

func TestPinnedKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{hostKeys: []ssh.Signer{newSigner(), ecdsaKey().Signer, rsaKey().Signer}})
	single, wrong := w.start(&server{}), newSigner().PublicKey()
	pin := func(s *server, key string) string { return w.entry(s.port, fmt.Sprintf("hostKey: %q", key)) }
	w.load("servers: {line: %s, print: %s, wrongLine: %s, wrongPrint: %s, wrongSingle: %s}",
		pin(s, line(rsaKey().PublicKey())+" root@box"), pin(s, ssh.FingerprintSHA256(rsaKey().PublicKey())),
		pin(s, line(wrong)), pin(s, ssh.FingerprintSHA256(wrong)), pin(single, ssh.FingerprintSHA256(wrong)))
	w.wantTrust(s, "line", s.name()+" "+line(wrong), "")
	w.wantTrust(s, "print", "", "")
	w.wantTrust(s, "line", "@revoked * "+line(rsaKey().PublicKey()), "is revoked")
	w.wantTrust(s, "wrongLine", s.name()+" "+line(s.hostKey()), "the registry pins")
	w.wantTrust(s, "wrongPrint", "", "the registry pins")
	w.wantTrust(single, "wrongSingle", "", "the registry pins")
}

func TestHostCertificates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	authority, host := newSigner(), newSigner()
	trusted := "@cert-authority 127.0.0.* " + line(authority.PublicKey()) + "\n@cert-authority * " + line(rsaKey().PublicKey()) + "\n"
	good := certify(authority, host.PublicKey(), ssh.HostCert, "127.0.0.1", time.Hour)
	forged := *good
	forged.Serial++
	cases := []struct {
		cert          *ssh.Certificate
		more, refusal string
	}{
		{good, "", ""},
		{certify(authority, host.PublicKey(), ssh.HostCert, "127.0.*", time.Hour), "", ""},
		{certify(newSigner(), host.PublicKey(), ssh.HostCert, "127.0.0.1", time.Hour), "* " + line(host.PublicKey()), ""},
		{good, "@revoked * " + line(authority.PublicKey()), "is revoked"},
		{good, "@revoked * " + line(host.PublicKey()), "is revoked"},
		{&forged, "", "does not verify"},
		{certify(authority, host.PublicKey(), ssh.HostCert, "other", time.Hour), "", "principal"},
		{certify(authority, host.PublicKey(), ssh.HostCert, "127.0.0.1", -time.Hour), "", "expired"},
		{certify(authority, host.PublicKey(), ssh.UserCert, "127.0.0.1", time.Hour), "", "shows none"},
		{certify(newSigner(), host.PublicKey(), ssh.HostCert, "127.0.0.1", time.Hour), "", "another authority"},
		{certify(sha1Only(rsaKey()), host.PublicKey(), ssh.HostCert, "127.0.0.1", time.Hour), "", "SHA-1"},
	}
	var servers []*server
	body := ""
	for i, c := range cases {
		servers = append(servers, w.start(&server{hostKeys: []ssh.Signer{host, must(ssh.NewCertSigner(c.cert, host))}}))
		body += fmt.Sprintf("servers: h%d: %s\n", i, w.entry(servers[i].port, ""))
	}
	w.load("%s", body)
	for i, c := range cases {
		w.wantTrust(servers[i], fmt.Sprint("h", i), trusted+c.more, c.refusal)
	}
}

func TestRevokedHostKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.load("servers: box: %s", w.entry(s.port, ""))
	known := s.name() + " " + line(s.hostKey())
	w.sshConfig("RevokedHostKeys %s\n", w.path("revoked"))
	w.wantTrust(s, "box", known, "reading RevokedHostKeys")
	for key, refusal := range map[string]string{line(s.hostKey()): "is revoked", line(w.key.PublicKey()): ""} {
		w.write("revoked", key)
		w.wantTrust(s, "box", known, refusal)
		check(t, exec.Command("ssh-keygen", "-k", "-f", w.path("revoked"), w.write("list", key)).Run())
		w.wantTrust(s, "box", known, refusal)
	}
}

func TestNoSHA1(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.key = w.saveKey("rsa", rsaKey())
	quirk := func(configure func(*ssh.ServerConfig)) string {
		return w.entry(w.start(&server{configure: configure}).port, "")
	}
	w.load("servers: {hostKey: %s, kex: %s, mac: %s, userKey: %s, modern: %s}",
		w.entry(w.start(&server{hostKeys: []ssh.Signer{sha1Only(rsaKey())}}).port, ""),
		quirk(func(c *ssh.ServerConfig) { c.KeyExchanges = []string{ssh.InsecureKeyExchangeDH14SHA1} }),
		quirk(func(c *ssh.ServerConfig) { c.Ciphers, c.MACs = []string{ssh.CipherAES128CTR}, []string{ssh.HMACSHA1} }),
		quirk(func(c *ssh.ServerConfig) { c.PublicKeyAuthAlgorithms = []string{ssh.KeyAlgoRSA} }),
		quirk(nil))
	for _, name := range []string{"hostKey", "kex", "mac"} {
		wantFailure(t, w.failure(name), PhaseHandshake, "no SHA-1")
	}
	wantFailure(t, w.failure("userKey"), PhaseLogin)
	w.connect("modern")
}
