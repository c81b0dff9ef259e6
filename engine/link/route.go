package link

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/sshconfig"
)

const (
	// proxyVariable names a proxy command for hosts that would be dialled directly.
	proxyVariable = "POSTERN_PROXY_COMMAND"
	maxHops       = 10
)

// settings is all that a registry says about connecting to one server.
type settings struct {
	sshConfig, knownHosts             string
	host, user, identityFile, hostKey string
	port                              int
	jump, proxyCommand, socks5        string
	authority                         registry.CA
}

// settingsOf gives no server, such as a jump host that is not registered, the CA alone.
func settingsOf(reg *registry.Registry, s *registry.Server) settings {
	if s == nil {
		return settings{authority: authorityFor(reg, nil)}
	}
	return settings{
		sshConfig: reg.SSHConfig, knownHosts: reg.KnownHosts,
		host: s.Host, user: s.User, identityFile: s.IdentityFile, hostKey: s.HostKey, port: s.Port,
		jump: s.Jump, proxyCommand: s.ProxyCommand, socks5: s.Socks5, authority: authorityFor(reg, s),
	}
}

// hop is one SSH server on the way to a target, or the target itself.
type hop struct {
	sshconfig.Host // with the registry's settings laid over ssh_config's
	pinnedKey      string
	socks5         string
	bastion        *hop // the hop before, if any
	authority      registry.CA
	isJump         bool

	label string
	entry string // a jump host's name in the registry, if it has one
	key   string // equal for hops that can share a connection
}

func (h *hop) address() string { return net.JoinHostPort(h.HostName, strconv.Itoa(h.Port)) }

// via says who opens the socket to the hop, in the gate's words.
func (h *hop) via() string {
	switch {
	case h.bastion != nil:
		return "jump"
	case h.ProxyCommand != "" || h.socks5 != "":
		return "proxy"
	}
	return ""
}

// route is the way to a server, with what it was worked out from.
type route struct {
	target    *hop
	settings  settings
	jumpHosts map[string]settings // each name that was looked for in the registry

	mu             sync.Mutex
	configRevision int
	configChecked  time.Time
}

func (r *route) matches(reg *registry.Registry, server *registry.Server) bool {
	for name, before := range r.jumpHosts {
		if entry, _ := reg.Hop(name); settingsOf(reg, entry) != before {
			return false
		}
	}
	return settingsOf(reg, server) == r.settings
}

// planner works out one route.
type planner struct {
	*route
	reg    *registry.Registry
	config *sshconfig.Cache
	hops   int
}

// plan takes a permit because `ssh -G` may run commands and look up names.
func (p *Pool) plan(ctx context.Context, permit *gate.Permit) (*route, error) {
	return p.planTo(ctx, permit.Registry(), permit.Server())
}

func (p *Pool) planTo(ctx context.Context, reg *registry.Registry, server *registry.Server) (*route, error) {
	r := &route{settings: settingsOf(reg, server), jumpHosts: map[string]settings{}, configChecked: time.Now()}
	var err error
	if r.configRevision, err = p.config.Revision(reg.SSHConfig); err == nil {
		pl := planner{route: r, reg: reg, config: &p.config}
		r.target, err = pl.hop(ctx, server.Name, r.settings, nil)
	}
	if err != nil {
		return nil, &Error{Hop: server.Name, Phase: PhaseConfig, Err: err}
	}
	return r, nil
}

