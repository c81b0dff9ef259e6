package simhost

import (
	"bytes"
	"errors"
	"slices"

	"golang.org/x/crypto/ssh"
)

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
		return nil, err
	case is(key, h.authorized):
		return nil, nil
	}
	return nil, errors.New("key not authorized")
}

func is(key, trusted ssh.PublicKey) bool {
	return trusted != nil && bytes.Equal(key.Marshal(), trusted.Marshal())
}

// noteCaller runs before the client is told that it is in, so a client that has logged in is always among the Callers.
func (h *Host) noteCaller(_ ssh.ConnMetadata, key ssh.PublicKey, login *ssh.Permissions, _ string) (*ssh.Permissions, error) {
	if cert, isCert := key.(*ssh.Certificate); isCert {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.callers = append(h.callers, cert.KeyId)
	}
	return login, nil
}
