package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// heldAfter is how long a server may stay silent after a banner with a link
// before it is taken to be waiting for a person, as Tailscale SSH does.
const heldAfter = 750 * time.Millisecond

var errNoGreeting = errors.New("the connection was closed before the server's greeting")

// wire is the stream under an SSH connection. It notes what it hears.
type wire struct {
	net.Conn
	opened  time.Time
	heard   atomic.Int64 // when bytes last came, by the wall clock, which counts a laptop's sleep
	greeted atomic.Bool
	ended   atomic.Bool

	// These belong to the reader.
	onGreeting func()
	line       []byte // the present line, and in the end the greeting
}

func (w *wire) Read(data []byte) (int, error) {
	n, err := w.Conn.Read(data)
	if err != nil {
		w.ended.Store(true)
	}
	if n > 0 {
		w.heard.Store(time.Now().UnixNano())
	}
	for i := 0; i < n && !w.greeted.Load(); i++ {
		switch {
		case data[i] != '\n':
			w.line = append(w.line, data[i])
		case bytes.HasPrefix(w.line, []byte("SSH-")):
			w.greeted.Store(true)
			w.onGreeting()
		default:
			w.line = w.line[:0]
		}
	}
	return n, err
}

// algorithms leaves out everything that uses SHA-1. The library's order puts the
// cheap ones first: AES-GCM, and X25519 with or without ML-KEM.
func algorithms() ssh.Config {
	supported := ssh.SupportedAlgorithms()
	return ssh.Config{
		KeyExchanges: supported.KeyExchanges,
		Ciphers:      supported.Ciphers,
		MACs:         slices.DeleteFunc(supported.MACs, func(mac string) bool { return mac == ssh.HMACSHA1 }),
	}
}

// login opens a stream along the path, shakes hands and authenticates. The end
// of the attempt closes the stream, which ends whatever waits on it.
func (p *Pool) login(a *attempt, way path, trust *trust, onGreeting func()) (*Conn, error) {
	h := way.hop
	stream, addr, err := p.open(a.ctx, way)
	if err != nil {
		if a.ctx.Err() != nil {
			if way.bastion != nil && !way.bastion.dependable() {
				a.enter(way.bastion.path.hop, PhaseDial)
			}
			return nil, a.stalled(context.Cause(a.ctx))
		}
		return nil, err
	}
	keepOpen := context.AfterFunc(a.ctx, func() { stream.Close() })
	w := &wire{Conn: stream, opened: time.Now(), onGreeting: onGreeting}
	keys := p.keyringFor(a.ctx, h)
	defer keys.close()
	holding := time.AfterFunc(heldLoginLife, a.hold)
	defer holding.Stop()

	a.enter(h, PhaseHandshake)
	var verified atomic.Bool
	session, channels, requests, err := ssh.NewClientConn(w, h.address(), &ssh.ClientConfig{
		Config:            algorithms(),
		User:              h.User,
		HostKeyAlgorithms: trust.algorithms(),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if verified.Load() {
				return errors.New("the host key changed during the connection")
			}
			a.enter(h, PhaseHostKey)
			if err := trust.verify(a.ctx, key); err != nil {
				return err
			}
			verified.Store(true)
			a.enter(h, PhaseLogin)
			return nil
		},
		BannerCallback: func(banner string) error {
			// An sshd that is silent after its banner is only slow.
			if strings.Contains(a.hear(banner), "://") && len(keys.offered) == 0 && !bytes.Contains(w.line, []byte("OpenSSH")) {
				holding.Reset(heldAfter)
			}
			return nil
		},
		// The library first tries the method "none", which is Tailscale SSH's.
		AuthCallback: func(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
			holding.Stop()
			if w.ended.Load() {
				return nil, io.EOF
			}
			return keys.next(state)
		},
	})
	if !keepOpen() {
		stream.Close()
		return nil, stalledStream(a, stream)
	}
	switch {
	case err == nil:
		if err := keys.checkNamed(); err != nil {
			stream.Close()
			return nil, err
		}
	case verified.Load():
		return nil, keys.explain(err, a.hear(""))
	default:
		return nil, explainHandshake(h, w, err)
	}
	if way.addrs != nil {
		way.addrs = []netip.Addr{addr}
	}
	client := ssh.NewClient(session, channels, requests)
	facts := Hop{Name: h.label, Via: h.via(), HostKey: trust.accepted, User: h.User, Login: keys.accepted()}
	if h.via() == "" {
		facts.Addr = addr
	}
	return newConn(p, client, w, way, addr, a.timeout, facts), nil
}

// stalledStream adds what a proxy command has said, such as a link to sign in.
func stalledStream(a *attempt, stream net.Conn) error {
	cause := context.Cause(a.ctx)
	if proxy, ok := stream.(*proxyStream); ok && proxy.stderr.String() != "" {
		cause = fmt.Errorf("%w, after the proxy command said %q", cause, proxy.stderr.String())
	}
	return a.stalled(cause)
}

func explainHandshake(h *hop, w *wire, err error) error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return h.failure(PhaseHandshake, foreign{err}, "postern uses no SHA-1, DSA or CBC; enable a current algorithm on the server")
	}
	if w.greeted.Load() {
		return h.failure(PhaseHandshake, foreign{err}, "see the server's sshd log")
	}
	if proxy, ok := w.Conn.(*proxyStream); ok {
		status, stderr := proxy.lastWords()
		err := fmt.Errorf("the proxy command ended (%s) and said %q", status, stderr)
		// The second is how `ssh -W` reports that its bastion dropped it.
		if stderr == "" || strings.Contains(stderr, "_exchange_identification") {
			err = fmt.Errorf("%w: %w", errNoGreeting, err)
		}
		return h.failure(PhaseDial, err, "run the proxy command by hand to see why")
	}
	return h.failure(PhaseHandshake, errNoGreeting,
		"check that an SSH server listens on that port, and that MaxStartups, hosts.deny or a ban does not turn this machine away")
}
