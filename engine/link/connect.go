package link

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"
	"time"

	"postern/engine/gate"
)

// loneRetries is how often a server may hang up before its greeting, when no
// other handshake on that route can be the reason. Other clients may be, so the
// pauses double, and come to nearly a second.
const loneRetries = 4

// path is an admitted way to open a stream to a hop.
type path struct {
	hop     *hop
	bastion *Conn        // for a hop behind one
	addrs   []netip.Addr // for a hop that is dialled directly
}

// connect logs in to h, which is r's target or a bastion on the way.
func (p *Pool) connect(a *attempt, permit *gate.Permit, r *route, h *hop) (*Conn, error) {
	// A refused target must not cost a connection to its bastion.
	if err := admitRoute(a.ctx, permit, h, netip.Addr{}); err != nil {
		return nil, err
	}
	if h.bastion != nil {
		return p.connectThroughBastion(a, permit, r, h)
	}
	way := path{hop: h}
	if h.via() == "" {
		var err error
		if way.addrs, err = p.admittedAddresses(a, permit, h); err != nil {
			return nil, err
		}
	}
	return p.establish(a, r, way)
}

func (p *Pool) connectThroughBastion(a *attempt, permit *gate.Permit, r *route, h *hop) (*Conn, error) {
	for {
		bastion, dialled, err := p.share(a.ctx, permit, poolKey{bastion: h.bastion.key}, a, func(a *attempt) (*Conn, error) {
			return p.connect(a, permit, r, h.bastion)
		})
		if err != nil {
			return nil, err
		}
		if !dialled {
			if err := admitRoute(a.ctx, permit, h.bastion, bastion.addr); err != nil {
				return nil, err
			}
		}
		conn, err := p.establish(a, r, path{hop: h, bastion: bastion})
		// A kept bastion connection may turn out to have died.
		if err == nil || dialled || bastion.Err() == nil || a.ctx.Err() != nil {
			return conn, err
		}
	}
}

// admittedAddresses resolves the hop's name, once. Only what it returns is dialled.
func (p *Pool) admittedAddresses(a *attempt, permit *gate.Permit, h *hop) ([]netip.Addr, error) {
	a.enter(h, PhaseAddress)
	literal, err := netip.ParseAddr(h.HostName)
	found := []netip.Addr{literal}
	if err != nil {
		family := map[string]string{"inet": "4", "inet6": "6"}[h.AddressFamily]
		found, err = p.options.Network.LookupNetIP(a.ctx, "ip"+family, h.HostName)
	}
	if a.ctx.Err() != nil {
		return nil, a.stalled(context.Cause(a.ctx))
	}
	if err != nil || len(found) == 0 {
		return nil, h.failure(PhaseAddress, cmp.Or(err, errors.New("the name has no address")),
			"check its spelling in the registry or ssh_config, and that the VPN is up")
	}
	var admitted []netip.Addr
	var refusal error
	for _, addr := range found {
		if err := admit(a.ctx, permit, h, addr.Unmap()); err != nil {
			refusal = cmp.Or(refusal, err)
		} else {
			admitted = append(admitted, addr.Unmap())
		}
	}
	if len(admitted) == 0 {
		return nil, refusal
	}
	return admitted, nil
}

// establish makes a connection along a path. It tries again only after a server
// hung up without a greeting, as sshd does beyond MaxStartups, and to see a
// server's other host keys when a fingerprint is pinned.
func (p *Pool) establish(a *attempt, r *route, way path) (*Conn, error) {
	h := way.hop
	a.enter(h, PhaseDial)
	trust, err := p.trustFor(h)
	if err != nil {
		return nil, h.failure(PhaseHostKey, err, "")
	}
	throttle := p.throttles.of(way.listener())
	for alone := 0; ; {
		a.enter(h, PhaseDial)
		turn, err := throttle.wait(a.ctx)
		if err != nil {
			a.enter(h, PhaseHandshake) // that is where those ahead are stuck
			return nil, a.stalled(err)
		}
		conn, err := p.login(a, way, trust, turn.greeted)
		dropped := errors.Is(err, errNoGreeting)
		crowded := turn.end(dropped)
		switch {
		case err == nil:
			conn.route = r
			p.adopt(conn)
			return conn, nil
		case a.ctx.Err() != nil:
			return nil, err
		case dropped && (crowded || alone < loneRetries):
			wait := rand.N(50 * time.Millisecond)
			if !crowded {
				wait += 50 * time.Millisecond << alone
				alone++
			}
			if pause(a.ctx, wait); a.ctx.Err() != nil {
				return nil, err
			}
		case !trust.tryOtherKeys():
			return nil, trust.explain(err)
		}
	}
}

// connectAgain makes a second connection along the very path that c took, which
// every call that holds c has had admitted.
func (p *Pool) connectAgain(ctx context.Context, c *Conn) (*Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	a := newAttempt(ctx, c.path.hop.label, c.timeout)
	conn, err := p.establish(a, c.route, c.path)
	a.finish(conn, err)
	return conn, err
}

// listener names the sshd at the end of the path, as well as can be told from here.
func (way path) listener() string {
	h := way.hop
	switch {
	case way.bastion != nil:
		return way.bastion.path.listener() + " > " + h.address()
	case len(way.addrs) > 0:
		return netip.AddrPortFrom(way.addrs[0], uint16(h.Port)).String()
	}
	return strings.Join([]string{h.socks5, h.ProxyCommand, h.address()}, " > ")
}

// open returns a stream to the hop's SSH server, and the address at which the
// route's first hop was dialled, if that was done from here.
func (p *Pool) open(ctx context.Context, way path) (net.Conn, netip.Addr, error) {
	h := way.hop
	switch {
	case way.bastion != nil:
		stream, err := way.bastion.tunnel(ctx, h)
		return stream, way.bastion.addr, err
	case h.ProxyCommand != "":
		stream, err := startProxy(h)
		return stream, netip.Addr{}, err
	case h.socks5 != "":
		stream, err := dialSocks(ctx, p.options.Network, h)
		return stream, netip.Addr{}, err
	}
	return dialFirst(ctx, p.options.Network, h, way.addrs)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
