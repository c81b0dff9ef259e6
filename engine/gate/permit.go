package gate

import (
	"slices"

	"postern/engine/registry"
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
