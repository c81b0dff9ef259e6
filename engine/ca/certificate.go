// Package ca is the gateway's SSH certificate authority. It creates the CA's key, and certifies the short-lived keys
// with which each caller logs in, so that a host's own log says who acted.
package ca

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/identity"
)

// Grant is what one certificate is good for.
type Grant struct {
	KeyID   string // see KeyID
	Account string // its only principal
	Jump    bool   // it opens tunnels and no terminal, rather than the reverse
	// Validity counts both ways from the time of signing, since a host's clock may be slow as well as fast.
	Validity time.Duration
}

// Issue makes a key, which exists only in the signer that it returns, and certifies it.
func Issue(authority ssh.Signer, grant Grant, now time.Time) (*ssh.Certificate, ssh.Signer, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	key, err := ssh.NewSignerFromKey(private)
	if err != nil {
		return nil, nil, err
	}
	extension := "permit-pty"
	if grant.Jump {
		extension = "permit-port-forwarding"
	}
	var serial [8]byte
	rand.Read(serial[:])
	cert := &ssh.Certificate{
		Key: key.PublicKey(), CertType: ssh.UserCert, Serial: binary.BigEndian.Uint64(serial[:]),
		KeyId: grant.KeyID, ValidPrincipals: []string{grant.Account},
		ValidAfter: uint64(now.Add(-grant.Validity).Unix()), ValidBefore: uint64(now.Add(grant.Validity).Unix()),
		Permissions: ssh.Permissions{Extensions: map[string]string{extension: ""}},
	}
	if err := cert.SignCert(rand.Reader, authority); err != nil {
		return nil, nil, err
	}
	return cert, key, nil
}

// These keep a whole login within the 500 bytes at which sshd cuts a line for syslog.
const longestName, longestSubject = 80, 140

// KeyID names a caller in sshd's log, as postern/NAME/SUBJECT. It is one word that a shell and a log parser take for
// text, and no two subjects share one.
func KeyID(user identity.User) string {
	name, subject := cmp.Or(user.Email, user.Name), user.Subject
	if name == "" || name == subject || user.Static {
		return "postern/" + word(subject, longestSubject)
	}
	return "postern/" + word(name, longestName) + "/" + word(subject, longestSubject)
}

// word escapes text as a URL does. If that is too long, its end gives way to a digest.
func word(text string, longest int) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte("@._:+-", b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	if out.Len() <= longest {
		return out.String()
	}
	sum := sha256.Sum256([]byte(text))
	digest := fmt.Sprintf("=%x", sum[:16])
	return out.String()[:longest-len(digest)] + digest
}
