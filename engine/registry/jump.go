package registry

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"postern/engine/datafile"
)

// hopSyntax is ProxyJump's [ssh://][user@]host[:port], with the characters that the schema allows
// in users and hosts.
var hopSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:ssh://)?(?:\w[\w.@+-]*@)?(\w[\w.-]*|\[[0-9A-Fa-f:.]+\])(?::(\d+))?$`)
})

func (l loader) checkJump(server *Server, path datafile.Path) {
	if !isSet(server.Jump) {
		server.Jump = strings.ToLower(server.Jump)
		return
	}
	hops := strings.Split(server.Jump, ",")
	for i := range hops {
		hops[i] = strings.TrimSpace(hops[i])
		parts := hopSyntax().FindStringSubmatch(hops[i])
		if parts == nil || parts[2] != "" && !isPort(parts[2]) {
			// The hop is not shown: user:password@host is a likely way to get here.
			l.document.Problem(path, "hop %d is not valid; write a server's name or [user@]host[:port], with commas between hops", i+1)
			continue
		}
		if _, ok := l.Hop(parts[1]); !ok && !l.isOutsideHost(hops[i]) {
			l.unknownServer(hops[i], path, "add it under servers or to ssh_config, or write it as user@host or host:port")
		}
	}
	server.Jump = strings.Join(hops, ",")
}

// isOutsideHost tells a hop that names a host outside the registry from a slip in a server's name.
func (l loader) isOutsideHost(hop string) bool {
	return strings.ContainsAny(hop, ".:@") || hop == "localhost" || slices.Contains(l.sshAliases(), hop)
}

// checkJumpCycles reports servers that can be reached only through themselves.
func (l loader) checkJumpCycles() {
	const most = 8 // names shown of one cycle
	done := map[*Server]bool{}
	onTrail := map[*Server]int{}
	var trail []string
	var visit func(server *Server)
	visit = func(server *Server) {
		if start, looped := onTrail[server]; looped {
			cycle := slices.Clone(trail[start:min(len(trail), start+most)])
			if len(trail) > start+most {
				cycle = append(cycle, "...")
			}
			l.document.Problem(datafile.Path{"servers", server.Name, "jump"},
				"the jumps form a cycle (%s -> %s); remove one of them", strings.Join(cycle, " -> "), server.Name)
			return
		}
		if done[server] || !isSet(server.Jump) {
			return
		}
		onTrail[server], trail = len(trail), append(trail, server.Name)
		for hop := range strings.SplitSeq(server.Jump, ",") {
			if parts := hopSyntax().FindStringSubmatch(hop); parts != nil {
				if next, ok := l.Hop(parts[1]); ok {
					visit(next)
				}
			}
		}
		delete(onTrail, server)
		done[server], trail = true, trail[:len(trail)-1]
	}
	for _, server := range l.Sorted() {
		visit(server)
	}
}
