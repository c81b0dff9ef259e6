package link

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"postern/engine/gate"
	"postern/engine/registry"
)

// This file keeps a network entry from standing in for a server that is registered by a DNS name or an ssh_config
// alias, whose own policy would then be bypassed.

const (
	// censusLife is how long it may go unseen that a server's name has moved to another address.
	censusLife = 30 * time.Second
	// censusWidth bounds the `ssh -G` processes and look-ups under way.
	censusWidth = 16
)

// place is where a server's route ends.
type place struct {
	hop     *hop // nil if the route could not be worked out
	addrs   []netip.Addr
	unknown bool // ssh_config or DNS failed, so it could be anywhere
}

// resolvedElsewhere reports a name whose meaning only a bastion or proxy knows.
func (at place) resolvedElsewhere() bool {
	_, err := netip.ParseAddr(at.hop.HostName)
	return err != nil && at.hop.via() != ""
}

// census is where the servers of one registry were, lately.
type census struct {
	mu       sync.Mutex // held while it is taken, so that a fan-out takes it once
	reg      *registry.Registry
	revision int // of ssh_config
	expires  time.Time
	places   map[*registry.Server]place
}

// admitInNetwork tells the gate which registered servers are, or may be, at the address that the permit names.
func (p *Pool) admitInNetwork(ctx context.Context, permit *gate.Permit) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout(permit))
	defer cancel()
	r, err := p.plan(ctx, permit)
	if err != nil {
		return err
	}
	h := r.target
	target := p.locate(ctx, h)
	if target.unknown {
		return h.failure(PhaseAddress, errors.New("its name could not be looked up"), "check this machine's DNS")
	}
	asked := gate.Hop{Name: h.HostName, Via: h.via()}
	for server, at := range p.places(permit) {
		name := server.Name
		if permit.Registry().Servers[name] == nil {
			name = "that this postern does not offer"
		}
		switch {
		case at.hop != nil && strings.EqualFold(at.hop.HostName, h.HostName),
			slices.ContainsFunc(at.addrs, func(addr netip.Addr) bool { return slices.Contains(target.addrs, addr) }):
			asked.Owners = append(asked.Owners, name)
		case at.unknown, h.via() != "" && at.resolvedElsewhere():
			asked.Unplaced = append(asked.Unplaced, name)
		}
	}
	if len(asked.Owners)+len(asked.Unplaced) == 0 {
		return nil
	}
	slices.SortFunc(asked.Owners, registry.CompareNames)
	slices.SortFunc(asked.Unplaced, registry.CompareNames)
	if len(target.addrs) > 0 {
		asked.Addr = target.addrs[0]
	}
	if err := permit.Admit(ctx, asked); err != nil {
		return h.failure(PhaseAddress, err, "")
	}
	return nil
}

// places takes a permit because it runs `ssh -G` and looks up names. It dials nothing.
func (p *Pool) places(permit *gate.Permit) map[*registry.Server]place {
	reg, c := permit.Registry(), &p.census
	c.mu.Lock()
	defer c.mu.Unlock()
	revision, err := p.config.Revision(reg.SSHConfig)
	if err == nil && c.reg == reg && c.revision == revision && time.Now().Before(c.expires) {
		return c.places
	}

	// Other calls wait for the answer, so it does not end with this one.
	ctx, cancel := context.WithTimeout(p.ctx, connectTimeout(permit))
	defer cancel()
	servers := reg.Registered()
	found := make([]place, len(servers))
	var group errgroup.Group
	group.SetLimit(censusWidth)
	for i, server := range servers {
		group.Go(func() error {
			found[i].unknown = true
			if r, err := p.planTo(ctx, reg, server); err == nil {
				found[i] = p.locate(ctx, r.target)
			}
			return nil
		})
	}
	_ = group.Wait() // none fails

	c.reg, c.revision, c.expires, c.places = reg, revision, time.Now().Add(censusLife), map[*registry.Server]place{}
	for i, server := range servers {
		if c.places[server] = found[i]; found[i].unknown {
			c.expires = time.Now().Add(configCheckEvery)
		}
	}
	return c.places
}

// locate takes a name that does not exist to be nowhere.
func (p *Pool) locate(ctx context.Context, h *hop) place {
	at := place{hop: h}
	if literal, err := netip.ParseAddr(h.HostName); err == nil {
		at.addrs = []netip.Addr{literal.Unmap().WithZone("")}
		return at
	}
	addrs, err := p.options.Network.LookupNetIP(ctx, "ip", h.HostName)
	for _, addr := range addrs {
		at.addrs = append(at.addrs, addr.Unmap().WithZone(""))
	}
	fault, isDNS := errors.AsType[*net.DNSError](err)
	at.unknown = err != nil && (!isDNS || !fault.IsNotFound)
	return at
}
