package snippet

import (
	"slices"
	"strings"
)

// readVtysh reads FRR commands, one a line. Any word may be abbreviated.
func readVtysh(r *report, text string) {
	for line := range strings.Lines(text) {
		command, filter, filtered := strings.Cut(strings.TrimSpace(line), "| ")
		words := strings.Fields(command)
		if len(words) > 1 && words[0] == "do" {
			words = words[1:]
		}
		switch {
		case strings.ContainsFunc(strings.TrimSpace(line), isControl):
			r.hidden("a vtysh command has a control character")
		case filtered && !strings.HasPrefix(filter, "include "):
			r.hidden("vtysh passes the output to %s, which is not its include filter", excerpt(filter))
		case len(words) > 0 && !oneOf(words[0][0], "!#"):
			readVtyshCommand(r, words)
		}
	}
}

func isControl(c rune) bool { return c < ' ' && c != '\t' || c == 0x7f }

func readVtyshCommand(r *report, words []string) {
	verb := words[0]
	has := func(full string, shortest int) bool {
		return slices.ContainsFunc(words[1:], func(word string) bool { return abbreviates(word, full, shortest) })
	}
	switch {
	case abbreviates(verb, "show", 2) && len(words) > 1:
		if abbreviates(words[1], "mgmt", 2) && has("file", 1) {
			r.changes("vtysh's show mgmt writes a file when it is given one")
		}
	case len(words) == 1 && listed(verb, "enable end exit quit list"), verb == "find":
	case len(words) == 2 && abbreviates(verb, "write", 2) && has("terminal", 1):
	case len(words) == 3 && abbreviates(verb, "terminal", 3) && abbreviates(words[1], "length", 1):
	case abbreviates(verb, "start-shell", 3) || abbreviates(verb, "ssh", 2) || abbreviates(verb, "telnet", 3):
		r.hidden("vtysh's %s starts another program", verb)
	case abbreviates(verb, "clear", 2) && !has("soft", 2) && !has("in", 2) && !has("out", 2) && !has("counters", 2),
		verb == "no" && has("router", 6), verb != "no" && (abbreviates(verb, "shutdown", 3) || has("shutdown", 3)):
		r.destroys("vtysh's %s drops sessions or routes", excerpt(strings.Join(words, " ")))
	default:
		r.changes("vtysh's %s is not a show command", excerpt(verb))
	}
}

// readBird reads BIRD commands, one a line. The client expands abbreviations.
func readBird(r *report, text string) {
	for line := range strings.Lines(text) {
		words := strings.Fields(lowerASCII(line))
		switch {
		case strings.ContainsFunc(strings.TrimSpace(line), isControl):
			r.hidden("a BIRD command has a control character")
		case len(words) == 0, abbreviates(words[0], "show", 1), listed(words[0], "help quit exit"):
		case len(words) == 2 && abbreviates(words[0], "configure", 1) && listed(words[1], "check status"):
		case abbreviates(words[0], "down", 2) || abbreviates(words[0], "disable", 2) || abbreviates(words[0], "restart", 4) || abbreviates(words[0], "graceful", 1):
			r.destroys("BIRD's %s drops sessions", words[0])
		default:
			r.changes("BIRD's %s is not a show command", excerpt(words[0]))
		}
	}
}

// readBirdCommand reads the operands of birdc, which it joins with spaces.
func readBirdCommand(r *report, words []string) { readBird(r, strings.Join(words, " ")) }
