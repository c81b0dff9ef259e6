package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/registry"
)

// hosts is the work that depends on the registry alone.
type hosts struct {
	byServer map[*registry.Server]*host
	policies map[string]*hostPolicy // by policyKey
}

// host is what the gate keeps about one server.
type host struct {
	policy  *hostPolicy
	address func() (objections, error)

	hintable memo[bool] // by tool: whether a plain read passes. No verdict depends on it.
}

// hostPolicy is shared by all servers with the same policy, askBefore, entries and endpoints.
type hostPolicy struct {
	input      field
	hasEntries bool
}

func policyKey(server *registry.Server) string {
	return fmt.Sprintf("%s %s %q %q %q %q", server.Policy, server.AskBefore, server.Allow, server.Deny, server.Endpoints, usualHome(server))
}

// usualHome is what a deny entry may have written for "~". It is empty if there is no entry, or the user is not known.
func usualHome(server *registry.Server) string {
	switch {
	case len(server.Deny) == 0 || server.User == "":
		return ""
	case server.User == "root":
		return "/root"
	}
	return "/home/" + server.User
}

func (g *Gate) prepareHosts() (*hosts, error) {
	all := &hosts{byServer: map[*registry.Server]*host{}, policies: map[string]*hostPolicy{}}
	var faults []error
	add := func(label string, server *registry.Server) {
		name := policyKey(server)
		if all.policies[name] == nil {
			policy, err := g.newHostPolicy(label, server)
			all.policies[name], faults = policy, append(faults, err)
		}
		all.byServer[server] = g.newHost(server, all.policies[name])
	}
	for _, name := range slices.Sorted(maps.Keys(g.registry.Servers)) {
		add("server "+name, g.registry.Servers[name])
	}
	for _, name := range slices.Sorted(maps.Keys(g.registry.Networks)) {
		add("network "+name, &g.registry.Networks[name].Server)
	}
	return all, errors.Join(faults...)
}

// host also serves an address in a network entry, whose Server is made for the call.
func (g *Gate) host(server *registry.Server) (*host, error) {
	if known, ok := g.hosts.byServer[server]; ok {
		return known, nil
	}
	if policy, ok := g.hosts.policies[policyKey(server)]; ok {
		return g.newHost(server, policy), nil
	}
	policy, err := g.newHostPolicy("server "+server.Name, server)
	return g.newHost(server, policy), err
}

func (g *Gate) newHost(server *registry.Server, policy *hostPolicy) *host {
	return &host{policy: policy, address: sync.OnceValues(func() (objections, error) {
		// A name may be an ssh_config alias, so only Admit can tell where it leads.
		hop := Hop{Server: server, Name: server.Host}
		if !hop.address().IsValid() {
			return objections{}, nil
		}
		// The answer is kept, so it must not depend on one call's context.
		return g.judgeAddress(context.Background(), hop)
	})}
}

func (g *Gate) newHostPolicy(label string, server *registry.Server) (*hostPolicy, error) {
	var faults []error
	entries := func(name string, written []string, convert func(*entry) (*ast.Term, error)) field {
		return list(name, written, func(one string) *ast.Term {
			term, err := g.entryTerm(one, convert)
			if err != nil {
				faults = append(faults, fmt.Errorf("%s: %s: %s entry %q %w", g.registry.Where(server, one), label, name, clip(one), err))
				return ast.InternedNullTerm
			}
			return term
		})
	}
	input := has("host", object(
		text("policy", server.Policy), text("ask_before", server.AskBefore),
		entries("allow", server.Allow, (*entry).allowTerm), entries("deny", server.Deny, (*entry).denyTerm),
		endpointsField(server.Endpoints), text("home", usualHome(server)),
	))
	hasEntries := server.Policy == "restricted" || len(server.Deny) > 0
	return &hostPolicy{input: input, hasEntries: hasEntries}, errors.Join(faults...)
}
