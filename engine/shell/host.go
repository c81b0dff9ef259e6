package shell

import (
	"net/netip"
	"net/url"
	"strings"
)

// urlHost returns the host of a URL, and whether a request to it is plain HTTP. The host is empty unless every client
// would agree on it, so net/url is no use here: it accepts forms that curl and wget read differently.
func urlHost(address value) (host string, plain bool) {
	rest := address.head()
	scheme, after, explicit := strings.Cut(rest, "://")
	if explicit && !strings.Contains(scheme, "/") {
		rest, plain = after, strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
	} else {
		explicit, plain = false, true
	}
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		if !address.known() {
			return "", plain
		}
		end = len(rest)
	}
	authority := rest[:end]
	if user, at, found := strings.Cut(authority, "@"); found && explicit && !strings.ContainsFunc(user, needsQuotes) {
		authority = at
	}
	host = hostOf(authority)
	// With no scheme, curl guesses one from names such as "dict.localhost".
	guessed := strings.HasSuffix(host, ".localhost") || strings.HasSuffix(authority, ":")
	return host, plain && (explicit || !guessed)
}

// localFile returns the path in a file: URL.
func localFile(address value) (value, bool) {
	const scheme = "file:"
	if address.prefix < len(scheme) || !strings.EqualFold(address.text[:len(scheme)], scheme) {
		return address, false
	}
	if parsed, err := url.Parse(address.text); err == nil && address.known() {
		return literal(parsed.Path), true
	}
	return address.from(len(scheme)), true
}

// hostOf returns the host in "host", "host:port" or "[address]:port", or "" for anything else.
func hostOf(authority string) string {
	if addr, err := netip.ParseAddr(authority); err == nil {
		return addr.String()
	}
	host := authority
	if colon := strings.LastIndexByte(authority, ':'); colon >= 0 && strings.Trim(authority[colon+1:], "0123456789") == "" {
		host = authority[:colon]
	}
	if inner, ok := strings.CutPrefix(host, "["); ok && strings.HasSuffix(inner, "]") {
		if addr, err := netip.ParseAddr(strings.TrimSuffix(inner, "]")); err == nil {
			return addr.String()
		}
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r >= 0x80 || !isNameByte(byte(r)) && r != '.' && r != '-' }) {
		return ""
	}
	return strings.ToLower(host)
}
