package gate

import (
	"postern/engine/registry"
	"postern/engine/shell"
)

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
	command := Command{Script: shell.Join(words), Sudo: probe == ProbeSudo}
	return &Permit{
		gate: g, registry: g.registry, server: server, command: command, effect: EffectRead, simple: words,
		confinement: Confinement{Wanted: probe == ProbeConfine},
	}, nil
}