// hop plans the way to one host. As with ssh, a bastion that the chain names
// replaces whatever route the host has of its own.
func (pl *planner) hop(ctx context.Context, name string, s settings, bastion *hop) (*hop, error) {
	if pl.hops++; pl.hops > maxHops {
		return nil, fmt.Errorf("more than %d hops; look for a jump host that is set to be reached through itself", maxHops)
	}
	config, err := pl.config.Resolve(ctx, pl.reg.SSHConfig, s.host, sshconfig.Overrides{User: s.user, Port: s.port})
	if err != nil {
		return nil, err
	}
	h := &hop{Host: *config, pinnedKey: s.hostKey, bastion: bastion, authority: s.authority}
	h.label = fmt.Sprintf("%s (%s)", name, h.address())
	if s.identityFile != "" {
		h.IdentityFiles = append([]string{s.identityFile}, h.IdentityFiles...)
	}
	if h.UserKnownHostsFiles == nil || pl.reg.KnownHosts != sshconfig.DefaultKnownHosts() {
		h.UserKnownHostsFiles = append([]string{pl.reg.KnownHosts}, h.UserKnownHostsFiles...)
	}
	if slices.Equal(h.UserKnownHostsFiles, []string{sshconfig.DefaultKnownHosts()}) {
		h.UserKnownHostsFiles = append(h.UserKnownHostsFiles, sshconfig.DefaultKnownHosts()+"2")
	}

	fromRegistry := s.jump != "" || s.proxyCommand != "" || s.socks5 != ""
	switch {
	case bastion != nil:
		h.ProxyJump, h.ProxyCommand = "", ""
	case fromRegistry:
		h.ProxyJump, h.ProxyCommand, h.socks5 = unlessNone(s.jump), unlessNone(s.proxyCommand), s.socks5
	case h.ProxyJump == "":
		h.ProxyCommand = cmp.Or(h.ProxyCommand, unlessNone(strings.TrimSpace(os.Getenv(proxyVariable))))
	}
	if h.ProxyJump != "" {
		for spec := range strings.SplitSeq(h.ProxyJump, ",") {
			if h.bastion, err = pl.jumpHost(ctx, strings.TrimSpace(spec), fromRegistry, h.bastion); err != nil {
				return nil, err
			}
		}
	}
	h.key = fmt.Sprintf("%#v %q %q %#v", h.Host, h.pinnedKey, h.socks5, h.authority)
	if h.bastion != nil {
		h.key += h.bastion.key
	}
	return h, nil
}

func unlessNone(setting string) string {
	if setting == "none" {
		return ""
	}
	return setting
}

func (pl *planner) jumpHost(ctx context.Context, spec string, fromRegistry bool, bastion *hop) (*hop, error) {
	s, err := parseJump(spec)
	if err != nil {
		return nil, err
	}
	name := s.host
	s.authority = authorityFor(pl.reg, nil)
	entry, listed := pl.reg.Hop(name)
	pl.jumpHosts[name] = settingsOf(pl.reg, entry)
	if listed && !fromRegistry && entry.Host != name {
		// A name in ssh_config means what it means to ssh, so a registry server
		// of that name counts only if it is the same machine.
		config, err := pl.config.Resolve(ctx, pl.reg.SSHConfig, name, sshconfig.Overrides{User: s.user, Port: s.port})
		if err != nil {
			return nil, err
		}
		listed = strings.EqualFold(config.HostName, entry.Host) && config.Port == cmp.Or(entry.Port, 22)
		if listed {
			s.hostKey, s.authority = entry.HostKey, authorityFor(pl.reg, entry)
		}
	} else if listed {
		user, port := cmp.Or(s.user, entry.User), cmp.Or(s.port, entry.Port)
		s = pl.jumpHosts[name]
		s.user, s.port = user, port
	}
	h, err := pl.hop(ctx, "jump host "+name, s, bastion)
	if err != nil {
		return nil, err
	}
	if h.isJump = true; listed {
		h.entry = name
	}
	return h, nil
}

// parseJump reads [ssh://][user@]host[:port].
func parseJump(spec string) (settings, error) {
	var s settings
	s.host = strings.TrimSuffix(strings.TrimPrefix(spec, "ssh://"), "/")
	if at := strings.LastIndexByte(s.host, '@'); at >= 0 {
		s.user, s.host = s.host[:at], s.host[at+1:]
	}
	valid := true
	if host, port, err := net.SplitHostPort(s.host); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		s.host, s.port, valid = host, int(number), err == nil && number > 0
	}
	s.host = strings.Trim(s.host, "[]")
	if !valid || s.host == "" {
		return s, fmt.Errorf("jump host %q is not of the form [user@]host[:port]", spec)
	}
	return s, nil
}

// admitRoute asks the gate about every hop up to h. addr is the address of the
// hop that is dialled directly; while it is unknown, that hop is left out.
func admitRoute(ctx context.Context, permit *gate.Permit, h *hop, addr netip.Addr) error {
	for ; h != nil; h = h.bastion {
		var err error
		if h.via() != "" {
			literal, _ := netip.ParseAddr(h.HostName) // invalid for a name, which the far side resolves
			err = admit(ctx, permit, h, literal.Unmap())
		} else if addr.IsValid() {
			err = admit(ctx, permit, h, addr)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func admit(ctx context.Context, permit *gate.Permit, h *hop, addr netip.Addr) error {
	server := permit.Server()
	if h.entry != "" {
		server, _ = permit.Registry().Hop(h.entry)
	}
	if err := permit.Admit(ctx, gate.Hop{Server: server, Name: h.HostName, Addr: addr, Via: h.via()}); err != nil {
		return h.failure(PhaseAddress, err, "")
	}
	return nil
}
