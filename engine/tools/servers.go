package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"postern/engine"
	"postern/engine/registry"
	"postern/engine/result"
)

type serversArgs struct {
	selection
	format
}

func serversTool() Tool {
	return define(Tool{
		Name:  "servers",
		Title: "List servers",
		Description: "List the servers on offer, with tier, policy, tags, connection state and databases. It dials " +
			"nothing. Policy readonly allows proven reads, restricted only its listed commands, full anything. A person must " +
			"approve an effect of askBefore or worse (change, destructive, wipe).",
		ReadOnly:   true,
		Positional: []string{"server"},
		Example:    "postern servers --tags web",
	}, listServers)
}

// serverList is the servers tool's result.
type serverList struct {
	Servers   []serverEntry  `json:"servers"`
	Networks  []networkEntry `json:"networks,omitempty"`
	Roles     []roleEntry    `json:"roles,omitempty"` // a gateway caller's
	Total     int            `json:"total"`
	Truncated bool           `json:"truncated"`
	Notices   []string       `json:"notices,omitempty"`

	limit result.Limit
}

type serverEntry struct {
	Name      string   `json:"name"`
	Host      string   `json:"host"`
	Aliases   []string `json:"aliases,omitempty"`
	Databases []string `json:"databases,omitempty"`
	State     string   `json:"state"`
	rules
}

type roleEntry struct {
	Name   string `json:"name"`
	Grants string `json:"grants"`
}

type networkEntry struct {
	CIDR string `json:"cidr"`
	rules
}

// rules are the settings that decide what an agent can do on a server.
type rules struct {
	Tier        string   `json:"tier"`
	Policy      string   `json:"policy"`
	AskBefore   string   `json:"askBefore,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Cwd         string   `json:"cwd,omitempty"`
	Shell       string   `json:"shell,omitempty"` // when it is not bash
	Confine     string   `json:"confine"`
	Confinement string   `json:"confinement,omitempty"` // "active" or "unavailable", once that is known
	Allow       []string `json:"allow,omitempty"`
	Deny        []string `json:"deny,omitempty"`
	Roles       []string `json:"roles,omitempty"` // the caller's that cover it
}

func rulesOf(s *registry.Server, roles []*registry.Role) rules {
	r := rules{Tier: s.Tier, Policy: s.Policy, Tags: s.Tags, Cwd: s.Cwd, Deny: s.Deny, Confine: s.Confine}
	if s.Policy != "readonly" {
		r.AskBefore = s.AskBefore
	}
	if s.Policy == "restricted" {
		r.Allow = s.Allow
	}
	if s.Shell != "bash" {
		r.Shell = s.Shell
	}
	for _, role := range roles {
		if role.Covers(s) {
			r.Roles = append(r.Roles, role.Name)
		}
	}
	return r
}

func confinementOf(e *engine.Engine, s *registry.Server) string {
	switch can, known := e.CanConfine(s.Name); {
	case s.Confine == "off" || s.Confines() && !known:
		return ""
	case s.Confines() && can:
		return "active"
	}
	return "unavailable"
}

func listServers(_ context.Context, e *engine.Engine, call engine.Call, args serversArgs) (*serverList, error) {
	reg, notices, err := e.Registry()
	if err != nil {
		return nil, err
	}
	list := &serverList{Servers: []serverEntry{}, Notices: notices, limit: call.ResultLimit(reg.Limits)}
	for _, role := range reg.Held {
		list.Roles = append(list.Roles, roleEntry{role.Name, role.Summary()})
	}
	servers := reg.Sorted()
	if !args.empty() {
		if servers, err = reg.Match(args.Server, args.tagList()); err != nil {
			return nil, err
		}
	} else {
		for _, name := range slices.Sorted(maps.Keys(reg.Networks)) {
			list.Networks = append(list.Networks, networkEntry{reg.Networks[name].CIDR, rulesOf(&reg.Networks[name].Server, reg.Held)})
		}
	}
	databases := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(reg.Databases)) {
		db := reg.Databases[name]
		databases[db.Server] = append(databases[db.Server], name+":"+db.Engine)
	}
	for _, s := range servers {
		inForce := rulesOf(s, reg.Held)
		inForce.Confinement = confinementOf(e, s)
		list.Servers = append(list.Servers, serverEntry{s.Name, s.Host, s.Aliases, databases[s.Name], e.Connection(s.Name), inForce})
	}
	list.Total, list.Notices = len(servers), append(list.Notices, e.LockNotices(servers)...)
	return list, nil
}

func (l *serverList) CarriedOut() bool { return true }

func (l *serverList) JSON() []byte {
	return l.largest(func(part serverList) []byte { return result.Encode(part) })
}

// Text gives each server a line, or in a large fleet each kind of server.
func (l *serverList) Text() string {
	text := l.lines(false)
	if !l.limit.Holds(text) {
		text = l.largest(func(part serverList) []byte { return part.lines(true) })
	}
	return strings.TrimSuffix(string(text), "\n")
}

// largest renders as many of the servers as fit.
func (l *serverList) largest(render func(serverList) []byte) []byte {
	first := func(n int) []byte {
		part := *l
		if part.Servers, part.Truncated = l.Servers[:n], n < l.Total; part.Truncated {
			part.Notices = append(slices.Clip(l.Notices), fmt.Sprintf("showing %d of %d servers; narrow the list with server or tags", n, l.Total))
		}
		return render(part)
	}
	if whole := first(l.Total); l.limit.Holds(whole) {
		return whole
	}
	return first(max(1, sort.Search(l.Total, func(n int) bool { return !l.limit.Holds(first(n + 1)) })))
}

func (l *serverList) lines(folded bool) []byte {
	text := fmt.Appendf(nil, "servers: %d\n", l.Total)
	var kinds []string
	names := map[string][]string{}
	for _, s := range l.Servers {
		kind := s.describe() + field("databases", s.Databases...)
		if !folded {
			text = fmt.Appendf(text, "%s  %s%s%s%s\n", s.Name, s.State, field("host", s.Host), field("aliases", s.Aliases...), kind)
			continue
		}
		if kind = s.State + kind; names[kind] == nil {
			kinds = append(kinds, kind)
		}
		names[kind] = append(names[kind], s.Name)
	}
	for _, kind := range kinds {
		text = fmt.Appendf(text, "%s  %s\n", result.Ranges(names[kind]), kind)
	}
	for _, network := range l.Networks {
		text = fmt.Appendf(text, "any address in %s%s\n", network.CIDR, network.describe())
	}
	for _, role := range l.Roles {
		text = fmt.Appendf(text, "your role %s: %s\n", role.Name, role.Grants)
	}
	for _, notice := range l.Notices {
		text = append(text, result.Notice(notice)...)
	}
	return text
}

func (r rules) describe() string {
	text := field("tier", r.Tier) + field("policy", r.Policy) + field("askBefore", r.AskBefore) +
		field("tags", r.Tags...) + field("cwd", r.Cwd) + field("shell", r.Shell) + field("confine", r.Confine) +
		field("confinement", r.Confinement) + field("roles", r.Roles...)
	if r.Policy == "restricted" {
		text += fmt.Sprintf("  allow=%q", r.Allow)
	}
	if len(r.Deny) > 0 {
		text += fmt.Sprintf("  deny=%q", r.Deny)
	}
	return text
}

func field(name string, values ...string) string {
	if joined := strings.Join(values, ","); joined != "" {
		return "  " + name + "=" + joined
	}
	return ""
}
