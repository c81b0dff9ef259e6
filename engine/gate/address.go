package gate

import (
	"context"
	"errors"
	"net/netip"
	"strings"

	"postern/engine/registry"
)

// Hop is one host on the way to a server, or the server itself.
type Hop struct {
	Server *registry.Server // the hop's own entry, or the target's if it has none
	Name   string           // the host name as it will be dialled
	Addr   netip.Addr       // invalid when a bastion or proxy resolves Name
	Via    string           // "", "jump" or "proxy"

	// For an address in a network: the registered servers that are there, and those whose address is not known.
	Owners, Unplaced []string
}

// address is the hop's address in the one form that networks contain, if it can be known.
func (h Hop) address() netip.Addr {
	addr := h.Addr
	if !addr.IsValid() {
		addr, _ = netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(h.Name, "["), "]"))
	}
	return addr.WithZone("").Unmap()
}

// Admit decides whether a hop may be dialled. A refusal is a *Refusal.
func (p *Permit) Admit(ctx context.Context, hop Hop) error {
	if p == nil || p.gate == nil {
		return errors.New("no call has been allowed, so nothing may be dialled")
	}
	if hop.Server == nil {
		hop.Server = p.server
	}
	return refusal(p.gate.judgeAddress(ctx, hop))
}

func (g *Gate) judgeAddress(ctx context.Context, hop Hop) (objections, error) {
	addr := ""
	if known := hop.address(); known.IsValid() {
		addr = known.String()
	}
	s := newSession(ctx)
	defer s.close()
	answer, err := s.recall(g.rules.address, object(
		flag("require_tailnet", g.registry.RequireTailnet), flag("allow_non_tailnet", hop.Server.AllowNonTailnet),
		texts("allowed_networks", g.registry.AllowedNetworks),
		has("hop", object(
			text("name", hop.Name), text("addr", addr), text("via", hop.Via), texts("owners", hop.Owners), texts("unplaced", hop.Unplaced),
		)),
	))
	if err != nil {
		return objections{}, err
	}
	return readObjections(answer, "")
}
