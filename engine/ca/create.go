package ca

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"

	"postern/engine/draft"
)

// FileName is the usual name of the CA's key. The policy and localfs both know it for key material.
const FileName = "ssh_ca.key"

const comment = "postern-ca"

// Create writes a new Ed25519 key to path, for its owner alone, and the public half to path.pub. If either exists,
// nothing changes and the error wraps fs.ErrExist.
func Create(path string) (ssh.PublicKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, comment)
	if err != nil {
		return nil, err
	}
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		return nil, err
	}
	if err := draft.Create(path, pem.EncodeToMemory(block), 0o600); err != nil {
		return nil, err
	}
	if err := draft.Create(path+".pub", []byte(line(key)+"\n"), 0o644); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return key, nil
}

func line(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) + " " + comment
}

// Instructions are the lines by which hosts trust the CA whose key is at path, and a registry uses it.
func Instructions(path string, key ssh.PublicKey) string {
	return fmt.Sprintf(`On each host, trust it for one account with this line in that account's ~/.ssh/authorized_keys:

    cert-authority %[1]s

Or trust it for every account, root included. Add this line to /etc/ssh/postern_ca.pub:

    %[1]s

then this one to /etc/ssh/sshd_config, above any Match block, and reload sshd:

    TrustedUserCAKeys /etc/ssh/postern_ca.pub

In the registry:

    gateway: ca: key: %[2]q

Then check every host with: postern doctor --ca
`, line(key), path)
}
