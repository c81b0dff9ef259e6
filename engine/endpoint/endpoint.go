// Package endpoint reads the addresses that a health check connects to. The registry, the policy and the check share
// this one reading, so they cannot disagree about where a target leads.
package endpoint

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const longest = 2048

// Endpoint is a port on a host, or a URL there. Every field is printable ASCII without spaces.
type Endpoint struct {
	Scheme string // "http", "https", or "" for a bare port
	Host   string // a name in lower case, or an address without brackets
	Port   int
	Path   string // with its query; "" for a bare port
}

// Parse reads a URL, or else a host and port.
func Parse(text string) (Endpoint, error) {
	if strings.Contains(text, "://") {
		return ParseURL(text)
	}
	if strings.ContainsAny(text, "/?#") {
		return Endpoint{}, errors.New("has a path but no scheme; write HOST:PORT, or start it with http:// or https://")
	}
	e, port, err := split("http://" + withHost(text))
	if err == nil && port == "" {
		err = errors.New("has no port; write HOST:PORT, such as localhost:5432")
	}
	return Endpoint{Host: e.Host, Port: e.Port}, err
}

// ParseURL reads a URL, in which http:// and localhost may be left out.
func ParseURL(text string) (Endpoint, error) {
	if before, _, found := strings.Cut(text, "://"); !found || strings.ContainsAny(before, "/?") {
		text = "http://" + withHost(text)
	}
	e, _, err := split(text)
	return e, err
}

// withHost completes "8080", ":8080/up" and "/up".
func withHost(text string) string {
	authority, _, _ := strings.Cut(text, "/")
	if port := strings.TrimPrefix(authority, ":"); text == "" || strings.Trim(port, "0123456789") != "" {
		return text
	}
	return "localhost:" + strings.TrimPrefix(text, ":")
}

func split(text string) (e Endpoint, port string, err error) {
	if len(text) > longest {
		return e, "", fmt.Errorf("is over %d bytes", longest)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }) {
		return e, "", errors.New("has a space, a backslash, or a control or non-ASCII character; percent-encode it, as in %20")
	}
	parsed, err := url.Parse(text)
	switch {
	case err != nil:
		return e, "", fmt.Errorf("is malformed: %w", errors.Unwrap(err))
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return e, "", errors.New("must start with http:// or https://")
	case parsed.User != nil:
		return e, "", errors.New("has a user or password, which a check never sends; leave it out")
	}
	e = Endpoint{Scheme: parsed.Scheme, Path: parsed.RequestURI()}
	if e.Port, err = strconv.Atoi(cmp.Or(parsed.Port(), e.defaultPort())); err != nil || e.Port < 1 || e.Port > 65535 {
		return Endpoint{}, "", errors.New("needs a port from 1 to 65535")
	}
	e.Host, err = canonicalHost(parsed.Hostname())
	return e, parsed.Port(), err
}

func canonicalHost(host string) (string, error) {
	if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	host = strings.ToLower(host)
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	// Resolvers take 127.1 and 0x7f000001 for addresses.
	last := labels[len(labels)-1]
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	if numeric || slices.ContainsFunc(labels, func(label string) bool {
		return label == "" || label[0] == '-' || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
	}) {
		return "", errors.New("needs a host name or a full IP address, such as localhost, 127.0.0.1 or [::1]")
	}
	return host, nil
}

func (e Endpoint) defaultPort() string {
	return map[string]string{"http": "80", "https": "443"}[e.Scheme]
}

// Address is the host and port.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, strconv.Itoa(e.Port)) }

// Authority is the Address as a URL or a Host header has it, without the scheme's own port.
func (e Endpoint) Authority() string { return strings.TrimSuffix(e.Address(), ":"+e.defaultPort()) }

// String is the one spelling of the endpoint.
func (e Endpoint) String() string {
	if e.Scheme == "" {
		return e.Address()
	}
	return e.Scheme + "://" + e.Authority() + e.Path
}
