package shell

import (
	"slices"
	"strings"
)

// waits reports whether a command is one that commonly goes on for long without printing. It is a guess, on which no
// verdict depends.
func waits(c Command) bool {
	switch {
	case c.Program == "sleep":
		return true
	case c.Program == "tail", c.Program == "journalctl", c.Program == "dmesg", strings.HasSuffix(c.Entry, " logs"), strings.HasPrefix(c.Entry, "kubectl"):
		return slices.ContainsFunc(c.Options, func(o Option) bool {
			return slices.Contains([]string{"-f", "-F", "--follow", "-w", "-W"}, o.Name)
		})
	}
	return strings.HasSuffix(c.Entry, " events")
}
