package registry

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"postern/engine/datafile"
)

// Selects returns a test of whether a selector names a server, of whatever registry. Unlike Select it takes parts
// that name nothing, so it stays right as servers come and go. An empty or broken selector names every server.
func Selects(selector string) func(*Server) bool {
	parts, err := parseSelector(selector)
	return func(server *Server) bool {
		return err != nil || len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool {
			return server.matches(part) || hostKey(part) == hostKey(server.Host) ||
				slices.ContainsFunc(server.Aliases, func(alias string) bool { return strings.EqualFold(alias, part) })
		})
	}
}

// matches takes tag:NAME, or a glob over names, in lower case.
func (s *Server) matches(pattern string) bool {
	tag, byTag := strings.CutPrefix(pattern, "tag:")
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), strings.ToLower(s.Name)) // [! is the shell's way to negate a set
	return matched || byTag && s.hasTag(tag)
}

func checkGlob(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("%s is not a valid glob; use * for any text, ? for one character and [1-3] for one of a set", datafile.Quote(pattern))
	}
	return nil
}
