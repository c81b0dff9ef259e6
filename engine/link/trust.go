package link

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"postern/engine/shell"
	"postern/engine/sshconfig"
)

// trust decides whether a key is a hop's own.
type trust struct {
	pool *Pool
	hop  *hop
	host string // the name that a certificate must carry
	name string // the name in known_hosts: host, or [host]:port

	known []knownKey
	// portless holds the lines for the bare host. As with ssh, they can vouch
	// for a key on another port, but do not speak against one.
	portless []knownKey

	pinned     string // a fingerprint
	pinnedType string // "" if the registry gives the fingerprint alone
	unwanted   []ssh.PublicKey
	pinFailure error // set while the last key seen was not the pinned one
	retries    int

	accepted string // the key and why it is trusted, once it is
}

func (p *Pool) trustFor(h *hop) (*trust, error) {
	t := &trust{pool: p, hop: h, host: cmp.Or(h.HostKeyAlias, h.HostName)}
	t.name = t.host
	files := slices.Concat(h.UserKnownHostsFiles, h.GlobalKnownHostsFiles)
	var err error
	if h.HostKeyAlias == "" && h.Port != 22 {
		t.name = fmt.Sprintf("[%s]:%d", t.host, h.Port)
		if t.portless, err = p.knownHosts.lookup(files, strings.ToLower(t.host)); err != nil {
			return nil, err
		}
	}
	t.name = strings.ToLower(t.name)
	if t.known, err = p.knownHosts.lookup(files, t.name); err != nil {
		return nil, err
	}
	if t.pinned = strings.TrimRight(strings.TrimSpace(h.pinnedKey), "="); t.pinned != "" && !strings.HasPrefix(t.pinned, "SHA256:") {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(h.pinnedKey))
		if err != nil {
			return nil, errors.New("hostKey in the registry is neither a public key line nor a SHA256: fingerprint; copy it again from the host's /etc/ssh/ssh_host_ed25519_key.pub")
		}
		t.pinned, t.pinnedType = ssh.FingerprintSHA256(bareKey(key)), bareKey(key).Type()
	}
	return t, nil
}

