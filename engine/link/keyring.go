package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/sshconfig"
)

var errNoKeyLeft = errors.New("no key was accepted")

// identity is a key or certificate that can be offered.
type identity struct {
	public ssh.PublicKey
	signer ssh.Signer
	source string
}

func (id identity) String() string {
	text := fmt.Sprintf("%s (%s)", id.source, describeKey(id.public))
	cert, ok := id.public.(*ssh.Certificate)
	switch {
	case !ok:
		return text
	case cert.ValidBefore <= uint64(time.Now().Unix()):
		return "an expired certificate for " + text
	}
	return "a certificate for " + text
}

// keyring offers one hop's keys, from files and the agent, one at a time and
// none twice. It serves a single login.
type keyring struct {
	ctx   context.Context
	files *fileCache[*keyFile]
	hop   *hop
	// certify, if set, gives the only identity that may be offered.
	certify func() (identity, error)

	listed     bool
	hangUp     func() // set once the agent has been asked
	waiting    []identity
	offered    []identity
	notes      []string // why keys were left out or failed
	methods    []string // what the server still takes
	partlyDone bool
}

func (k *keyring) close() {
	if k.hangUp != nil {
		k.hangUp()
	}
}

// next is an ssh.ClientAuthCallback.
func (k *keyring) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	k.methods, k.partlyDone = state.AllowedMethods, len(state.PartialSuccessMethods) > 0
	for slices.Contains(k.methods, "publickey") {
		if len(k.waiting) == 0 {
			if k.hangUp != nil {
				break
			}
			k.list()
			continue
		}
		id := k.waiting[0]
		k.waiting = k.waiting[1:]
		if slices.ContainsFunc(k.offered, func(o identity) bool { return sameKey(o.public, id.public) }) {
			continue
		}
		signer, ok := id.signer.(ssh.AlgorithmSigner)
		algorithms := signatureAlgorithms(bareKey(id.public).Type())
		if !ok || algorithms == nil {
			k.note("%s needs SHA-1, which postern does not use", id)
			continue
		}
		k.offered = append(k.offered, id)
		return ssh.PublicKeys(offer{signer, id, algorithms, k}), nil
	}
	return nil, errNoKeyLeft
}

// offer signs for an identity, whose public part may be a certificate.
type offer struct {
	ssh.AlgorithmSigner
	id         identity
	algorithms []string
	keyring    *keyring
}

func (o offer) PublicKey() ssh.PublicKey { return o.id.public }
func (o offer) Algorithms() []string     { return o.algorithms }

func (o offer) SignWithAlgorithm(rand io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signature, err := o.AlgorithmSigner.SignWithAlgorithm(rand, data, algorithm)
	if err != nil {
		o.keyring.note("the server would take %s, but signing failed (%v)", o.id, err)
	}
	return signature, err
}

func (k *keyring) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(k.notes, note) {
		k.notes = append(k.notes, note)
	}
}

// list queues the identities. Configured keys go first, since sshd allows six
// tries. If they can all sign by themselves, the agent is left alone until a
// second call, after they have failed.
func (k *keyring) list() {
	if k.certify != nil {
		k.listCertificate()
		return
	}
	paths, configured := k.hop.IdentityFiles, k.hop.IdentityFiles != nil
	if !configured {
		paths = sshconfig.DefaultIdentityFiles()
	}
	var files []identityFile
	needAgent := k.listed || !configured
	for _, path := range paths {
		if file := loadIdentity(k.files, path); configured || !file.missing || file.public != nil {
			files = append(files, file)
			needAgent = needAgent || file.signer == nil
		}
	}
	k.listed = true
	var held []identity
	if needAgent {
		ctx, cancel := context.WithCancel(k.ctx)
		k.hangUp = cancel
		var err error
		if held, err = agentKeys(ctx, k.hop.IdentityAgent); err != nil {
			k.note("%v", err)
		}
	}

	var first, last []identity
	for _, file := range files {
		forms, inAgent := k.forms(file, held)
		if configured || inAgent {
			first = append(first, forms...)
		} else {
			last = append(last, forms...) // where ssh puts them
		}
	}
	for _, id := range held {
		first = append(first, k.certified(id, k.hop.CertificateFiles)...)
	}
	if k.hop.IdentitiesOnly {
		held = nil
	}
	k.waiting = slices.Concat(first, held, last)
}

// forms returns the ways to offer a file's key: its certificates, then itself.
func (k *keyring) forms(file identityFile, held []identity) (forms []identity, inAgent bool) {
	id := identity{signer: file.signer, source: file.path}
	if file.public != nil {
		id.public = bareKey(file.public)
	}
	for _, h := range held {
		if !sameKey(bareKey(h.public), id.public) {
			continue
		}
		inAgent = true
		if id.signer == nil {
			id.signer, id.source = h.signer, file.path+" through ssh-agent"
		}
		if !sameKey(h.public, id.public) {
			forms = append(forms, h)
		}
	}
	switch {
	case id.signer != nil:
		beside := strings.TrimSuffix(file.path, ".pub") + "-cert.pub"
		return slices.Concat(k.certified(id, append(slices.Clone(k.hop.CertificateFiles), file.path, beside)), forms, []identity{id}), inAgent
	case file.missing:
		k.note("%s %s", file.path, file.problem)
	default:
		k.note("%s %s and is not in ssh-agent (ssh-add loads it)", file.path, file.problem)
	}
	return nil, false
}

// certified returns id under each of the certificates at paths that is its own.
func (k *keyring) certified(id identity, paths []string) []identity {
	var forms []identity
	for _, path := range paths {
		if cert := loadCertificate(k.files, path); cert != nil && sameKey(cert.Key, id.public) {
			forms = append(forms, identity{public: cert, signer: id.signer, source: id.source})
		}
	}
	return forms
}

// accepted names what logged in.
func (k *keyring) accepted() string {
	if len(k.offered) == 0 {
		return "no key needed"
	}
	return k.offered[len(k.offered)-1].String()
}

// explain words a failed login.
func (k *keyring) explain(err error, banner string) error {
	var facts []string
	remedy := "check user and identityFile in the registry or ssh_config, and that account's authorized_keys"
	if k.certify != nil {
		remedy = k.certificateRemedy()
	}
	switch {
	case !errors.Is(err, errNoKeyLeft):
		facts = append(facts, fmt.Sprintf("the server ended the login (%v)", foreign{err}))
		if len(k.offered) > 1 {
			remedy = "name the right key with identityFile in the registry, so that it is offered first"
		}
	case k.partlyDone || !slices.Contains(k.methods, "publickey"):
		facts = append(facts, fmt.Sprintf("the server asks for %q", oneLine(strings.Join(k.methods, ","))))
		remedy = "postern logs in with keys, certificates or Tailscale SSH and answers no prompts; allow one of those alone for this account"
	}
	var offered []string
	for _, id := range k.offered {
		offered = append(offered, id.String())
	}
	if len(offered) == 0 {
		offered = []string{"no key"}
	}
	facts = append(append(facts, "offered "+strings.Join(offered, ", ")), k.notes...)
	if banner != "" {
		facts = append(facts, fmt.Sprintf("the server said %q", banner))
	}
	return k.hop.failure(PhaseLogin, fmt.Errorf("not let in as %s: %s", k.hop.User, strings.Join(facts, "; ")), remedy)
}
