package sshconfig

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Host holds the settings that postern honours for one host. Paths are
// expanded.
type Host struct {
	Alias         string // the name that was asked for
	HostName      string
	Port          int
	User          string
	AddressFamily string // "inet", "inet6", or "" for both

	IdentityFiles    []string // nil unless configured; see DefaultIdentityFiles
	CertificateFiles []string
	IdentitiesOnly   bool
	IdentityAgent    string // the agent's socket, from SSH_AUTH_SOCK unless configured; "" for none

	ProxyJump    string
	ProxyCommand string // with its tokens; see Expand

	HostKeyAlias          string
	StrictHostKeyChecking bool // "yes": an unknown host is refused
	HashKnownHosts        bool
	UserKnownHostsFiles   []string // nil unless configured with files that can keep a key
	GlobalKnownHostsFiles []string
	RevokedHostKeys       string
}

// DefaultIdentityFiles returns the keys to try when none is configured.
func DefaultIdentityFiles() []string {
	var paths []string
	for _, kind := range []string{"rsa", "ecdsa", "ecdsa_sk", "ed25519", "ed25519_sk"} {
		paths = append(paths, expandHome("~/.ssh/id_"+kind))
	}
	return paths
}

// DefaultKnownHosts returns the place of the user's own known_hosts.
func DefaultKnownHosts() string { return expandHome("~/.ssh/known_hosts") }

// defaults is what ssh uses for a host that no configuration mentions.
func defaults(name string, o Overrides) *Host {
	return &Host{
		Alias:         name,
		HostName:      lowerHost(name),
		Port:          cmp.Or(o.Port, 22),
		User:          cmp.Or(o.User, localUser()),
		IdentityAgent: os.Getenv("SSH_AUTH_SOCK"),
		GlobalKnownHostsFiles: []string{
			filepath.Join(systemDir(), "ssh_known_hosts"),
			filepath.Join(systemDir(), "ssh_known_hosts2"),
		},
	}
}

// lowerHost leaves the zone of an IPv6 address alone: it names an interface.
func lowerHost(name string) string {
	if strings.Contains(name, "%") {
		return name
	}
	return strings.ToLower(name)
}

// parseDump reads the output of `ssh -G`.
func parseDump(name, dump string) (*Host, error) {
	all := map[string][]string{}
	for line := range strings.Lines(dump) {
		keyword, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		all[keyword] = append(all[keyword], value)
	}
	get := func(keyword string) string { return cmp.Or(all[keyword]...) }
	optional := func(keyword string) string {
		if strings.EqualFold(get(keyword), "none") {
			return ""
		}
		return get(keyword)
	}
	yes := func(keyword string) bool { return get(keyword) == "yes" || get(keyword) == "true" }

	port, err := strconv.Atoi(get("port"))
	if err != nil || get("hostname") == "" {
		return nil, fmt.Errorf("`ssh -G` gave no hostname and port; postern needs OpenSSH 6.8 or later as `ssh`")
	}
	h := &Host{
		Alias:                 name,
		HostName:              get("hostname"),
		Port:                  port,
		User:                  get("user"),
		AddressFamily:         strings.TrimPrefix(get("addressfamily"), "any"),
		IdentitiesOnly:        yes("identitiesonly"),
		ProxyCommand:          optional("proxycommand"),
		HostKeyAlias:          get("hostkeyalias"),
		StrictHostKeyChecking: yes("stricthostkeychecking"),
		HashKnownHosts:        yes("hashknownhosts"),
		UserKnownHostsFiles:   knownHostsFiles(get("userknownhostsfile")),
		GlobalKnownHostsFiles: knownHostsFiles(get("globalknownhostsfile")),
		IdentityAgent:         agentSocket(get("identityagent")),
	}
	if isStockKnownHosts(h.UserKnownHostsFiles) {
		h.UserKnownHostsFiles = nil
	}
	if h.ProxyJump, err = h.Expand(optional("proxyjump"), nil); err != nil {
		return nil, fmt.Errorf("ProxyJump: %w", err)
	}
	if h.RevokedHostKeys, err = h.expandPath(optional("revokedhostkeys")); err != nil {
		return nil, fmt.Errorf("RevokedHostKeys: %w", err)
	}
	if h.CertificateFiles, err = h.expandPaths(all["certificatefile"]); err != nil {
		return nil, fmt.Errorf("CertificateFile: %w", err)
	}
	if !isStockIdentities(all["identityfile"]) {
		if h.IdentityFiles, err = h.expandPaths(all["identityfile"]); err != nil {
			return nil, fmt.Errorf("IdentityFile: %w", err)
		}
	}
	return h, nil
}

// expandPaths never returns nil, so that "none" differs from no setting.
func (h *Host) expandPaths(paths []string) ([]string, error) {
	expanded := []string{}
	for _, path := range paths {
		if strings.EqualFold(path, "none") {
			continue
		}
		path, err := h.expandPath(path)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, path)
	}
	return expanded, nil
}

// isStockIdentities recognises the list that ssh prints when none is
// configured. Its tail differs between versions.
func isStockIdentities(paths []string) bool {
	return len(paths) >= 5 && paths[0] == "~/.ssh/id_rsa" &&
		!slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "~/.ssh/id_") }) &&
		(slices.Contains(paths, "~/.ssh/id_ecdsa_sk") || slices.Contains(paths, "~/.ssh/id_xmss"))
}

func isStockKnownHosts(paths []string) bool {
	return len(paths) == 2 && paths[1] == paths[0]+"2" &&
		strings.HasSuffix(filepath.ToSlash(paths[0]), "/.ssh/known_hosts")
}

// knownHostsFiles splits a list that ssh joins with spaces and does not quote:
// a word continues the path before it unless it starts a new one.
func knownHostsFiles(list string) []string {
	var paths []string
	for _, word := range strings.Split(list, " ") {
		if path := expandHome(word); len(paths) == 0 || filepath.IsAbs(path) {
			paths = append(paths, path)
		} else {
			paths[len(paths)-1] += " " + word
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return path == "" || path == "none" || path == "/dev/null" || strings.EqualFold(path, os.DevNull)
	})
	if len(paths) == 0 {
		return nil
	}
	return paths
}

func agentSocket(setting string) string {
	switch {
	case setting == "" || setting == "SSH_AUTH_SOCK":
		return os.Getenv("SSH_AUTH_SOCK")
	case setting == "none":
		return ""
	case strings.HasPrefix(setting, "$"):
		return os.Getenv(strings.Trim(setting, "${}"))
	}
	return expandHome(setting)
}
