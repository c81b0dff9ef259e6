package registry

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"postern/engine/datafile"
)

// maxPatterns bounds the parts of a selector that are each compared with every server.
const maxPatterns = 1000

// Select returns the servers that a call names, in natural order. server is a comma-separated list
// of names, aliases, addresses, globs, ranges and tag:NAME; tags keeps those that carry all of them.
// Letter case and spaces around the parts do not count. Every part must select something.
func (r *Registry) Select(server string, tags []string) ([]*Server, error) {
	servers, named, err := r.match(server, tags)
	switch {
	case err != nil:
		return nil, err
	case !named && (len(servers) != 1 || len(r.Networks) > 0):
		return nil, fmt.Errorf("no server was selected; give server (a name, a list or a glob) or tags. %s", r.choices())
	case len(servers) > r.Limits.MaxHosts:
		return nil, fmt.Errorf("%d servers were selected, and limits.maxHosts allows %d in one call; select fewer", len(servers), r.Limits.MaxHosts)
	}
	return servers, nil
}

// Match is Select for listings: an empty selection is every server, and there is no cap.
func (r *Registry) Match(server string, tags []string) ([]*Server, error) {
	servers, _, err := r.match(server, tags)
	return servers, err
}

// match also reports whether the selection named anything.
func (r *Registry) match(server string, tags []string) ([]*Server, bool, error) {
	parts, err := parseSelector(server)
	if err != nil {
		return nil, false, err
	}
	if tags, err = parseTags(tags); err != nil {
		return nil, false, err
	}
	selected := r.Servers
	if len(parts) > 0 {
		if selected, err = r.resolve(parts); err != nil {
			return nil, false, err
		}
	}
	servers := slices.Collect(maps.Values(selected))
	for _, tag := range tags {
		servers = slices.DeleteFunc(servers, func(s *Server) bool { return !s.hasTag(tag) })
	}
	if len(servers) == 0 && len(tags) > 0 {
		return nil, false, r.noneTagged(tags)
	}
	slices.SortFunc(servers, compareServers)
	return servers, len(parts)+len(tags) > 0, nil
}

// Only returns a registry with just the servers that the selector names, and their databases. A
// network is kept if the selector has its name. Jump hosts outside the selection still resolve
// through Hop, but cannot be selected.
func (r *Registry) Only(selector string) (*Registry, error) {
	names, err := parseSelector(selector)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the selector is empty; give a name, a list, a glob or tag:NAME. %s", r.choices())
	}
	narrow := *r
	narrow.Networks = map[string]*Network{}
	for name, network := range r.Networks {
		if i := slices.Index(names, strings.ToLower(name)); i >= 0 {
			narrow.Networks[name], names = network, slices.Delete(names, i, i+1)
		}
	}
	if narrow.Servers, err = r.resolve(names); err != nil {
		return nil, err
	}
	narrow.Databases = maps.Clone(r.Databases)
	maps.DeleteFunc(narrow.Databases, func(_ string, d *Database) bool { return narrow.Servers[d.Server] == nil })
	return &narrow, nil
}

// Hop returns the server with that name or alias, for use as a jump host, even if Only left it out.
func (r *Registry) Hop(name string) (*Server, bool) {
	if server, ok := r.Servers[name]; ok {
		return server, true
	}
	server, ok := r.known[strings.ToLower(name)]
	return server, ok
}

// resolve returns, by name, the servers that the parts of a selector stand for.
func (r *Registry) resolve(parts []string) (map[string]*Server, error) {
	selected := map[string]*Server{}
	var hosts map[string][]*Server
	patterns := 0
	for _, part := range parts {
		if server, ok := r.Hop(part); ok && r.Servers[server.Name] != nil {
			selected[server.Name] = r.Servers[server.Name]
			continue
		}
		if _, isAddress := parseAddress(part); !isAddress && isPattern(part) {
			if patterns++; patterns > maxPatterns {
				return nil, fmt.Errorf("the selection has more than %d globs and tags; use fewer, broader ones", maxPatterns)
			}
			if err := r.addMatches(part, selected); err != nil {
				return nil, err
			}
			continue
		}
		if hosts == nil {
			hosts = r.byHost()
		}
		server, err := r.atHost(part, hosts[hostKey(part)])
		if err != nil {
			return nil, err
		}
		selected[server.Name] = server
	}
	return selected, nil
}

func isPattern(part string) bool {
	return strings.HasPrefix(part, "tag:") || strings.ContainsAny(part, "*?[")
}

// addMatches selects by tag:NAME, or by a glob over names. A glob does not look at aliases, so that
// it selects only what can be seen to match.
func (r *Registry) addMatches(pattern string, selected map[string]*Server) error {
	tag, byTag := strings.CutPrefix(pattern, "tag:")
	if err := checkGlob(pattern); err != nil {
		return err
	}
	found := false
	for name, server := range r.Servers {
		if server.matches(pattern) {
			selected[name], found = server, true
		}
	}
	switch {
	case found:
		return nil
	case byTag:
		return r.noneTagged([]string{tag})
	}
	return fmt.Errorf("no server's name matches %s. %s", datafile.Quote(pattern), r.choices())
}

// Registered returns every server, including those that Only left out, in no order.
func (r *Registry) Registered() []*Server {
	all := maps.Clone(r.Servers)
	for _, server := range r.known {
		if all[server.Name] == nil {
			all[server.Name] = server
		}
	}
	return slices.Collect(maps.Values(all))
}

func (r *Registry) byHost() map[string][]*Server {
	hosts := map[string][]*Server{}
	for _, server := range r.Registered() {
		hosts[hostKey(server.Host)] = append(hosts[hostKey(server.Host)], server)
	}
	return hosts
}

// atHost returns the one selectable server among those registered at a host. A network never
// stands in for a registered server, whose own policy would then be bypassed.
func (r *Registry) atHost(host string, registered []*Server) (*Server, error) {
	var names []string
	for _, server := range registered {
		if r.Servers[server.Name] != nil {
			names = append(names, server.Name)
		}
	}
	address, isAddress := parseAddress(host)
	switch {
	case len(names) == 1:
		return r.Servers[names[0]], nil
	case len(names) > 1:
		slices.SortFunc(names, CompareNames)
		return nil, fmt.Errorf("several servers are at %s (%s); select one by name", datafile.Quote(host), abridge(names))
	case !isAddress:
		return nil, r.unknown(host)
	}
	if network := r.networkOf(address); network != nil && len(registered) == 0 {
		server := network.Server
		server.Name, server.Host, server.Network = address.String(), address.String(), network.Name
		return &server, nil
	}
	return nil, fmt.Errorf("%s is not the address of a server or within a network that may be used; the operator can add it to the registry. %s", address, r.choices())
}

// networkOf returns the narrowest network around an address, unless Only left that one out.
func (r *Registry) networkOf(address netip.Addr) *Network {
	name, bits := "", -1
	for candidate, prefix := range r.ranges {
		if prefix.Contains(address) && prefix.Bits() > bits {
			name, bits = candidate, prefix.Bits()
		}
	}
	return r.Networks[name]
}

func parseAddress(text string) (netip.Addr, bool) {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	address, err := netip.ParseAddr(text)
	return address.Unmap(), err == nil && address.Zone() == ""
}

// hostKey is the same for every spelling of one host.
func hostKey(host string) string {
	if address, ok := parseAddress(host); ok {
		return address.String()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

func (s *Server) hasTag(tag string) bool {
	return slices.ContainsFunc(s.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
}
