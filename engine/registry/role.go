package registry

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"postern/engine/datafile"
	"postern/engine/identity"
)

// Role is what some of a gateway's callers may do. The policy decides who holds it and what follows from that.
type Role struct {
	Name   string   `json:"name"`
	Users  []string `json:"users"`
	Groups []string `json:"groups"`

	Tools   []string `json:"tools"`
	Servers []string `json:"servers"`
	Tags    []string `json:"tags"`
	Effect  string   `json:"effect"`

	Approve bool `json:"approve"`
	Audit   bool `json:"audit"`
	Lock    bool `json:"lock"`

	covered map[string]bool // the names of servers and networks
}

// Covers reports whether the role's servers and tags select a server, or the network that it was made for.
func (r *Role) Covers(server *Server) bool { return r.covered[cmp.Or(server.Network, server.Name)] }

// CoversAll reports whether the role selects every server, now and to come.
func (r *Role) CoversAll() bool { return slices.Contains(r.Servers, "*") && len(r.Tags) == 0 }

// Summary says what the role grants on its servers.
func (r *Role) Summary() string {
	var grants []string
	if slices.Contains(r.Tools, "*") {
		grants = append(grants, "every tool up to "+r.Effect)
	} else if len(r.Tools) > 0 {
		grants = append(grants, strings.Join(r.Tools, ", ")+" up to "+r.Effect)
	}
	for i, granted := range []bool{r.Approve, r.Lock, r.Audit} {
		if granted {
			grants = append(grants, []string{"may approve", "may lock", "may read the audit trail"}[i])
		}
	}
	return cmp.Or(strings.Join(grants, "; "), "no tool but servers")
}

// Granted returns the registry as it looks to the holder of some roles. As after Only, the other servers can still be
// jump hosts, and keep their addresses out of networks.
func (r *Registry) Granted(roles []*Role) *Registry {
	hidden := func(server *Server) bool {
		return !slices.ContainsFunc(roles, func(role *Role) bool { return role.Covers(server) })
	}
	view := *r
	view.Held = append([]*Role{}, roles...)
	view.Servers, view.Networks, view.Databases = maps.Clone(r.Servers), maps.Clone(r.Networks), maps.Clone(r.Databases)
	maps.DeleteFunc(view.Servers, func(_ string, s *Server) bool { return hidden(s) })
	maps.DeleteFunc(view.Networks, func(_ string, n *Network) bool { return hidden(&n.Server) })
	maps.DeleteFunc(view.Databases, func(_ string, d *Database) bool { return view.Servers[d.Server] == nil })
	return &view
}

// checkRoles also works out what each role covers, so it comes after checkNames.
func (l loader) checkRoles() {
	if len(l.Roles) == 0 {
		return
	}
	entries := l.Sorted()
	for _, network := range l.Networks {
		entries = append(entries, &network.Server)
	}
	for _, name := range sortedNames(l.Roles) {
		role, path := cmp.Or(l.Roles[name], &Role{}), datafile.Path{"roles", name}
		l.Roles[name], role.Name, role.Effect = role, name, cmp.Or(role.Effect, "read")
		l.checkHolders(role, path)
		l.checkReach(role, path)

		var patterns []string
		for i, selector := range role.Servers {
			patterns = append(patterns, l.patternsOf(selector, path.Field("servers").Item(i))...)
		}
		role.covered = map[string]bool{}
		for _, entry := range entries {
			named := slices.ContainsFunc(patterns, entry.matches) || role.Servers == nil && len(role.Tags) > 0
			if named && !slices.ContainsFunc(role.Tags, func(tag string) bool { return !entry.hasTag(tag) }) {
				role.covered[entry.Name] = true
			}
		}
	}
}

func (l loader) checkHolders(role *Role, path datafile.Path) {
	for field, holders := range map[string][]string{"users": role.Users, "groups": role.Groups} {
		if i := slices.IndexFunc(holders, func(holder string) bool { return strings.Contains(holder, "*") }); i >= 0 {
			l.document.Problem(path.Field(field).Item(i), "* is no wildcard here; name each one, or a group that has them all")
		}
	}
	for i, user := range role.Users {
		if name, named := strings.CutPrefix(user, identity.TokenSubject+":"); named && l.Gateway.Tokens[name] == nil {
			l.document.Problem(path.Field("users").Item(i), "no token is named %s; add it under gateway.tokens, or remove this", datafile.Quote(name))
		}
	}
}

// checkReach refuses a role that would grant less, or more, than it seems to.
func (l loader) checkReach(role *Role, path datafile.Path) {
	switch unplaced := role.Servers == nil && role.Tags == nil; {
	case l.document.Err() != nil: // a misspelt field would be reported twice
	case unplaced && (len(role.Tools) > 0 || role.Approve || role.Lock):
		l.document.Problem(path, `this role names no servers, so it grants nothing on any; give servers (["*"] is all of them) or tags`)
	case !unplaced && role.Audit && !role.CoversAll():
		l.document.Problem(path.Field("audit"), "audit shows the trail of every server, and this role is for some of them; give audit a role of its own")
	}
}

// patternsOf returns a selector's parts as Server.matches takes them. A glob or a tag may match nothing for now, but a
// name that nothing has is a slip.
func (l loader) patternsOf(selector string, at datafile.Path) []string {
	parts, err := parseSelector(selector)
	if err != nil {
		l.document.Problem(at, "%v", err)
	}
	for i, part := range parts {
		isNetwork := slices.ContainsFunc(sortedNames(l.Networks), func(name string) bool { return strings.EqualFold(name, part) })
		if server, known := l.Hop(part); known {
			parts[i] = strings.ToLower(server.Name)
		} else if err := checkGlob(part); err != nil {
			l.document.Problem(at, "%v", err)
		} else if !isNetwork && !isPattern(part) {
			l.unknownServer(part, at, "give the name of a server or network, a glob, or tag:NAME")
		}
	}
	return parts
}
