package registry

import (
	"encoding/base64"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"postern/engine/datafile"
	"postern/engine/endpoint"
)

// check applies the rules that the schema cannot state.
func (l loader) check() {
	l.checkNames()
	for i := range l.AllowedNetworks {
		l.checkRange(&l.AllowedNetworks[i], datafile.Path{"allowedNetworks"}.Item(i))
	}
	for _, server := range l.Sorted() {
		path := datafile.Path{"servers", server.Name}
		l.checkHost(server, path.Field("host"))
		l.checkHostKey(server.HostKey, path.Field("hostKey"))
		l.checkRoute(server, path)
		l.checkEndpoints(server.Endpoints, path.Field("endpoints"))
	}
	ranges := map[string]string{}
	l.ranges = map[string]netip.Prefix{}
	for _, name := range sortedNames(l.Networks) {
		network, path := l.Networks[name], datafile.Path{"networks", name}
		l.checkRange(&network.CIDR, path.Field("cidr"))
		if other, taken := ranges[network.CIDR]; taken && network.CIDR != "" {
			l.document.Problem(path.Field("cidr"), "duplicate: the network %q has the same range; remove one, or narrow it", other)
		}
		ranges[network.CIDR] = name
		l.ranges[name], _ = netip.ParsePrefix(network.CIDR)
		l.checkRoute(&network.Server, path)
		l.checkEndpoints(network.Endpoints, path.Field("endpoints"))
	}
	l.checkJumpCycles()
	for _, name := range sortedNames(l.Databases) {
		l.checkDatabase(l.Databases[name], datafile.Path{"databases", name})
	}
	l.checkRoles()
}

// checkNames builds the index of names. Selectors ignore letter case, so names must differ in more.
func (l loader) checkNames() {
	owners := map[string]datafile.Path{}
	claim := func(name string, path datafile.Path) {
		key := strings.ToLower(name)
		if first, taken := owners[key]; taken && name != "" {
			l.document.Problem(path, "duplicate: %s is already used by %s on line %d (letter case does not count); rename or remove one",
				datafile.Quote(name), first, l.document.Line(first))
			return
		}
		owners[key] = path
	}
	servers := l.Sorted()
	l.known = make(map[string]*Server, len(servers))
	for _, server := range servers {
		claim(server.Name, datafile.Path{"servers", server.Name})
	}
	for _, server := range servers {
		l.known[strings.ToLower(server.Name)] = server
		for i, alias := range server.Aliases {
			claim(alias, datafile.Path{"servers", server.Name, "aliases"}.Item(i))
			l.known[strings.ToLower(alias)] = server
		}
	}
	delete(l.known, "")
	for _, name := range sortedNames(l.Networks) {
		claim(name, datafile.Path{"networks", name})
	}
	clear(owners) // databases have names of their own
	for _, name := range sortedNames(l.Databases) {
		claim(name, datafile.Path{"databases", name})
	}
}

func (l loader) unknownServer(name string, path datafile.Path, remedy string) {
	if !l.document.Full() {
		if nearest := datafile.Nearest(name, l.names()); nearest != "" {
			remedy = "did you mean " + strconv.Quote(nearest) + "? Otherwise " + remedy
		}
	}
	l.document.Problem(path, "no server is named %s; %s", datafile.Quote(name), remedy)
}

func (l loader) checkRange(cidr *string, path datafile.Path) {
	prefix, err := netip.ParsePrefix(*cidr)
	switch {
	case *cidr == "":
	case err != nil || prefix.Addr().Is4In6():
		l.document.Problem(path, "%s is not an address range; write one such as 100.64.0.0/16", datafile.Quote(*cidr))
	case prefix != prefix.Masked():
		l.document.Problem(path, "%q could mean a range or one address; write %s or %s/%d",
			*cidr, prefix.Masked(), prefix.Addr(), prefix.Addr().BitLen())
	default:
		*cidr = prefix.String()
	}
}

func (l loader) checkHost(server *Server, path datafile.Path) {
	if _, err := netip.ParseAddr(server.Host); err == nil {
		return
	}
	switch {
	case strings.Contains(server.Host, ":"):
		l.document.Problem(path, "%s is not a host name or an IPv6 address; a port goes in the port field", datafile.Quote(server.Host))
	case strings.Contains(server.Host, ".") && strings.Trim(server.Host, "0123456789.") == "":
		// Resolvers disagree about forms such as 10.1 and 010.0.0.1.
		l.document.Problem(path, "%s is not an IP address; write four numbers from 0 to 255, with no leading zeros", datafile.Quote(server.Host))
	}
}

func (l loader) checkHostKey(key string, path datafile.Path) {
	if key == "" {
		return
	}
	if digest, ok := strings.CutPrefix(key, "SHA256:"); ok {
		if sum, err := base64.RawStdEncoding.DecodeString(digest); err == nil && len(sum) == 32 {
			return
		}
	} else if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(key)); err == nil {
		return
	}
	l.document.Problem(path, "this is not a host key; copy the line in the host's /etc/ssh/ssh_host_ed25519_key.pub, or its SHA256: fingerprint")
}

func (l loader) checkRoute(server *Server, path datafile.Path) {
	if isSet(server.ProxyCommand) && (isSet(server.Jump) || server.Socks5 != "") {
		l.document.Problem(path.Field("proxyCommand"), "proxyCommand carries the whole connection, so it cannot be combined with jump or socks5; remove one")
	}
	if _, port, err := net.SplitHostPort(server.Socks5); err == nil && !isPort(port) {
		l.document.Problem(path.Field("socks5"), "%s is not a port; write a number from 1 to 65535", datafile.Quote(port))
	}
	l.checkJump(server, path.Field("jump"))
}

func (l loader) checkEndpoints(endpoints []string, path datafile.Path) {
	for i, written := range endpoints {
		// The value is left out, as a faulty URL may hold a password.
		if _, err := endpoint.Parse(written); err != nil && written != "" {
			l.document.Problem(path.Item(i), "this endpoint %v", err)
		}
	}
}

// isSet is false for "none" too, which turns off what ssh_config says.
func isSet(route string) bool { return route != "" && !strings.EqualFold(route, "none") }

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

func sortedNames[T any](entries map[string]T) []string {
	return slices.SortedFunc(maps.Keys(entries), CompareNames)
}
