package sshconfig

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
)

// Expand replaces the %-tokens of ssh_config(5) in text. Each value passes
// through check, if there is one, which may refuse it.
func (h *Host) Expand(text string, check func(value string) error) (string, error) {
	return h.expand(text, false, check)
}

// expandPath also replaces a leading ~ and ${NAME}.
func (h *Host) expandPath(path string) (string, error) {
	path, err := h.expand(path, true, nil)
	return expandHome(path), err
}

func (h *Host) expand(text string, withEnv bool, check func(string) error) (string, error) {
	var out strings.Builder
	for rest := text; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "%%"):
			out.WriteByte('%')
			rest = rest[2:]
		case rest[0] == '%':
			token := rest[:min(2, len(rest))]
			value, ok := h.token(token)
			if !ok {
				return "", fmt.Errorf("unknown token %q; write %%%% for a percent sign", token)
			}
			if check != nil {
				if err := check(value); err != nil {
					return "", fmt.Errorf("%s: %w", token, err)
				}
			}
			out.WriteString(value)
			rest = rest[2:]
		case withEnv && strings.HasPrefix(rest, "${"):
			name, after, _ := strings.Cut(rest[2:], "}")
			value, ok := os.LookupEnv(name)
			if !ok {
				return "", fmt.Errorf("%s is not set; add it to the env of postern's entry in the MCP client", name)
			}
			out.WriteString(value)
			rest = after
		default:
			out.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return out.String(), nil
}

func (h *Host) token(token string) (string, bool) {
	switch token {
	case "%h":
		return h.HostName, true
	case "%n":
		return h.Alias, true
	case "%p":
		return strconv.Itoa(h.Port), true
	case "%r":
		return h.User, true
	case "%k":
		return cmp.Or(h.HostKeyAlias, h.Alias), true
	case "%j":
		return h.ProxyJump, true
	case "%d":
		return expandHome("~"), true
	case "%i":
		return strconv.Itoa(os.Getuid()), true
	case "%u":
		return localUser(), true
	case "%l":
		return localHost(), true
	case "%L":
		short, _, _ := strings.Cut(localHost(), ".")
		return short, true
	case "%C":
		return fmt.Sprintf("%x", sha1.Sum([]byte(localHost()+h.HostName+strconv.Itoa(h.Port)+h.User))), true
	}
	return "", false
}

func localHost() string {
	name, _ := os.Hostname()
	return name
}

func localUser() string {
	account, err := user.Current()
	if err != nil {
		return os.Getenv("USER")
	}
	// On Windows the name is DOMAIN\user.
	return account.Username[strings.LastIndexByte(account.Username, '\\')+1:]
}

// expandHome replaces a leading ~ or ~user. A home that cannot be found leaves
// the path as it is, so that it shows in the error about the missing file.
func expandHome(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(filepath.ToSlash(path[1:]), "/")
	if name != "" {
		if account, err := user.Lookup(name); err == nil {
			return filepath.Join(account.HomeDir, rest)
		}
		return path
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, rest)
	}
	if account, err := user.Current(); err == nil {
		return filepath.Join(account.HomeDir, rest)
	}
	return path
}
