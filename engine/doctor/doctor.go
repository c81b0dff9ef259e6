// Package doctor checks, step by step, that postern can work on each server, and
// says how to fix the first step that fails. It is for the operator alone.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/registry"
	"postern/engine/remote"
)

// Status is how a step ended.
type Status string

// A Note marks something that is missing but optional.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

const (
	stepAddress = "address"
	stepRoute   = "route"
	stepHostKey = "host key"
	stepLogin   = "login"
	stepShell   = "shell"
	stepSudo    = "sudo"
	stepDocker  = "docker"
	stepConfine = "confine"
)

var stepOrder = []string{stepAddress, stepRoute, stepHostKey, stepLogin, stepShell, stepSudo, stepDocker, stepConfine}

// Step is one check on one server.
type Step struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// Report holds every step for one server, in order.
type Report struct {
	Server string `json:"server"`
	OK     bool   `json:"ok"`
	Steps  []Step `json:"steps"`
}

type doctor struct {
	reg    *registry.Registry
	gate   *gate.Gate
	pool   *link.Pool
	runner *remote.Runner
}

// Check examines the servers concurrently, and returns a report on each, in
// their order. With a Caller in options, it logs in as the gateway would.
func Check(ctx context.Context, reg *registry.Registry, g *gate.Gate, servers []*registry.Server, options link.Options) ([]Report, error) {
	pool := link.NewPool(options)
	defer pool.Close()
	d := doctor{reg: reg, gate: g, pool: pool, runner: remote.NewRunner(pool, options.Log)}
	d.runner.OneShot()
	defer d.runner.Close()

	reports := make([]Report, len(servers))
	var group errgroup.Group
	group.SetLimit(reg.Limits.Concurrency)
	for i, server := range servers {
		group.Go(func() error {
			reports[i] = newReport(server.Name, d.examine(ctx, server))
			return context.Cause(ctx)
		})
	}
	return reports, group.Wait()
}

func newReport(server string, steps []Step) Report {
	for _, name := range stepOrder[len(steps):] {
		steps = append(steps, Step{Name: name, Status: Skipped})
	}
	failed := slices.ContainsFunc(steps, func(s Step) bool { return s.Status == Failed })
	return Report{Server: server, OK: !failed, Steps: steps}
}

// examine returns the steps up to the first that fails.
func (d doctor) examine(ctx context.Context, server *registry.Server) []Step {
	permit, err := d.gate.Probe(server, gate.ProbeShell)
	if err != nil {
		return failedToConnect(err)
	}
	conn, err := d.pool.Get(ctx, permit)
	if err != nil {
		return failedToConnect(err)
	}
	steps := connected(conn.Hops())
	if server.Shell == "none" {
		// On a router or under a forced command, no probe is known to be harmless.
		return append(steps, Step{Name: stepShell, Status: Skipped, Detail: `the registry says shell: "none"`},
			Step{Name: stepSudo, Status: Skipped}, Step{Name: stepDocker, Status: Skipped}, d.checkConfinement(ctx, server))
	}
	shell := d.checkShell(ctx, server)
	if shell.Status == Failed {
		return append(steps, shell)
	}
	return append(steps, shell, d.checkSudo(ctx, server), d.checkDocker(ctx, server), d.checkConfinement(ctx, server))
}

func connected(hops []link.Hop) []Step {
	first, target := hops[0], hops[len(hops)-1]
	address := first.Name + " is admitted"
	if first.Addr.IsValid() && !strings.Contains(first.Name, first.Addr.String()) {
		address += " at " + first.Addr.String()
	}
	var through []string
	if first.Via == "proxy" {
		through = append(through, "a proxy")
	}
	for _, hop := range hops[:len(hops)-1] {
		through = append(through, hop.Name)
	}
	if len(hops) > 1 {
		address = target.Name + " and its jump hosts are admitted"
	}
	route := "direct"
	if len(through) > 0 {
		route = "through " + strings.Join(through, ", then ")
	}
	return []Step{
		{Name: stepAddress, Status: OK, Detail: address},
		{Name: stepRoute, Status: OK, Detail: route},
		{Name: stepHostKey, Status: OK, Detail: target.HostKey},
		{Name: stepLogin, Status: OK, Detail: fmt.Sprintf("as %s: %s", target.User, target.Login)},
	}
}

// failedToConnect places the failure. The steps before it have passed on the hop
// that it names.
func failedToConnect(err error) []Step {
	failure := Step{Name: stepAddress, Status: Failed, Detail: err.Error()}
	if e, ok := errors.AsType[*link.Error](err); ok {
		failure.Detail, failure.Fix = fmt.Sprintf("%s: %v", e.Hop, e.Err), e.Remedy
		switch e.Phase {
		case link.PhaseDial, link.PhaseHandshake:
			failure.Name = stepRoute
		case link.PhaseHostKey:
			failure.Name = stepHostKey
		case link.PhaseLogin:
			failure.Name = stepLogin
		}
	}
	var steps []Step
	for _, name := range stepOrder[:slices.Index(stepOrder, failure.Name)] {
		steps = append(steps, Step{Name: name, Status: OK})
	}
	return append(steps, failure)
}
