package simhost

import (
	"bytes"
	"errors"
	"slices"

	"golang.org/x/crypto/ssh"
)

// keyID is where a login's permissions carry its certificate's key id.
const keyID = "key-id"

// TrustOnly lets in the holders of a CA's certificates from now on, in place of the authorized key.
func (h *Host) TrustOnly(authority ssh.PublicKey) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.authorized, h.authority = nil, authority
}

// Callers returns the key id of each login by certificate so far, as sshd would log it.
func (h *Host) Callers() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.callers)
}

func (h *Host) authenticate(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	cert, isCert := key.(*ssh.Certificate)
	switch {
	case isCert:
		checker := ssh.CertChecker{IsUserAuthority: func(signer ssh.PublicKey) bool { return is(signer, h.authority) }}
		_, err := checker.Authenticate(conn, cert)
		return &ssh.Permissions{Extensions: map[string]string{keyID: cert.KeyId}}, err
	case is(key, h.authorized):
		return nil, nil
	}
	return nil, errors.New("key not authorized")
}

func is(key, trusted ssh.PublicKey) bool {
	return trusted != nil && bytes.Equal(key.Marshal(), trusted.Marshal())
}

func (h *Host) noteCaller(login *ssh.Permissions) {
	if login != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.callers = append(h.callers, login.Extensions[keyID])
	}
}
