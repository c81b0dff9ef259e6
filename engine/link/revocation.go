package link

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

// checkRevocation refuses a revoked key or certificate, and whatever a revoked
// authority has signed. It outranks a pin.
func (t *trust) checkRevocation(ctx context.Context, shown ssh.PublicKey) error {
	revoked := t.everyLine(markerRevoked)
	if path := t.hop.RevokedHostKeys; path != "" {
		list, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("reading RevokedHostKeys: %w", err)
		}
		if bytes.HasPrefix(list, []byte("SSHKRL\n")) {
			if err := checkKRL(ctx, path, shown); err != nil {
				return err
			}
			list = nil
		}
		for i, line := range bytes.Split(list, []byte("\n")) {
			if key, _, _, _, err := ssh.ParseAuthorizedKey(line); err == nil {
				revoked = append(revoked, knownKey{key: key, file: path, line: i + 1})
			}
		}
	}
	involved := []ssh.PublicKey{shown}
	if cert, ok := shown.(*ssh.Certificate); ok {
		involved = append(involved, cert.Key, cert.SignatureKey)
	}
	for _, key := range involved {
		if k, ok := holding(revoked, key); ok {
			return fmt.Errorf("%s is revoked at %s", describeKey(key), k.place())
		}
	}
	return nil
}

// checkKRL leaves OpenSSH's binary revocation list to OpenSSH.
func checkKRL(ctx context.Context, path string, key ssh.PublicKey) error {
	dir, err := os.MkdirTemp("", "postern-krl-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	keyFile := filepath.Join(dir, "host.pub")
	if err := os.WriteFile(keyFile, ssh.MarshalAuthorizedKey(key), 0o600); err != nil {
		return err
	}
	output, err := exec.CommandContext(ctx, "ssh-keygen", "-Q", "-f", path, keyFile).CombinedOutput()
	switch {
	case bytes.Contains(output, []byte("REVOKED")):
		return fmt.Errorf("%s is revoked in %s", describeKey(key), path)
	case err != nil:
		return fmt.Errorf("ssh-keygen cannot check %s against %s (%w): %s", describeKey(key), path, err, oneLine(string(output)))
	}
	return nil
}
