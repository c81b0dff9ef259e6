package gate

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"postern/engine/registry"
	"postern/engine/shell"
)

// Permit is leave to run one command on one server. Only this package can make one, and the zero value permits
// nothing.
type Permit struct {
	gate     *Gate
	registry *registry.Registry
	server   *registry.Server
	command  Command
	typed    []string // the words of a typed tool
	effect   string
	private  bool
	trails   bool
	waits    bool
	simple   []string

	confinement Confinement
}

// Server is where the command may run. It is nil for the zero Permit.
func (p *Permit) Server() *registry.Server { return p.server }

// Registry is the registry under which the call was judged, as its caller knows it. It is nil for the zero Permit.
func (p *Permit) Registry() *registry.Registry { return p.registry }

// Command is what may run, with the server's cwd and env merged in. Of two variables with one name, the later wins.
func (p *Permit) Command() Command {
	if p.server == nil {
		return Command{}
	}
	return p.command.on(p.server)
}

// WithStdin gives a typed call's script its input, which is postern's own and was never judged. For shell text,
// whose stdin was judged, it returns the zero Permit.
func (p *Permit) WithStdin(stdin string) *Permit {
	if p.typed == nil {
		return &Permit{}
	}
	fed := *p
	fed.command.Stdin = stdin
	return &fed
}

// Effect is the call's effect on this server.
func (p *Permit) Effect() string { return p.effect }

// Reusable reports a proven read that can neither see nor disturb a shared shell.
func (p *Permit) Reusable() bool { return p.effect == EffectRead && !p.private }

// Trails reports shell text whose output may go on for a moment after it has ended.
func (p *Permit) Trails() bool { return p.trails }

// Waits reports shell text that may well go on for long without printing.
func (p *Permit) Waits() bool { return p.waits }

// Confinement says how the command is to be confined. It is zero for anything but a read.
func (p *Permit) Confinement() Confinement { return p.confinement }

// Simple has the words of a command that can run without a shell, and is otherwise nil.
func (p *Permit) Simple() []string { return slices.Clone(p.simple) }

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

func refusal(raised objections, err error) error {
	if err == nil && len(raised.reasons) > 0 {
		return &Refusal{Reasons: raised.reasons}
	}
	return err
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

// Probe is one of the fixed read-only commands with which the operator's doctor examines a server.
type Probe int

// The probes.
const (
	ProbeShell   Probe = iota // true
	ProbeSudo                 // true, under sudo
	ProbeDocker               // prints the Docker engine's version
	ProbeConfine              // true, in a confined shell if the host can start one
)

// Probe permits a probe whatever the server's policy. The address rules hold as for any call. No tool may reach this.
func (g *Gate) Probe(server *registry.Server, probe Probe) (*Permit, error) {
	host, err := g.host(server)
	if err == nil {
		err = refusal(host.address())
	}
	if err != nil {
		return nil, err
	}
	words := []string{"true"}
	if probe == ProbeDocker {
		words = []string{"docker", "version", "--format", "{{.Server.Version}}"}
	}
	command := Command{Sudo: probe == ProbeSudo}
	if command.Script, err = shell.AppendArgs(words[0], words[1:]); err != nil {
		return nil, err
	}
	return &Permit{
		gate: g, registry: g.registry, server: server, command: command, effect: EffectRead, simple: words,
		confinement: Confinement{Wanted: probe == ProbeConfine},
	}, nil
}