// bareKey returns the key inside a certificate, or else key itself.
func bareKey(key ssh.PublicKey) ssh.PublicKey {
	if cert, ok := key.(*ssh.Certificate); ok {
		return cert.Key
	}
	return key
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

func describeKey(key ssh.PublicKey) string {
	return bareKey(key).Type() + " " + ssh.FingerprintSHA256(bareKey(key))
}

func holding(keys []knownKey, key ssh.PublicKey) (knownKey, bool) {
	for _, k := range keys {
		if sameKey(k.key, key) {
			return k, true
		}
	}
	return knownKey{}, false
}

// signatureAlgorithms returns those of a key type that do not use SHA-1.
func signatureAlgorithms(keyType string) []string {
	switch keyType {
	case ssh.KeyAlgoRSA:
		return []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	case ssh.InsecureKeyAlgoDSA: //nolint:staticcheck // named in order to refuse it
		return nil
	}
	return []string{keyType}
}

func (t *trust) everyLine(marker string) []knownKey {
	return withMarker(slices.Concat(t.known, t.portless), marker)
}

// algorithms puts first what can be verified, so that a server with several
// keys shows the one that we know.
func (t *trust) algorithms() []string {
	plain := []string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	certified := []string{ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01}
	var order []string
	switch {
	case t.pinnedType != "":
		order = signatureAlgorithms(t.pinnedType)
	case t.pinned != "":
		for _, key := range t.unwanted {
			plain = slices.DeleteFunc(plain, func(name string) bool { return slices.Contains(signatureAlgorithms(key.Type()), name) })
		}
	default:
		if len(t.everyLine(markerAuthority)) > 0 {
			order = slices.Clone(certified)
		}
		for _, k := range t.everyLine("") {
			if k.key != nil {
				order = append(order, signatureAlgorithms(k.key.Type())...)
			}
		}
	}
	var unique []string
	for _, name := range slices.Concat(order, plain, certified) {
		if !slices.Contains(unique, name) {
			unique = append(unique, name)
		}
	}
	return unique
}

// tryOtherKeys reports whether to ask the server for a key of another type: a
// fingerprint does not say which type it belongs to.
func (t *trust) tryOtherKeys() bool {
	const otherTypes = 2 // of Ed25519, ECDSA and RSA
	if t.pinnedType != "" || t.retries == len(t.unwanted) || t.retries == otherTypes {
		return false
	}
	t.retries++
	return true
}

// explain keeps a wrong key from being hidden by the server's lack of any other.
func (t *trust) explain(err error) error { return cmp.Or(t.pinFailure, err) }

func (t *trust) verify(ctx context.Context, shown ssh.PublicKey) error {
	if err := t.checkRevocation(ctx, shown); err != nil {
		return t.hop.failure(PhaseHostKey, err, "ask the operator to find out why the host uses it")
	}
	basis, err := t.basis(shown)
	if err == nil {
		t.accepted = describeKey(shown) + ", " + basis
	}
	return err
}

// basis says why a key is trusted.
func (t *trust) basis(shown ssh.PublicKey) (string, error) {
	key := bareKey(shown)
	if t.pinned != "" {
		return "pinned in the registry", t.checkPin(key)
	}
	authorities := t.everyLine(markerAuthority)
	certErr := t.checkCertificate(shown, authorities)
	if certErr == nil {
		return "certified by a known authority", nil
	}
	recorded := withMarker(t.known, "")
	if len(recorded) == 0 {
		if k, ok := holding(withMarker(t.portless, ""), key); ok {
			return "known from " + k.place(), nil
		}
		if len(authorities) > 0 {
			return "", t.hop.failure(PhaseHostKey, fmt.Errorf("%s expects a certificate, but %w", authorities[0].place(), certErr),
				fmt.Sprintf("have the host's key (%s) signed, or add it to known_hosts", describeKey(key)))
		}
		var err error
		if recorded, err = t.firstUse(key); err != nil || recorded == nil {
			return "recorded on first use", err
		}
	}
	if k, ok := holding(recorded, key); ok {
		return "known from " + k.place(), nil
	}
	return "", t.changed(key, recorded)
}

func (t *trust) checkPin(key ssh.PublicKey) error {
	if ssh.FingerprintSHA256(key) == t.pinned {
		t.pinFailure = nil
		return nil
	}
	t.unwanted = append(t.unwanted, key)
	t.pinFailure = t.hop.failure(PhaseHostKey, fmt.Errorf("the host shows %s, but the registry pins %s", describeKey(t.unwanted[0]), t.pinned),
		"someone may be intercepting the connection; if the host was reinstalled, the operator can update hostKey")
	return t.pinFailure
}

func (t *trust) checkCertificate(shown ssh.PublicKey, authorities []knownKey) error {
	cert, ok := shown.(*ssh.Certificate)
	if !ok || cert.CertType != ssh.HostCert {
		return errors.New("the host shows none")
	}
	if _, ok := holding(authorities, cert.SignatureKey); !ok {
		return fmt.Errorf("the host's is signed by another authority, %s", describeKey(cert.SignatureKey))
	}
	if !slices.Contains(signatureAlgorithms(cert.SignatureKey.Type()), cert.Signature.Format) {
		return errors.New("the host's is signed with SHA-1")
	}
	principal := t.host
	for _, pattern := range cert.ValidPrincipals { // ssh allows wildcards here
		if sshconfig.Matches([]string{pattern}, t.host) {
			principal = pattern
		}
	}
	if err := new(ssh.CertChecker).CheckCert(principal, cert); err != nil {
		return fmt.Errorf("the host's is not valid: %w", foreign{err})
	}
	return nil
}

// firstUse records an unknown host's key, or returns the keys that someone else
// has recorded for it meanwhile.
func (t *trust) firstUse(key ssh.PublicKey) ([]knownKey, error) {
	h, file := t.hop, t.hop.UserKnownHostsFiles[0]
	if h.StrictHostKeyChecking {
		return nil, h.failure(PhaseHostKey, fmt.Errorf("%s is not in %s, and ssh_config sets StrictHostKeyChecking yes", describeKey(key), file),
			"check that fingerprint, then add the key there or pin it with hostKey in the registry")
	}
	earlier, err := t.pool.knownHosts.record(file, t.name, key, h.HashKnownHosts)
	if err != nil {
		return nil, h.failure(PhaseHostKey, fmt.Errorf("cannot record %s: %w", describeKey(key), err),
			"set knownHosts in the registry to a file in a writable folder, or pin the key with hostKey")
	}
	if earlier == nil {
		t.pool.options.Log.Warn("trusting a new host key on first use",
			"host", t.name, "type", key.Type(), "fingerprint", ssh.FingerprintSHA256(key), "file", file)
	}
	return earlier, nil
}

func (t *trust) changed(key ssh.PublicKey, recorded []knownKey) error {
	sound := slices.IndexFunc(recorded, func(k knownKey) bool { return k.key != nil })
	if sound < 0 {
		return t.hop.failure(PhaseHostKey, fmt.Errorf("the host's line at %s is damaged, so %s cannot be checked", recorded[0].place(), describeKey(key)),
			"mend or remove that line")
	}
	k := recorded[sound]
	return t.hop.failure(PhaseHostKey,
		fmt.Errorf("the host key has changed: the host shows %s, but %s has %s", describeKey(key), k.place(), describeKey(k.key)),
		fmt.Sprintf("someone may be intercepting the connection; if the host was reinstalled, the operator can run: ssh-keygen -f %s -R %s",
			shell.Quote(k.file), shell.Quote(t.name)))
}
