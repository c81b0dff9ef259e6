package ca

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/identity"
)

func newAuthority(t *testing.T) (path string, signer ssh.Signer) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "new", FileName)
	if _, err := Create(path); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	signer, err := ssh.ParsePrivateKey(data)
	if err != nil {
		t.Fatal(err)
	}
	return path, signer
}

func TestCreateIsPrivateAndReplacesNothing(t *testing.T) {
	path, _ := newAuthority(t)
	before, _ := os.ReadFile(path)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the key's mode is %v", info.Mode())
	}
	_, err := Create(path)
	if after, _ := os.ReadFile(path); !errors.Is(err, fs.ErrExist) || string(after) != string(before) {
		t.Errorf("a second Create gave %v", err)
	}
	// The public half alone may stand for a key that is in ssh-agent.
	os.Remove(path)
	_, err = Create(path)
	if _, made := os.Stat(path); !errors.Is(err, fs.ErrExist) || made == nil {
		t.Errorf("Create beside a public key gave %v, and a stat %v", err, made)
	}
}

func TestCertificateGrantsOneAccountForMinutes(t *testing.T) {
	_, authority := newAuthority(t)
	now := time.Now()
	for jump, extension := range map[bool]string{false: "permit-pty", true: "permit-port-forwarding"} {
		cert, key, err := Issue(authority, Grant{KeyID: "postern/a", Account: "app", Jump: jump, Validity: 5 * time.Minute}, now)
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(maps.Keys(cert.Extensions)); !slices.Equal(got, []string{extension}) || string(cert.Key.Marshal()) != string(key.PublicKey().Marshal()) {
			t.Errorf("jump %v: extensions %q, key %v", jump, got, cert.Key)
		}
		for _, c := range []struct {
			account string
			skew    time.Duration
			valid   bool
		}{{"app", -4 * time.Minute, true}, {"app", 4 * time.Minute, true}, {"app", 6 * time.Minute, false}, {"app", -6 * time.Minute, false}, {"root", 0, false}} {
			checker := ssh.CertChecker{Clock: func() time.Time { return now.Add(c.skew) }}
			if err := checker.CheckCert(c.account, cert); (err == nil) != c.valid {
				t.Errorf("%+v: %v", c, err)
			}
		}
	}
}

func TestKeyIDIsOneShortWordForEachSubject(t *testing.T) {
	if got := KeyID(identity.User{Name: "Deployer", Email: "deployer@example.com", Subject: "auth0|42"}); got != "postern/deployer@example.com/auth0%7C42" {
		t.Error(got)
	}
	long := strings.Repeat("é", 300)
	word, seen := regexp.MustCompile(`^[\w@.:+%/=-]{1,230}$`), map[string]bool{}
	for _, user := range [][2]string{
		{"token", "token"}, {"a/b", "c"}, {"a", "b/c"}, {"a", "b%2Fc"}, {long, long + "1"}, {long, long + "2"},
		{"x (serial 1) CA\nAccepted publickey for root", "$(id) `id` \x00\x1b[2J"},
	} {
		id := KeyID(identity.User{Name: user[0], Subject: user[1]})
		if !word.MatchString(id) || seen[id] {
			t.Errorf("%q gives %q", user, id)
		}
		seen[id] = true
	}
}
