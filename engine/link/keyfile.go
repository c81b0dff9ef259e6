package link

import (
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"
)

const maxKeyBytes = 1 << 20

// keyFile is what a private key, public key or certificate file holds.
type keyFile struct {
	public  ssh.PublicKey // nil if the file does not reveal it
	signer  ssh.Signer    // nil if only an agent can sign
	problem string        // why there is no signer
}

func parseKeyFile(data []byte) *keyFile {
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return &keyFile{public: signer.PublicKey(), signer: signer}
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		return &keyFile{public: locked.PublicKey, problem: "is encrypted"}
	}
	if public, _, _, _, err := ssh.ParseAuthorizedKey(data); err == nil {
		return &keyFile{public: public, problem: "is a public key"}
	}
	return &keyFile{problem: fmt.Sprintf("is not a private key that postern can use by itself (%v)", err)}
}

// identityFile is an IdentityFile with what stands beside it.
type identityFile struct {
	keyFile
	path    string
	missing bool
}

func loadIdentity(files *fileCache[*keyFile], path string) identityFile {
	id := identityFile{path: path}
	if file, err := files.load(path, maxKeyBytes, parseKeyFile); err != nil {
		id.problem, id.missing = fmt.Sprintf("cannot be read (%v)", err), true
	} else {
		id.keyFile = *file
	}
	if id.public == nil {
		if file, err := files.load(path+".pub", maxKeyBytes, parseKeyFile); err == nil {
			id.public = file.public
		}
	}
	return id
}

// loadCertificate returns nil if there is no certificate at path.
func loadCertificate(files *fileCache[*keyFile], path string) *ssh.Certificate {
	file, err := files.load(path, maxKeyBytes, parseKeyFile)
	if err != nil {
		return nil
	}
	cert, _ := file.public.(*ssh.Certificate)
	return cert
}
