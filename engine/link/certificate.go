package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/ca"
	"postern/engine/registry"
)

// certificateReuse lets the logins of a fan-out share a signature, which a key in hardware is slow to give.
const certificateReuse = 10 * time.Second

const ownKeysRemedy = "or set certificate: false on a server that cannot take one"

// certifier gets the certificates of a pool's caller.
type certifier struct {
	turn   chan struct{} // held to use recent
	recent map[certificateOrder]issued
}

type certificateOrder struct {
	authority registry.CA
	grant     ca.Grant
}

type issued struct {
	identity
	at time.Time
}

func newCertifier() certifier {
	return certifier{turn: make(chan struct{}, 1), recent: map[certificateOrder]issued{}}
}

// authorityFor returns the CA for logins to a server, or the zero value if they use this machine's own keys.
func authorityFor(reg *registry.Registry, s *registry.Server) registry.CA {
	if s != nil && s.Certificate != nil && !*s.Certificate {
		return registry.CA{}
	}
	return reg.Gateway.CA
}

// keyringFor returns what to offer a hop. Where the caller has a certificate, that is all: a login with one of this
// machine's keys would leave the host's log without the caller's name.
func (p *Pool) keyringFor(ctx context.Context, h *hop) *keyring {
	k := &keyring{ctx: ctx, files: &p.keyFiles, hop: h}
	if p.options.Caller != "" && h.authority.Key != "" {
		k.certify = func() (identity, error) { return p.certificate(ctx, h) }
	}
	return k
}

func (p *Pool) certificate(ctx context.Context, h *hop) (identity, error) {
	c := p.certifier
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return identity{}, context.Cause(ctx)
	}
	order := certificateOrder{h.authority, ca.Grant{
		KeyID: p.options.Caller, Account: h.User, Jump: h.isJump, Validity: time.Duration(h.authority.Seconds) * time.Second,
	}}
	now := time.Now().Round(0) // by the wall clock, as the certificate counts
	if last := c.recent[order]; now.Sub(last.at).Abs() < certificateReuse {
		return last.identity, nil
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	authority, err := p.authoritySigner(ctx, h.authority)
	if err != nil {
		return identity{}, err
	}
	cert, key, err := ca.Issue(authority, order.grant, now)
	if err != nil {
		return identity{}, fmt.Errorf("did not sign (%w)", err)
	}
	id := identity{public: cert, signer: key, source: fmt.Sprintf("%s from the CA %s", cert.KeyId, ssh.FingerprintSHA256(cert.SignatureKey))}
	c.recent[order] = issued{id, now}
	return id, nil
}

// authoritySigner's errors complete "the CA's key ...". They name no path, since the gateway's callers read them.
func (p *Pool) authoritySigner(ctx context.Context, authority registry.CA) (ssh.Signer, error) {
	file := loadIdentity(&p.keyFiles, authority.Key)
	problem := strings.ReplaceAll(file.problem, authority.Key, "gateway.ca.key")
	switch {
	case file.public == nil:
		return nil, errors.New(problem)
	case file.signer != nil:
		if info, err := os.Stat(authority.Key); err == nil && info.Mode()&0o007 != 0 && runtime.GOOS != "windows" {
			return nil, errors.New("is open to every user of the gateway's machine (chmod 600 closes it)")
		}
		return file.signer, nil
	}
	held, err := agentKeys(ctx, cmp.Or(authority.Agent, os.Getenv("SSH_AUTH_SOCK")))
	if err != nil {
		p.options.Log.Warn("the CA's ssh-agent does not answer", "error", err)
		return nil, fmt.Errorf("%s, and no ssh-agent answers at gateway.ca.agent or SSH_AUTH_SOCK", problem)
	}
	for _, id := range held {
		if sameKey(id.public, file.public) {
			return id.signer, nil
		}
	}
	return nil, fmt.Errorf("%s and is not in ssh-agent (ssh-add loads it)", problem)
}

// PublicKey returns the public half of the key file at path, which may be private, encrypted or public.
func PublicKey(path string) (ssh.PublicKey, error) {
	file := loadIdentity(new(fileCache[*keyFile]), path)
	if file.public == nil {
		return nil, fmt.Errorf("%s %s", path, file.problem)
	}
	return file.public, nil
}

// listCertificate queues the caller's certificate, and leaves nothing more to be listed.
func (k *keyring) listCertificate() {
	k.hangUp = func() {}
	id, err := k.certify()
	if err != nil {
		k.note("the CA's key %v", err)
		return
	}
	k.waiting = []identity{id}
}

// certificateRemedy is the next step after a login by certificate has failed.
func (k *keyring) certificateRemedy() string {
	if len(k.offered) == 0 {
		return "the operator can mend gateway.ca in the registry, and test it with `postern doctor --ca`"
	}
	return "the gateway offers no key of its own; the operator can make the host trust the CA (`postern ca` prints the lines) " +
		"and check that account and the host's clock, " + ownKeysRemedy
}

// checkNamed refuses a login that was to name the caller, but needed no key.
func (k *keyring) checkNamed() error {
	if k.certify == nil || len(k.offered) > 0 {
		return nil
	}
	return k.hop.failure(PhaseLogin, errors.New("the server asked for no key, as Tailscale SSH does, so its log would not name the caller"),
		"the operator can use an sshd that trusts the CA, "+ownKeysRemedy)
}
